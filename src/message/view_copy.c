#include "message/pack.h"
#include "message/store.h"

#include <halo/message.h>
#include <inttypes.h>

static bool may_overlap(const halo_view *a, const halo_view *b) {
    int64_t low[2], high[2];
    halo_view_bounds(a, &low[0], &high[0]);
    halo_view_bounds(b, &low[1], &high[1]);
    const int64_t apart = (int64_t)((uintptr_t)b->data - (uintptr_t)a->data);
    return low[0] < apart + high[1] && apart + low[1] < high[0];
}

static halo_status pass_through(halo_temporary *temporary, const halo_view *to, halo_site target, const halo_view *from,
                                halo_site source, int64_t bytes) {
    halo_status status = halo_view_pack(from, bytes, temporary->data, source);
    if (status == HALO_OK && target.device) status = halo_view_unpack(to, bytes, temporary->data, target);
    /* Also after a failure, which may have left work queued on the temporary. */
    const halo_status marked = temporary->event ? halo_temporary_mark(temporary, source.stream) : HALO_OK;
    HALO_TRY(status);
    HALO_TRY(marked);
    if (target.device) return HALO_OK;
    HALO_TRY(halo_temporary_wait(temporary));
    return halo_view_unpack(to, bytes, temporary->data, target);
}

static halo_status copy_in_two_steps(halo_context *ctx, const halo_view *to, halo_site target, const halo_view *from,
                                     halo_site source) {
    const halo_site gpu = target.device ? target : source;
    halo_temporary_kind kind = HALO_TEMPORARY_HOST;
    if (gpu.device) {
        HALO_TRY(halo_site_refuse_capture(gpu));
        kind = target.device == source.device ? HALO_TEMPORARY_DEVICE : HALO_TEMPORARY_PINNED;
    }
    const int64_t bytes = halo_view_count(to) * halo_datatype_info(to->type)->size;
    halo_depot *depot;
    halo_temporary *temporary;
    HALO_TRY(halo_store_depot(ctx, gpu.device, &depot));
    HALO_TRY(halo_temporary_take(depot, kind, bytes, &temporary));
    const halo_status status = pass_through(temporary, to, target, from, source, bytes);
    halo_temporary_give(temporary);
    return status;
}

static halo_status copy(halo_context *ctx, const halo_view *to, const halo_view *from, void *stream) {
    HALO_REQUIRE(ctx);
    halo_site target = {.stream = stream}, source = {.stream = stream};
    HALO_TRY(halo_view_admit(to, "to", true, &target.device));
    HALO_TRY(halo_view_admit(from, "from", false, &source.device));
    const int64_t count = halo_view_count(to);
    if (to->type != from->type || count != halo_view_count(from))
        return HALO_FAIL(HALO_ERR_ARGUMENT, "`to` has %" PRId64 " elements of %s, but `from` has %" PRId64 " of %s",
                         count, halo_datatype_info(to->type)->name, halo_view_count(from),
                         halo_datatype_info(from->type)->name);
    if (target.device && source.device && target.device != source.device)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "`to` lies on GPU %d, but `from` on GPU %d; copy through the host",
                         target.device->ordinal, source.device->ordinal);
    bool done = count == 0;
    if (!done && !source.device) HALO_TRY(halo_device_await_writers(stream));
    if (!done && target.device == source.device && !may_overlap(to, from))
        HALO_TRY(halo_view_move(to, from, target, &done));
    return done ? HALO_OK : copy_in_two_steps(ctx, to, target, from, source);
}

halo_status halo_view_copy(halo_context *ctx, const halo_view *to, const halo_view *from, void *stream) {
    return halo_context_report(ctx, __func__, copy(ctx, to, from, stream));
}
