#include "message/buffer.h"

#include <halo/message.h>
#include <inttypes.h>
#include <limits.h>

/*
 * MPI's datatype engine costs more for each row than packing does, but overlaps its copies with the transfer. So it
 * wins if the rows are long enough, and the message too long to travel in one piece.
 */
enum { DATATYPE_ROW_BYTES = 16 };

#define REFUSE(...) HALO_FAIL(HALO_ERR_ARGUMENT, __VA_ARGS__)

static halo_status count_all(halo_buffer *buffer, const char *name, int64_t room, int shares) {
    const halo_item *item = &buffer->item;
    if (item->extent <= 0)
        return REFUSE("the datatype has an extent of %" PRId64 " bytes, so it needs a count", item->extent);
    if (item->dense ? room % item->size != 0 : room > 0 && room < item->high)
        return REFUSE("the %" PRId64 " bytes of `%s` are no whole number of items of %" PRId64 " bytes", room, name,
                      item->high);
    const int64_t total = room == 0 ? 0 : (room - item->high) / item->extent + 1;
    if (total % shares != 0)
        return REFUSE("the %" PRId64 " items of `%s` cannot be shared equally by %d ranks", total, name, shares);
    buffer->count = total / shares;
    return HALO_OK;
}

static halo_status measure(halo_buffer *buffer, const char *name, int64_t room, int shares) {
    const halo_item *item = &buffer->item;
    if (buffer->count == 0 || item->size == 0) return HALO_OK;
    int64_t total, last;
    const bool fits = !__builtin_mul_overflow(buffer->count, shares, &total) &&
                      !__builtin_mul_overflow(total - 1, item->extent, &last) && item->low >= 0 && last >= -item->low &&
                      item->high <= room && last <= room - item->high;
    if (fits) {
        buffer->bytes = item->high + (last > 0 ? last : 0);
        return HALO_OK;
    }
    const halo_status status = REFUSE(
        "%" PRId64 " items of %" PRId64 " bytes do not fit in `%s`, which has %" PRId64 " elements of %s",
        buffer->count, item->extent, name, halo_view_count(&buffer->view), halo_datatype_info(buffer->view.type)->name);
    return shares == 1 ? status : REFUSE("for each of %d ranks, %s", shares, halo_error_get());
}

halo_status halo_buffer_describe(halo_buffer *buffer, const char *name, const halo_view *view, int64_t count,
                                 MPI_Datatype datatype, int shares, int use) {
    HALO_TRY(halo_view_admit(view, name, use & HALO_USE_WRITE, &buffer->device));
    if (count < HALO_COUNT_ALL) return REFUSE("the count is %" PRId64 ", not 0 or more, or HALO_COUNT_ALL", count);
    HALO_TRY(halo_item_describe(datatype, view->type, &buffer->item));
    buffer->view = *view;
    buffer->use = use;
    buffer->count = count;
    const int64_t room = halo_view_count(view) * halo_datatype_info(view->type)->size;
    if (count == HALO_COUNT_ALL) HALO_TRY(count_all(buffer, name, room, shares));
    return measure(buffer, name, room, shares);
}

static bool needs_packing(const halo_buffer *buffer) {
    return buffer->use & HALO_USE_APART || !halo_view_contiguous(&buffer->view);
}

/* Packs even a buffer that is only written, if the unpack will also cover gaps that MPI leaves. */
static halo_status pack(halo_buffer *buffer, halo_depot *depot, halo_temporary_kind kind, void *stream) {
    /* A reduction may write the padding of the last item. */
    const int64_t padding = buffer->use & HALO_USE_REDUCE && buffer->item.extent > buffer->item.high
                                ? buffer->item.extent - buffer->item.high
                                : 0;
    HALO_TRY(halo_temporary_take(depot, kind, buffer->bytes + padding, &buffer->temporary));
    buffer->data = buffer->temporary->data;
    buffer->packed = true;
    buffer->filled = buffer->use & HALO_USE_READ || !buffer->item.dense;
    if (!buffer->filled) return HALO_OK;
    return halo_view_pack(&buffer->view, buffer->bytes, buffer->data, (halo_site){buffer->device, stream});
}

bool halo_view_suits_datatype(const halo_view *merged, int strategy) {
    if (strategy != HALO_STRATEGY_AUTO) return strategy == HALO_STRATEGY_DATATYPE;
    const int64_t size = halo_datatype_info(merged->type)->size;
    const int64_t row = merged->stride[merged->ndim - 1] == size ? merged->extent[merged->ndim - 1] * size : size;
    return row >= DATATYPE_ROW_BYTES && halo_view_count(merged) * size > HALO_SHORT_MESSAGE;
}

/* Leaves `cached` NULL where packing is the better way, or the only one. */
static halo_status try_datatype(halo_buffer *buffer, halo_context *ctx) {
    const bool whole = buffer->item.dense && buffer->item.size == halo_datatype_info(buffer->view.type)->size &&
                       buffer->count == halo_view_count(&buffer->view);
    if (!whole || !(buffer->use & HALO_USE_ALONE) || buffer->use & HALO_USE_APART) return HALO_OK;
    const halo_view merged = halo_view_merge(&buffer->view);
    if (!halo_view_suits_datatype(&merged, ctx->options.message_strategy)) return HALO_OK;
    return halo_store_datatype(ctx, &merged, buffer->item.datatype, &buffer->cached);
}

static halo_status open_on_host(halo_buffer *buffer, halo_context *ctx, void *stream) {
    HALO_TRY(halo_device_await_writers(stream));
    if (!needs_packing(buffer)) return HALO_OK;
    HALO_TRY(try_datatype(buffer, ctx));
    if (buffer->cached) return HALO_OK;
    halo_depot *depot;
    HALO_TRY(halo_store_depot(ctx, NULL, &depot));
    return pack(buffer, depot, HALO_TEMPORARY_HOST, NULL);
}

static halo_status open_on_device(halo_buffer *buffer, halo_context *ctx, void *stream) {
    halo_depot *depot;
    HALO_TRY(halo_site_refuse_capture((halo_site){buffer->device, stream}));
    HALO_TRY(halo_store_depot(ctx, buffer->device, &depot));
    /* Even a GPU-aware MPI is slow or wrong with derived types and reductions on a device. */
    const bool direct =
        depot->mpi_is_aware && buffer->item.dense && buffer->count <= INT_MAX && !(buffer->use & HALO_USE_REDUCE);
    /* Nor does each take pool, virtual or managed memory. */
    bool in_place = direct && !needs_packing(buffer);
    if (in_place) HALO_TRY(buffer->device->ops->is_plain(buffer->device, buffer->view.data, &in_place));
    const halo_status status =
        in_place ? halo_temporary_take(depot, HALO_TEMPORARY_DEVICE, 0, &buffer->temporary)
                 : pack(buffer, depot, direct ? HALO_TEMPORARY_DEVICE : HALO_TEMPORARY_PINNED, stream);
    /* Also after a failure, which may have left work queued on the temporary. */
    const halo_status marked = buffer->temporary ? halo_temporary_mark(buffer->temporary, stream) : HALO_OK;
    return status != HALO_OK ? status : marked;
}

halo_status halo_buffer_open(halo_buffer *buffer, halo_context *ctx, void *stream) {
    if (!buffer->use) return HALO_OK;
    buffer->data = buffer->view.data;
    buffer->mpi_type = buffer->item.datatype;
    if (buffer->bytes == 0) {
        /* MPI may compare the addresses of empty buffers, or ask a GPU about them. */
        buffer->data = buffer;
        return HALO_OK;
    }
    HALO_TRY(buffer->device ? open_on_device(buffer, ctx, stream) : open_on_host(buffer, ctx, stream));
    buffer->mpi_count = 1;
    if (buffer->cached) {
        buffer->mpi_type = buffer->cached->datatype;
    } else if (buffer->count <= INT_MAX) {
        buffer->mpi_count = (int)buffer->count;
    } else if (!(buffer->use & HALO_USE_REDUCE)) {
        HALO_TRY(halo_type_of_many(&buffer->item, buffer->count, &buffer->mpi_type));
        buffer->owns_type = true;
    }
    return HALO_OK;
}

halo_status halo_buffer_poll(halo_buffer *buffer, bool *ready) {
    /* MPI may write an empty temporary at once: only the unpack has to follow the stream. */
    if (!buffer->temporary || (buffer->packed && !buffer->filled)) return HALO_OK;
    HALO_TRY(halo_temporary_poll(buffer->temporary));
    if (buffer->temporary->busy) *ready = false;
    return HALO_OK;
}

halo_status halo_buffer_deliver(halo_buffer *buffer, int64_t bytes) {
    if (!buffer->packed || bytes == 0) return HALO_OK;
    if (!buffer->item.dense || bytes > buffer->bytes) bytes = buffer->bytes;
    const halo_site site = {buffer->device, buffer->temporary->depot->stream};
    const halo_status status = halo_view_unpack(&buffer->view, bytes, buffer->data, site);
    const halo_status marked = site.device ? halo_temporary_mark(buffer->temporary, site.stream) : HALO_OK;
    return status != HALO_OK ? status : marked;
}

void halo_buffer_close(halo_buffer *buffer) {
    halo_temporary_give(buffer->temporary);
    if (buffer->cached) buffer->cached->users--;
    if (buffer->owns_type && !halo_mpi_has_ended()) (void)MPI_Type_free(&buffer->mpi_type);
}
