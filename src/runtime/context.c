/* A context's life, and the streams and remnants that it keeps for its plans. */
#include "runtime/context.h"

#include "comm/topology.h"
#include "runtime/exports.h"
#include "transport/ucx.h"

#include <stdlib.h>

halo_context *halo_context_retain(halo_context *ctx) {
    atomic_fetch_add(&ctx->references, 1);
    return ctx;
}

void halo_context_release(halo_context *ctx) {
    if (atomic_fetch_sub(&ctx->references, 1) != 1) return;
    halo_annex *messages = ctx->messages;
    if (messages) messages->free(messages);
    while (ctx->remnants) {
        halo_remnant *remnant = ctx->remnants;
        ctx->remnants = remnant->next;
        remnant->free(remnant, false);
    }
    for (const halo_device_stream *own = ctx->streams.items; own < ctx->streams.items + ctx->streams.count; own++)
        (void)own->device->ops->stream_destroy(own->device, own->stream);
    free(ctx->streams.items);
    halo_ucx_close(ctx->ucx);
    halo_journal_clear(&ctx->journal);
    halo_node_close(&ctx->node);
    halo_exports_sweep();
    /* A failed plan may have left messages, and MPICH aborts the job that frees a communicator with any. */
    if (!halo_tags_any_burnt(&ctx->tags)) halo_group_close(&ctx->group);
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

void halo_context_retire(halo_context *ctx, halo_remnant *remnant) {
    pthread_mutex_lock(&ctx->lock);
    halo_remnant **link = &ctx->remnants;
    while (*link) link = &(*link)->next;
    remnant->next = NULL;
    *link = remnant;
    pthread_mutex_unlock(&ctx->lock);
}

halo_status halo_context_sweep(halo_context *ctx, halo_tag_census *census) {
    HALO_TRY(halo_tags_count(&ctx->tags, &ctx->group, census));
    halo_exports_sweep();
    pthread_mutex_lock(&ctx->lock);
    for (halo_remnant **link = &ctx->remnants; *link;) {
        halo_remnant *remnant = *link;
        if (halo_tag_census_holds(census, remnant->number)) {
            link = &remnant->next;
        } else {
            *link = remnant->next;
            remnant->free(remnant, true);
        }
    }
    pthread_mutex_unlock(&ctx->lock);
    return HALO_OK;
}

static halo_status select_gpu(const halo_node *node) {
    int count;
    char pci_ids[HALO_MAX_DEVICES][32];
    const halo_status status = halo_device_list(&count, pci_ids);
    if (status == HALO_ERR_UNSUPPORTED) return HALO_OK; /* the same options serve nodes that have no GPU */
    HALO_TRY(status);
    hwloc_topology_t topology = halo_topology_with_devices();
    const int nearest = halo_node_nearest_gpu(node, topology, count, pci_ids);
    if (topology) hwloc_topology_destroy(topology);
    return halo_device_select(nearest);
}

static halo_status set_up(halo_context *ctx) {
    HALO_TRY(halo_context_compare_options(ctx, halo_mpi_watch_end(), &ctx->options));
    halo_status status = HALO_OK;
    if (halo_options_want_ucx(&ctx->options)) status = halo_ucx_open(&ctx->ucx);
    HALO_TRY(halo_node_open(&ctx->node, &ctx->group, status));
    if (ctx->options.trace[0]) status = halo_journal_begin_trace(&ctx->journal, ctx->group.rank, ctx->options.trace);
    if (status == HALO_OK && ctx->options.gpu_select == HALO_SELECT_NEAREST) status = select_gpu(&ctx->node);
    status = halo_group_agree(&ctx->group, status);
    ctx->journal.origin = halo_seconds();
    return status;
}

halo_status halo_context_create(MPI_Comm comm, const char *options, halo_context **ctx) {
    halo_options parsed;
    halo_options_init(&parsed);
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, halo_refusal_take());
    (void)halo_failure_keep(&failure, halo_options_parse(&parsed, options));
    if (!ctx) (void)halo_failure_keep(&failure, HALO_FAIL(HALO_ERR_ARGUMENT, "`ctx` is NULL"));
    const halo_log_level level = (halo_log_level)parsed.log;
    halo_log_set_default(level);

    halo_group group;
    halo_status status = halo_group_open(&group, comm);
    if (status != HALO_OK) return halo_report(level, __func__, status);
    halo_context *made = halo_calloc(1, sizeof *made);
    if (!made) (void)halo_failure_keep(&failure, HALO_ERR_MEMORY);
    status = halo_group_agree(&group, halo_failure_raise(&failure));
    if (status != HALO_OK || !made || !ctx) {
        free(made);
        halo_group_close(&group);
        return halo_group_report(&group, level, __func__, status);
    }

    made->options = parsed;
    made->group = group;
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_init(&made->references, 1);
    status = halo_context_report_once(made, __func__, set_up(made));
    if (status == HALO_OK)
        *ctx = made;
    else
        halo_context_release(made);
    return status;
}

static halo_status wind_up(halo_context *ctx) {
    halo_tag_census census;
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_DESTROY, HALO_OK));
    HALO_TRY(halo_context_sweep(ctx, &census));
    return halo_journal_publish(&ctx->journal, &ctx->group);
}

halo_status halo_context_destroy(halo_context *ctx) {
    if (!ctx) return HALO_OK;
    ctx->group.speaker = ctx->group.rank;
    const halo_status status = halo_context_report_once(ctx, __func__, halo_mpi_alive() ? wind_up(ctx) : HALO_OK);
    halo_context_release(ctx);
    return status;
}
