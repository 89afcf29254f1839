#include "fortran/shim/layout.h"

#include <stdlib.h>

bool halo_f08_layout_empty(const halo_view *view) {
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->extent[axis] == 0) return true;
    return false;
}

bool halo_f08_layout_same(const halo_view *a, const halo_view *b) {
    if (a->type != b->type || a->ndim != b->ndim) return false;
    bool strides = true;
    for (int axis = 0; axis < a->ndim; axis++) {
        if (a->extent[axis] != b->extent[axis]) return false;
        strides &= a->extent[axis] <= 1 || a->stride[axis] == b->stride[axis];
    }
    return strides || halo_f08_layout_empty(a);
}

bool halo_f08_layout_within(const halo_view *part, const halo_view *whole) {
    int64_t part_offset, part_bytes, whole_offset, whole_bytes;
    if (part->type == 0 || halo_view_span(part, &part_offset, &part_bytes) != HALO_OK ||
        halo_view_span(whole, &whole_offset, &whole_bytes) != HALO_OK)
        return false;
    const uintptr_t low = (uintptr_t)part->data + part_offset, bound = (uintptr_t)whole->data + whole_offset;
    return low >= bound && low + part_bytes <= bound + whole_bytes;
}

bool halo_f08_layout_is_section(const halo_view *part, const halo_view *whole) {
    for (int i = 0; i < part->ndim; i++) {
        bool along = part->extent[i] <= 1;
        const int64_t step = llabs(part->stride[i]);
        for (int k = 0; k < whole->ndim && !along; k++) {
            const int64_t unit = llabs(whole->stride[k]);
            along = unit > 0 && step * (part->extent[i] - 1) <= unit * (whole->extent[k] - 1) && step % unit == 0;
        }
        if (!along) return false;
    }
    return halo_f08_layout_within(part, whole);
}
