/*
 * Two footprints share a byte if whole numbers of their strides add up to the distance between them, give or take an
 * element. That is a bounded linear equation. It is solved from the largest stride down, and what the smaller strides
 * can reach, and their common divisor, leave few choices at each step.
 *
 * Bytes 0, 16, 32 and bytes 8, 24, 40 do not meet: from the first byte of one to the last of the other is 40, and no
 * multiple of 16 is that.
 */
#include "plan/spec/footprint.h"

#include "plan/domain/box.h"

#include <stdlib.h>

enum { SEARCH_STEPS = 4096 };

halo_footprint halo_footprint_of(uint64_t address, halo_datatype type, int ndim, const int64_t extent[],
                                 const int64_t stride[]) {
    halo_footprint made = {.address = address, .type = type};
    for (int axis = 0; axis < ndim; axis++) {
        if (extent[axis] <= 1) continue;
        if (stride[axis] < 0) made.address += (uint64_t)((extent[axis] - 1) * stride[axis]);
        int at = made.ndim++;
        for (; at > 0 && made.stride[at - 1] > llabs(stride[axis]); at--) {
            made.stride[at] = made.stride[at - 1];
            made.extent[at] = made.extent[at - 1];
        }
        made.stride[at] = llabs(stride[axis]);
        made.extent[at] = extent[axis];
    }
    return made;
}

halo_footprint halo_footprint_of_view(const halo_view *view) {
    return halo_footprint_of((uintptr_t)view->data, view->type, view->ndim, view->extent, view->stride);
}

int64_t halo_footprint_reach(const halo_footprint *footprint, int ndim) {
    int64_t reach = halo_datatype_info(footprint->type)->size - 1;
    for (int axis = 0; axis < ndim; axis++) reach += (footprint->extent[axis] - 1) * footprint->stride[axis];
    return reach;
}

/* Is there a sum of strides, each taken at most `most` times, that lies at most `slack` below a target? */
typedef struct {
    int count, steps;
    int64_t slack;
    struct {
        int64_t stride, most;
        int64_t reach, divisor; /* of the sums of this stride and the smaller ones */
    } terms[2 * HALO_MAX_DIMS];
} equation;

/* Strides come rising. One that the last reaches without a gap only lengthens that one. */
static void add_stride(equation *e, int64_t stride, int64_t most) {
    if (stride == 0) return;
    const int last = e->count - 1;
    if (last >= 0 && stride % e->terms[last].stride == 0 && stride / e->terms[last].stride <= e->terms[last].most + 1) {
        e->terms[last].most += most * (stride / e->terms[last].stride);
        e->terms[last].reach += most * stride;
        return;
    }
    e->terms[e->count].stride = stride;
    e->terms[e->count].most = most;
    e->terms[e->count].reach = most * stride + (last >= 0 ? e->terms[last].reach : 0);
    e->terms[e->count++].divisor = halo_int_gcd(stride, last >= 0 ? e->terms[last].divisor : 0);
}

static halo_overlap solve(equation *e, int term, int64_t target) {
    if (target <= e->slack) return HALO_OVERLAP_YES;
    if (term < 0 || target % e->terms[term].divisor > e->slack) return HALO_OVERLAP_NO;
    const int64_t stride = e->terms[term].stride, rest = e->slack + (term > 0 ? e->terms[term - 1].reach : 0);
    for (int64_t n = halo_int_min(target / stride, e->terms[term].most); n >= 0 && target - n * stride <= rest; n--) {
        const halo_overlap found =
            e->steps++ < SEARCH_STEPS ? solve(e, term - 1, target - n * stride) : HALO_OVERLAP_UNKNOWN;
        if (found != HALO_OVERLAP_NO) return found;
    }
    return HALO_OVERLAP_NO;
}

/* Steps up from the first byte of `a` and steps down from the last of `b` must add up to the distance between. */
halo_overlap halo_footprints_overlap(const halo_footprint *a, const halo_footprint *b) {
    const uint64_t last = b->address + (uint64_t)halo_footprint_reach(b, b->ndim);
    if (last < a->address || a->address + (uint64_t)halo_footprint_reach(a, a->ndim) < b->address)
        return HALO_OVERLAP_NO;
    equation e = {.slack = halo_footprint_reach(a, 0) + halo_footprint_reach(b, 0)};
    for (int i = 0, j = 0; i < a->ndim || j < b->ndim;) {
        const bool from_a = j == b->ndim || (i < a->ndim && a->stride[i] <= b->stride[j]);
        const int axis = from_a ? i++ : j++;
        add_stride(&e, (from_a ? a : b)->stride[axis], (from_a ? a : b)->extent[axis] - 1);
    }
    return solve(&e, e.count - 1, (int64_t)(last - a->address));
}

/* Two elements differ last on some axis: the first slice across that axis then meets a later one. */
halo_overlap halo_footprint_repeats(const halo_footprint *footprint) {
    halo_overlap worst = HALO_OVERLAP_NO;
    for (int axis = 0; axis < footprint->ndim; axis++) {
        if (footprint->stride[axis] > halo_footprint_reach(footprint, axis)) continue;
        halo_footprint first = *footprint, later = *footprint;
        first.ndim = axis;
        later.ndim = axis + 1;
        later.address += (uint64_t)footprint->stride[axis];
        later.extent[axis]--;
        const halo_overlap found = halo_footprints_overlap(&first, &later);
        if (found > worst) worst = found;
    }
    return worst;
}

bool halo_view_may_repeat(const halo_view *view) {
    if (halo_view_count(view) == 0) return false;
    const halo_footprint footprint =
        halo_footprint_of((uint64_t)HALO_MAX_VIEW_BYTES, view->type, view->ndim, view->extent, view->stride);
    return halo_footprint_repeats(&footprint) != HALO_OVERLAP_NO;
}
