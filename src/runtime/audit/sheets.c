#include "runtime/audit/sheets.h"

#include "core/progress.h"
#include "kernels/gpu.h"
#include "kernels/host.h"
#include "plan/spec/arrays.h"

enum { BUFFER_BYTES = 4 << 20 };

typedef struct {
    int64_t count, stride;
    uint64_t step;
} run;

static void visit_runs(const run runs[], int axis, halo_sheet sheet, halo_sheet_fn *visit, void *user) {
    if (axis < 2) {
        visit(user, &sheet);
        return;
    }
    const char *data = sheet.data;
    for (int64_t i = 0; i < runs[axis].count; i++, sheet.key += runs[axis].step) {
        sheet.data = data + i * runs[axis].stride;
        visit_runs(runs, axis - 1, sheet, visit, user);
    }
}

void halo_view_visit_sheets(const halo_view *view, uint64_t key, const uint64_t steps[], halo_sheet_fn *visit,
                            void *user) {
    unsigned char order[HALO_MAX_DIMS];
    halo_view_memory_order(view, order);
    const char *data = view->data;
    run runs[HALO_MAX_DIMS] = {{1, 0, 0}, {1, 0, 0}}; /* the fastest first */
    int count = 0;
    for (int i = view->ndim - 1; i >= 0; i--) {
        run next = {view->extent[order[i]], view->stride[order[i]], steps[order[i]]};
        if (next.count == 1) continue;
        if (next.stride < 0) {
            data += (next.count - 1) * next.stride;
            key += (uint64_t)(next.count - 1) * next.step;
            next = (run){next.count, -next.stride, -next.step};
        }
        run *last = &runs[count > 0 ? count - 1 : 0];
        if (count > 0 && next.stride == last->count * last->stride && next.step == (uint64_t)last->count * last->step)
            last->count *= next.count;
        else
            runs[count++] = next;
    }
    const halo_sheet first = {data,           runs[0].count, runs[0].stride, runs[1].count,
                              runs[1].stride, key,           runs[0].step,   runs[1].step};
    visit_runs(runs, count - 1, first, visit, user);
}

halo_view halo_view_part(const halo_view *view, const halo_box *box) {
    halo_view part = *view;
    for (int axis = 0; axis < view->ndim; axis++) {
        part.data = (char *)part.data + box->first[axis] * view->stride[axis];
        part.extent[axis] = box->count[axis];
    }
    return part;
}

halo_view halo_view_packed_like(const halo_view *view, void *data) {
    unsigned char order[HALO_MAX_DIMS];
    halo_view_memory_order(view, order);
    halo_view packed = *view;
    packed.data = data;
    packed.memory = HALO_MEMORY_HOST;
    int64_t stride = halo_datatype_info(view->type)->size;
    for (int i = view->ndim - 1; i >= 0; stride *= view->extent[order[i--]]) packed.stride[order[i]] = stride;
    return packed;
}

/* From slot 1 to slot 0. */
static halo_copy copy_between(const halo_view *to, const halo_view *from, halo_end *source) {
    halo_copy copy = {.type = to->type, .ndim = to->ndim, .nfrom = 1, .from = source};
    *source = (halo_end){.slot = 1};
    memcpy(copy.extent, to->extent, sizeof copy.extent);
    memcpy(copy.to.stride, to->stride, sizeof to->stride);
    memcpy(source->stride, from->stride, sizeof from->stride);
    halo_copy_simplify(&copy);
    return copy;
}

void halo_view_assign(const halo_view *to, const halo_view *from) {
    halo_end source;
    const halo_copy copy = copy_between(to, from, &source);
    halo_host_copy(&copy, (char *const[]){to->data, from->data});
}

void halo_fetcher_clear(halo_fetcher *fetcher) {
    halo_device *device = fetcher->device;
    if (!device) return;
    halo_failure before = {0};
    (void)halo_failure_keep(&before, HALO_ERR_DEVICE);
    if (fetcher->buffer) (void)device->ops->free(device, HALO_SPACE_PINNED, fetcher->buffer);
    if (fetcher->copied) (void)device->ops->event_destroy(device, fetcher->copied);
    (void)halo_failure_raise(&before);
    *fetcher = (halo_fetcher){.stream = fetcher->stream};
}

static halo_status prepare(halo_fetcher *fetcher, halo_device *device, size_t bytes) {
    if (fetcher->device == device && fetcher->bytes >= bytes) return HALO_OK;
    halo_fetcher_clear(fetcher);
    bool capturing = false;
    HALO_TRY(device->ops->stream_is_capturing(device, fetcher->stream, &capturing));
    if (capturing)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, but the host must wait for the array");
    fetcher->device = device;
    HALO_TRY(device->ops->event_create(device, &fetcher->copied));
    HALO_TRY(device->ops->alloc(device, HALO_SPACE_PINNED, bytes, &fetcher->buffer));
    fetcher->bytes = bytes;
    return HALO_OK;
}

static halo_status download(const halo_fetcher *fetcher, const halo_view *to, const halo_view *from) {
    halo_device *device = fetcher->device;
    halo_end source;
    const halo_copy copy = copy_between(to, from, &source);
    HALO_TRY(halo_gpu_copy(device, &copy, 1, (char *const[]){to->data, from->data}, fetcher->stream));
    HALO_TRY(device->ops->event_record(device, fetcher->copied, fetcher->stream));
    halo_waiter waiter = {0};
    for (bool done = false;; (void)halo_wait_round(&waiter)) {
        HALO_TRY(device->ops->event_query(device, fetcher->copied, &done));
        if (done) return HALO_OK;
    }
}

/* Halves a box across its slowest axis until it fits the buffer. */
static halo_status read_parts(const halo_fetcher *fetcher, const halo_view *view, const halo_box *box,
                              halo_fetch_fn *visit, void *user) {
    const halo_view part = halo_view_part(view, box);
    if ((size_t)(halo_view_count(&part) * halo_datatype_info(view->type)->size) <= fetcher->bytes) {
        const halo_view on_host = halo_view_packed_like(&part, fetcher->buffer);
        HALO_TRY(download(fetcher, &on_host, &part));
        visit(user, &on_host, box);
        return HALO_OK;
    }
    unsigned char order[HALO_MAX_DIMS];
    halo_view_memory_order(view, order);
    const unsigned char *axis = order;
    while (box->count[*axis] == 1) axis++;
    halo_box low = *box, high = *box;
    low.count[*axis] /= 2;
    high.first[*axis] += low.count[*axis];
    high.count[*axis] -= low.count[*axis];
    HALO_TRY(read_parts(fetcher, view, &low, visit, user));
    return read_parts(fetcher, view, &high, visit, user);
}

halo_status halo_fetcher_visit(halo_fetcher *fetcher, halo_device *device, const halo_view *view, const halo_box *box,
                               halo_fetch_fn *visit, void *user) {
    if (!device) {
        const halo_view part = halo_view_part(view, box);
        visit(user, &part, box);
        return HALO_OK;
    }
    const int64_t bytes = halo_view_count(view) * halo_datatype_info(view->type)->size;
    HALO_TRY(prepare(fetcher, device, (size_t)halo_int_min(bytes, BUFFER_BYTES)));
    return read_parts(fetcher, view, box, visit, user);
}
