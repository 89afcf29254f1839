#include "runtime/context.h"

#include "transport/connect.h"

#include <stdlib.h>

halo_context *halo_context_retain(halo_context *ctx) {
    atomic_fetch_add(&ctx->references, 1);
    return ctx;
}

void halo_context_release(halo_context *ctx) {
    if (atomic_fetch_sub(&ctx->references, 1) != 1) return;
    halo_extension *messages = ctx->messages;
    if (messages) messages->free(messages);
    halo_transports_shut(&ctx->network);
    for (const halo_device_stream *own = ctx->streams.items; own < ctx->streams.items + ctx->streams.count; own++)
        (void)own->device->ops->stream_destroy(own->device, own->stream);
    free(ctx->streams.items);
    halo_journal_clear(&ctx->journal);
    halo_node_close(&ctx->node);
    halo_group_close(&ctx->group, halo_tags_any_burnt(&ctx->network.tags));
    free(ctx->description);
    free(ctx);
}

halo_status halo_context_report(const halo_context *ctx, const char *call, halo_status status) {
    return ctx ? halo_report((halo_log_level)ctx->options.log, call, status) : halo_report_default(call, status);
}

halo_status halo_context_report_once(const halo_context *ctx, const char *call, halo_status status) {
    if (!ctx) return halo_report_default(call, status);
    return halo_group_report(&ctx->group, (halo_log_level)ctx->options.log, call, status);
}

static halo_status find_stream(halo_context *ctx, halo_device *device, int lane, void **stream) {
    size_t i = 0;
    while (i < ctx->streams.count && (ctx->streams.items[i].device != device || ctx->streams.items[i].lane != lane))
        i++;
    if (i == ctx->streams.count) {
        HALO_TRY(halo_reserve(&ctx->streams.items, &ctx->streams.capacity, i + 1, sizeof(halo_device_stream)));
        HALO_TRY(device->ops->stream_create(device, &ctx->streams.items[i].stream));
        ctx->streams.items[i].lane = lane;
        ctx->streams.items[ctx->streams.count++].device = device;
    }
    *stream = ctx->streams.items[i].stream;
    return HALO_OK;
}

halo_status halo_context_stream(halo_context *ctx, halo_device *device, int number, void **stream) {
    enum { LANES = 4 }; /* as many as HIP has hardware queues */
    pthread_mutex_lock(&ctx->lock);
    const halo_status status = find_stream(ctx, device, number % LANES, stream);
    pthread_mutex_unlock(&ctx->lock);
    return status;
}
