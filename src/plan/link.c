#include "plan/link.h"

#include <stdlib.h>

const halo_view *halo_link_view(const halo_spec *spec, const halo_link *link) {
    return &spec->arrays.items[link->array].view;
}

const halo_spec_entry *halo_array_entry(const halo_spec *spec, int array) {
    return spec->fields.items[spec->arrays.items[array].field];
}

const char *halo_array_label(const halo_spec *spec, int array) {
    return halo_spec_label(spec, spec->arrays.items[array].field);
}

int halo_link_element_bytes(const halo_spec *spec, const halo_link *link) {
    return halo_datatype_info(halo_link_view(spec, link)->type)->size;
}

halo_link halo_link_of(const halo_spec *spec, int array, int peer, int group) {
    halo_link link = {.peer = peer, .array = array, .group = group, .same_shape = true};
    link.ndim = halo_view_box(halo_link_view(spec, &link), &link.box);
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) link.order[axis] = (unsigned char)axis;
    return link;
}

void halo_link_select(halo_link *link, const int64_t index[], int64_t count) {
    int64_t consecutive = 0;
    while (consecutive < count && index[consecutive] - index[0] == consecutive) consecutive++;
    link->box.count[0] = count;
    if (consecutive < count)
        link->index = index;
    else if (count > 0)
        link->box.first[0] = index[0];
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

static int64_t piece_extent(const halo_link *link, int axis) {
    return link->repeated >> axis & 1 ? 1 : link->box.count[axis];
}

void halo_link_shape(const halo_link *link, int64_t shape[HALO_MAX_DIMS]) {
    for (int i = 0; i < HALO_MAX_DIMS; i++) shape[i] = i < link->ndim ? piece_extent(link, link->order[i]) : 1;
}

int64_t halo_link_count(const halo_link *link) {
    int64_t count = 1;
    for (int axis = 0; axis < link->ndim; axis++) count *= piece_extent(link, axis);
    return count;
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

halo_end halo_link_end(const halo_spec *spec, const halo_link *link) {
    halo_end end = halo_array_end(spec, link->array, &link->box, link->index);
    for (int axis = 0; axis < link->ndim; axis++)
        if (link->flipped >> axis & 1) halo_end_flip(&end, axis, link->box.count[axis]);
    return end;
}

halo_end halo_link_dense_end(const halo_spec *spec, const halo_link *link, int slot, int64_t offset) {
    halo_end end = {.slot = slot, .offset = offset};
    int64_t stride = halo_link_element_bytes(spec, link);
    for (int i = link->ndim - 1; i >= 0; i--) {
        end.stride[link->order[i]] = stride;
        stride *= piece_extent(link, link->order[i]);
    }
    return end;
}

int64_t halo_link_row(const halo_spec *spec, const halo_link *link) {
    const halo_end end = halo_link_end(spec, link);
    int64_t row = 1;
    for (int i = link->ndim - 1; i >= 0; i--) {
        const int axis = link->order[i];
        if (piece_extent(link, axis) == 1) continue;
        if (end.stride[axis] != row * halo_link_element_bytes(spec, link) || (axis == 0 && link->index)) break;
        row *= piece_extent(link, axis);
    }
    return row;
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

bool halo_link_fits_in_place(const halo_spec *spec, const halo_link *link, halo_flow flow) {
    if (flow == HALO_FLOW_SEND ? halo_array_is_volatile(spec, link->array)
                               : link->negate || link->repeated || halo_array_combines(spec, link->array))
        return false;
    return halo_link_row(spec, link) == halo_link_count(link);
}

int halo_link_split(const halo_link *link, int64_t begin, int64_t end, halo_piece_part parts[HALO_MAX_RUN_BOXES]) {
    int64_t shape[HALO_MAX_DIMS];
    halo_run_box boxes[HALO_MAX_RUN_BOXES];
    halo_link_shape(link, shape);
    const int count = halo_run_split(link->ndim, shape, begin, end, boxes);
    for (int b = 0; b < count; b++) {
        parts[b] = (halo_piece_part){.position = begin + boxes[b].position};
        for (int i = 0; i < link->ndim; i++) {
            parts[b].box.first[link->order[i]] = boxes[b].first[i];
            parts[b].box.count[link->order[i]] = boxes[b].count[i];
        }
    }
    return count;
}
