#include "message/pack.h"

#include "kernels/gpu.h"
#include "kernels/host.h"
#include "runtime/api/locate.h"

#include <inttypes.h>
#include <string.h>

int halo_view_repeating_axis(const halo_view *view) {
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->extent[axis] > 1 && view->stride[axis] == 0) return axis;
    return -1;
}

static halo_status admit(const halo_view *view, bool written, halo_device **device) {
    HALO_TRY(halo_view_check(view));
    *device = NULL;
    if (halo_view_count(view) == 0) return HALO_OK;
    if (!view->data) return HALO_FAIL(HALO_ERR_ARGUMENT, "its `data` is NULL");
    const int axis = written ? halo_view_repeating_axis(view) : -1;
    if (axis >= 0)
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "it would be written, but the %" PRId64 " elements on axis " HALO_INDEX "%d are one",
                         view->extent[axis], axis);
    halo_memory memory;
    HALO_TRY(halo_view_locate(view, &memory, device));
    return memory == HALO_MEMORY_DEVICE && !*device ? halo_device_current(device) : HALO_OK;
}

halo_status halo_view_admit(const halo_view *view, const char *name, bool written, halo_device **device) {
    if (!view) return HALO_FAIL(HALO_ERR_ARGUMENT, "`%s` is NULL", name);
    const halo_status status = admit(view, written, device);
    return status == HALO_OK ? HALO_OK : HALO_FAIL(status, "`%s`: %s", name, halo_error_get());
}

halo_status halo_site_refuse_capture(halo_site site) {
    bool capturing = false;
    HALO_TRY(site.device->ops->stream_is_capturing(site.device, site.stream, &capturing));
    return capturing
               ? HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, and a graph cannot hold this call")
               : HALO_OK;
}

halo_view halo_view_merge(const halo_view *view) {
    halo_view merged = {.data = view->data, .type = view->type};
    merged.extent[0] = 1;
    merged.stride[0] = halo_datatype_info(view->type)->size;
    int last = 0;
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t extent = view->extent[axis], stride = view->stride[axis];
        if (extent == 1) continue;
        if (merged.extent[last] > 1 && merged.stride[last] != extent * stride) merged.extent[++last] = 1;
        merged.extent[last] *= extent;
        merged.stride[last] = stride;
    }
    merged.ndim = last + 1;
    return merged;
}

static halo_status run(halo_copy copies[], int count, char *const base[], halo_site site) {
    for (int i = 0; i < count; i++) halo_copy_simplify(&copies[i]);
    if (site.device) return halo_gpu_copy(site.device, copies, (size_t)count, base, site.stream);
    for (int i = 0; i < count; i++) halo_host_copy(&copies[i], base);
    return HALO_OK;
}

static halo_status move_bytes(void *to, const void *from, const void *in_view, int64_t bytes, halo_site site) {
    if (!site.device) {
        memcpy(to, from, (size_t)bytes);
        return HALO_OK;
    }
    halo_device *holder;
    HALO_TRY(halo_device_of(in_view, &holder));
    if (holder) return site.device->ops->copy(site.device, to, from, (size_t)bytes, site.stream);
    /* The view is host memory that was named DEVICE, for which the driver's copy would make the host wait. */
    halo_copy copy = {HALO_TYPE_BYTE,
                      .ndim = 1,
                      .nfrom = 1,
                      .extent = {bytes},
                      .to = {.stride = {1}},
                      .from = &(halo_end){.slot = 1, .stride = {1}}};
    return run(&copy, 1, (char *[]){to, (char *)from}, site);
}

/* The copy of one box of a run of elements. */
static void describe_box(const halo_view *view, const halo_run_box *box, bool packs, halo_copy *copy, halo_end *from) {
    *copy = (halo_copy){.type = view->type, .ndim = view->ndim, .nfrom = 1, .from = from};
    halo_end *strided = packs ? from : &copy->to, *dense = packs ? &copy->to : from;
    int64_t step = halo_datatype_info(view->type)->size;
    *strided = (halo_end){.slot = HALO_SLOT_VIEW};
    *dense = (halo_end){.slot = HALO_SLOT_DENSE, .offset = box->position * step};
    for (int axis = view->ndim - 1; axis >= 0; axis--) {
        copy->extent[axis] = box->count[axis];
        strided->offset += box->first[axis] * view->stride[axis];
        strided->stride[axis] = view->stride[axis];
        dense->stride[axis] = step;
        step *= box->count[axis];
    }
}

void halo_view_describe_pack(const halo_view *view, bool packs, halo_copy *copy, halo_end *from) {
    const halo_view merged = halo_view_merge(view);
    halo_run_box all = {0};
    memcpy(all.count, merged.extent, sizeof all.count);
    describe_box(&merged, &all, packs, copy, from);
    halo_copy_simplify(copy);
}

static char *address_of(const halo_view *view, int64_t element) {
    char *address = view->data;
    for (int axis = view->ndim - 1; axis >= 0; element /= view->extent[axis--])
        address += element % view->extent[axis] * view->stride[axis];
    return address;
}

static halo_status transfer(const halo_view *view, int64_t bytes, char *dense, bool packs, halo_site site) {
    if (bytes == 0) return HALO_OK;
    const halo_view merged = halo_view_merge(view);
    const int64_t size = halo_datatype_info(view->type)->size;
    const int64_t whole = halo_view_contiguous(&merged) ? 0 : bytes / size;
    if (whole > 0) {
        halo_run_box boxes[HALO_MAX_RUN_BOXES];
        halo_copy copies[HALO_MAX_RUN_BOXES];
        halo_end sources[HALO_MAX_RUN_BOXES];
        const int count = halo_run_split(merged.ndim, merged.extent, 0, whole, boxes);
        for (int i = 0; i < count; i++) describe_box(&merged, &boxes[i], packs, &copies[i], &sources[i]);
        HALO_TRY(run(copies, count, (char *[]){[HALO_SLOT_VIEW] = view->data, [HALO_SLOT_DENSE] = dense}, site));
    }
    /* What is left lies side by side: all of a contiguous view, or the part of an element that a datatype ends in. */
    const int64_t done = whole * size;
    if (done == bytes) return HALO_OK;
    char *rest = address_of(&merged, whole);
    return move_bytes(packs ? dense + done : rest, packs ? rest : dense + done, rest, bytes - done, site);
}

halo_status halo_view_pack(const halo_view *view, int64_t bytes, void *dense, halo_site site) {
    return transfer(view, bytes, dense, true, site);
}

halo_status halo_view_unpack(const halo_view *view, int64_t bytes, void *dense, halo_site site) {
    return transfer(view, bytes, dense, false, site);
}

/* Takes `extent` elements off the fastest axis of a merged view, and gives their stride. */
static int64_t peel(halo_view *view, int64_t extent) {
    const int last = view->ndim - 1;
    const int64_t stride = view->stride[last];
    view->stride[last] *= extent;
    view->extent[last] /= extent;
    if (view->extent[last] == 1) view->ndim--;
    return stride;
}

halo_status halo_view_move(const halo_view *to, const halo_view *from, halo_site site, bool *done) {
    halo_view a = halo_view_merge(to), b = halo_view_merge(from);
    halo_end source = {.slot = 1};
    halo_copy copy = {.type = to->type, .nfrom = 1, .from = &source};
    *done = false;
    for (; a.ndim > 0; copy.ndim++) {
        const int64_t left = a.extent[a.ndim - 1], right = b.extent[b.ndim - 1], extent = left < right ? left : right;
        if (extent < 1 || left % extent != 0 || right % extent != 0 || copy.ndim == HALO_MAX_DIMS) return HALO_OK;
        copy.extent[copy.ndim] = extent;
        copy.to.stride[copy.ndim] = peel(&a, extent);
        source.stride[copy.ndim] = peel(&b, extent);
    }
    *done = true;
    return run(&copy, 1, (char *[]){to->data, from->data}, site);
}
