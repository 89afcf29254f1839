/*
 * A copy has forgotten the axes of its array: it has dropped those of one element, and merged those that continue one
 * another. Its strides still tell them. Take a view of 4 x 5 x 6 bytes, with layers on the middle axis, 6 bytes apart.
 * A copy of 60 consecutive bytes splits into 10 x 6 where it passes a layer, and then into 2 x 5 x 6 where it passes
 * the last one.
 */
#include "plan/schedule/layers.h"

#include "plan/spec/arrays.h"

#include <assert.h>
#include <stdlib.h>

halo_layering halo_layering_of(const halo_view *view, int axis) {
    halo_layering made = {.count = view->extent[axis], .stride = view->stride[axis]};
    int64_t high;
    halo_view_bounds(view, &made.low, &high);
    int64_t spanned = halo_datatype_info(view->type)->size;
    for (unsigned left = (1U << view->ndim) - 1; left != 0;) {
        int next = __builtin_ctz(left);
        for (int a = next; a < view->ndim; a++)
            if (left >> a & 1 && llabs(view->stride[a]) < llabs(view->stride[next])) next = a;
        left &= ~(1U << next);
        if (view->extent[next] == 1) continue;
        const int64_t step = llabs(view->stride[next]);
        if (step < spanned) return (halo_layering){.count = 1, .interleaved = true};
        spanned += (view->extent[next] - 1) * step;
        if (step <= llabs(made.stride)) continue;
        for (int i = made.nouter++; i > 0; i--) made.outer[i] = made.outer[i - 1];
        made.outer[0] = step;
    }
    return made;
}

/* From the start of the lowest layer that has the same outer indices. */
static int64_t place_among_layers(const halo_layering *layering, int64_t offset) {
    int64_t place = offset - layering->low;
    for (int i = 0; i < layering->nouter; i++) place %= layering->outer[i];
    return place;
}

static int64_t layer_at(const halo_layering *layering, int64_t offset) {
    const int64_t steps = place_among_layers(layering, offset) / llabs(layering->stride);
    return layering->stride > 0 ? steps : layering->count - 1 - steps;
}

halo_layers halo_layers_of_span(const halo_layering *layering, int64_t offset, int64_t bytes) {
    const int64_t last = offset + bytes - 1;
    if (layering->count == 1 || place_among_layers(layering, last) - place_among_layers(layering, offset) != bytes - 1)
        return (halo_layers){0, layering->count};
    const int64_t a = layer_at(layering, offset), b = layer_at(layering, last);
    return (halo_layers){a < b ? a : b, llabs(a - b) + 1};
}

/* Leaves `inner` elements on an axis, and returns a new one that repeats them. */
static int split_axis(halo_copy *copy, int axis, int64_t inner) {
    assert(copy->ndim < HALO_MAX_DIMS && copy->extent[axis] % inner == 0);
    const int outer = copy->ndim++;
    copy->extent[outer] = copy->extent[axis] / inner;
    copy->extent[axis] = inner;
    copy->to.stride[outer] = copy->to.stride[axis] * inner;
    for (int i = 0; i < copy->nfrom; i++) copy->from[i].stride[outer] = copy->from[i].stride[axis] * inner;
    return outer;
}

halo_layers halo_copy_find_layers(halo_copy *copy, const halo_end *end, const halo_layering *layering, int *axis) {
    assert(!halo_copy_is_indexed(copy));
    *axis = -1;
    if (layering->count == 1) return (halo_layers){0, 1};
    const int64_t apart = llabs(layering->stride);
    for (int a = 0; a < copy->ndim && *axis < 0; a++) {
        const int64_t step = llabs(end->stride[a]);
        if (step > apart || step * (copy->extent[a] - 1) < apart) continue;
        *axis = step < apart ? split_axis(copy, a, apart / step) : a;
        if (copy->extent[*axis] > layering->count) (void)split_axis(copy, *axis, layering->count);
    }
    if (*axis >= 0 && end->stride[*axis] != layering->stride) {
        halo_end_flip(&copy->to, *axis, copy->extent[*axis]);
        for (int i = 0; i < copy->nfrom; i++) halo_end_flip(&copy->from[i], *axis, copy->extent[*axis]);
    }
    return (halo_layers){layer_at(layering, end->offset), *axis < 0 ? 1 : copy->extent[*axis]};
}
