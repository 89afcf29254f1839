#include "message/shortcut.h"

#include "kernels/host_step.h"

#include <limits.h>

enum { REMEMBERED = 6 };
enum { UNPACK, PACK };

struct halo_shortcut {
    halo_view layout, merged;
    int strategy;
    uintptr_t alignment_mask;
    int count;
    MPI_Datatype datatype;
    int64_t bytes;
    bool strided, by_datatype;
    halo_step steps[2];
    halo_repeat repeats[2][HALO_MAX_DIMS];
};

typedef struct {
    halo_shortcut ways[REMEMBERED];
    int count, oldest;
} memory;

static _Thread_local memory latest;

static bool serves(const halo_shortcut *way, const halo_view *view, int strategy) {
    const halo_view *known = &way->layout;
    if (way->strategy != strategy || known->type != view->type || known->ndim != view->ndim ||
        known->memory != view->memory)
        return false;
    for (int axis = 0; axis < known->ndim; axis++)
        if (known->extent[axis] != view->extent[axis] || known->stride[axis] != view->stride[axis]) return false;
    return true;
}

/* A way serves both directions. Only what the general way refuses too may fail here, and so set the last error. */
static const halo_shortcut *learn(memory *own, const halo_view *view, int strategy) {
    halo_device *device;
    halo_item item;
    if (halo_view_check(view) != HALO_OK || halo_item_describe(MPI_DATATYPE_NULL, view->type, &item) != HALO_OK)
        return NULL;
    const int64_t count = halo_view_count(view);
    if (count == 0 || count > INT_MAX || halo_view_repeating_axis(view) >= 0) return NULL;
    if (halo_view_admit(view, "view", false, &device) != HALO_OK || device) return NULL;

    halo_shortcut *way = &own->ways[own->oldest];
    own->oldest = (own->oldest + 1) % REMEMBERED;
    if (own->count < REMEMBERED) own->count++;
    way->layout = *view;
    way->alignment_mask = (uintptr_t)halo_datatype_info(view->type)->align - 1;
    way->count = (int)count;
    way->datatype = item.datatype;
    way->bytes = count * item.size;
    way->strategy = strategy;
    way->merged = halo_view_merge(view);
    way->strided = !halo_view_contiguous(view);
    way->by_datatype = way->strided && halo_view_suits_datatype(&way->merged, strategy);
    for (int direction = UNPACK; way->strided && direction <= PACK; direction++) {
        halo_copy copy;
        halo_end source;
        halo_view_describe_pack(view, direction == PACK, &copy, &source);
        way->steps[direction] = halo_step_make(&copy, NULL, 0, way->repeats[direction]);
    }
    return way;
}

const halo_shortcut *halo_shortcut_find(const halo_view *view, int strategy) {
    if (!view || !view->data || view->reserved != 0) return NULL;
    memory *own = &latest;
    const halo_shortcut *way = own->ways, *end = way + own->count;
    while (way < end && !serves(way, view, strategy)) way++;
    if (way == end) way = learn(own, view, strategy);
    if (!way || (uintptr_t)view->data & way->alignment_mask) return NULL;
    halo_device *device = NULL;
    if (view->memory == HALO_MEMORY_AUTO && halo_device_of(view->data, &device) != HALO_OK) return NULL;
    return device ? NULL : way;
}

static halo_status call_mpi(const halo_shortcut *way, void *data, int count, MPI_Datatype datatype,
                            const halo_call *call, MPI_Status *status) {
    const int code = call->kind == HALO_CALL_SEND
                         ? MPI_Send(data, count, datatype, call->peer, call->tag, call->comm)
                         : MPI_Recv(data, count, datatype, call->peer, call->tag, call->comm, status);
    status->MPI_ERROR = code;
    return code == MPI_SUCCESS ? HALO_OK : halo_call_failure(code, way->count);
}

static halo_status pass_through(char *dense, const halo_shortcut *way, const halo_view *view, const halo_call *call,
                                MPI_Status *status) {
    char *const base[] = {[HALO_SLOT_VIEW] = view->data, [HALO_SLOT_DENSE] = dense};
    if (call->kind == HALO_CALL_SEND) halo_step_run(&way->steps[PACK], base);
    HALO_TRY(call_mpi(way, dense, way->count, way->datatype, call, status));
    if (call->kind == HALO_CALL_SEND) return HALO_OK;
    MPI_Count bytes = 0;
    (void)MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    if (bytes < way->bytes) return halo_view_unpack(view, bytes, dense, (halo_site){0});
    halo_step_run(&way->steps[UNPACK], base);
    return HALO_OK;
}

static halo_status pack(const halo_shortcut *way, halo_context *ctx, const halo_view *view, const halo_call *call,
                        MPI_Status *status) {
    _Alignas(HALO_CACHE_LINE) char dense[HALO_SHORT_MESSAGE];
    if (way->bytes <= HALO_SHORT_MESSAGE) return pass_through(dense, way, view, call, status);
    halo_depot *depot;
    halo_temporary *temporary;
    HALO_TRY(halo_store_depot(ctx, NULL, &depot));
    HALO_TRY(halo_temporary_take(depot, HALO_TEMPORARY_HOST, way->bytes, &temporary));
    const halo_status outcome = pass_through(temporary->data, way, view, call, status);
    halo_temporary_give(temporary);
    return outcome;
}

halo_status halo_shortcut_take(const halo_shortcut *way, halo_context *ctx, const halo_view *view,
                               const halo_call *call, MPI_Status *status) {
    MPI_Status unwanted;
    if (!status || status == MPI_STATUS_IGNORE) status = &unwanted;
    if (!way->strided || call->peer == MPI_PROC_NULL)
        return call_mpi(way, view->data, way->count, way->datatype, call, status);
    halo_cached_type *cached = NULL;
    if (way->by_datatype) HALO_TRY(halo_store_datatype(ctx, &way->merged, way->datatype, &cached));
    if (!cached) return pack(way, ctx, view, call, status);
    const halo_status outcome = call_mpi(way, view->data, 1, cached->datatype, call, status);
    cached->users--;
    return outcome;
}
