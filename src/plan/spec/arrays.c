#include "plan/spec/arrays.h"

#include <stdlib.h>

int halo_view_box(const halo_view *view, halo_box *box) {
    *box = (halo_box){.count = {1}};
    for (int axis = 0; axis < view->ndim; axis++) box->count[axis] = view->extent[axis];
    return view->ndim > 0 ? view->ndim : 1;
}

const halo_spec_entry *halo_array_entry(const halo_spec *spec, int array) {
    return spec->fields.items[spec->arrays.items[array].field];
}

const char *halo_array_label(const halo_spec *spec, int array) {
    return halo_entry_label(halo_array_entry(spec, array));
}

/* The stride of an axis of one element is never used, and may be anything. */
static int64_t stride_of(const halo_view *view, int axis) {
    return axis < view->ndim && view->extent[axis] > 1 ? view->stride[axis] : 0;
}

void halo_view_memory_order(const halo_view *view, unsigned char order[HALO_MAX_DIMS]) {
    for (int axis = 0; axis < view->ndim; axis++) {
        int at = axis;
        for (; at > 0 && llabs(stride_of(view, order[at - 1])) < llabs(stride_of(view, axis)); at--)
            order[at] = order[at - 1];
        order[at] = (unsigned char)axis;
    }
}

halo_end halo_end_advance(halo_end end, int ndim, const halo_box *box) {
    if (end.index) end.index += box->first[0];
    for (int axis = end.index ? 1 : 0; axis < ndim; axis++) end.offset += box->first[axis] * end.stride[axis];
    return end;
}

void halo_end_flip(halo_end *end, int axis, int64_t count) {
    end->offset += (count - 1) * end->stride[axis];
    end->stride[axis] = -end->stride[axis];
}

halo_end halo_array_end(const halo_spec *spec, int array, const halo_box *box, const int64_t *index) {
    const halo_view *view = &spec->arrays.items[array].view;
    halo_end end = {.slot = array, .index = index};
    for (int axis = 0; axis < view->ndim; axis++) end.stride[axis] = stride_of(view, axis);
    return halo_end_advance(end, view->ndim, box);
}

static bool sums_shared_points(const halo_spec_entry *entry) {
    return entry->grid && entry->grid->shared == HALO_SHARED_SUM && halo_grid_field_shares(entry->grid);
}

bool halo_array_combines(const halo_spec *spec, int array) {
    return spec->reverse || sums_shared_points(halo_array_entry(spec, array));
}

/* Faces and lists may lie over one another, now or after a rebind. */
bool halo_array_is_volatile(const halo_spec *spec, int array) {
    const halo_spec_entry *entry = halo_array_entry(spec, array);
    return entry->grid ? sums_shared_points(entry) : spec->reverse && entry->info.kind != HALO_FIELD_NUMBERED;
}

halo_copy halo_copy_to(const halo_spec *spec, int array, const halo_box *box, const int64_t *index) {
    const halo_view *view = &spec->arrays.items[array].view;
    halo_copy copy = {.type = view->type, .ndim = view->ndim > 0 ? view->ndim : 1};
    copy.to = halo_array_end(spec, array, box, index);
    for (int axis = 0; axis < copy.ndim; axis++) copy.extent[axis] = box->count[axis];
    return copy;
}
