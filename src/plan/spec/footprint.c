#include "plan/spec/footprint.h"

#include "plan/domain/tree.h"

#include <stdlib.h>
#include <string.h>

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

/* From the first byte to the last, over the `ndim` smallest strides. */
static int64_t reach_of(const halo_footprint *footprint, int ndim) {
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
    const uint64_t last = b->address + (uint64_t)reach_of(b, b->ndim);
    if (last < a->address || a->address + (uint64_t)reach_of(a, a->ndim) < b->address) return HALO_OVERLAP_NO;
    equation e = {.slack = reach_of(a, 0) + reach_of(b, 0)};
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
        if (footprint->stride[axis] > reach_of(footprint, axis)) continue;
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

/*
 * To find pairs, each footprint becomes a box: on axis 0 its addresses, and on the others their remainders by the
 * commonest strides, which keep interleaved footprints apart.
 */
typedef struct {
    const halo_footprint_list *footprints;
    int ndim;
    int64_t modulus[HALO_MAX_DIMS];
    uint64_t origin;
    halo_box *boxes; /* of the written footprints */
    size_t *written; /* their numbers */
    bool *twin;      /* of an earlier footprint, which stands for it */
    size_t asking;
    halo_pair_fn *visit;
    void *user;
} pairing;

static halo_status choose_moduli(pairing *p, halo_keyed strides[]) {
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        const halo_footprint *footprint = &p->footprints->items[i];
        if (footprint->address < p->origin) p->origin = footprint->address;
        for (int axis = 0; axis < footprint->ndim; axis++)
            if (footprint->stride[axis] > reach_of(footprint, axis) + 1)
                strides[count++].key = (uint64_t)footprint->stride[axis];
    }
    HALO_TRY(halo_sort_keyed(strides, count));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strides[end].key == strides[first].key) end++;
        strides[distinct++] = (halo_keyed){end - first, strides[first].key};
    }
    HALO_TRY(halo_sort_keyed(strides, distinct));
    while (p->ndim < HALO_MAX_DIMS && distinct > 0) p->modulus[p->ndim++] = (int64_t)strides[--distinct].item;
    return HALO_OK;
}

static halo_box box_of(const pairing *p, const halo_footprint *footprint) {
    /* Far addresses share a place, so that sums of them cannot overflow. */
    const uint64_t offset = footprint->address - p->origin, farthest = UINT64_C(1) << 62;
    halo_box box = {{(int64_t)(offset < farthest ? offset : farthest)}, {reach_of(footprint, footprint->ndim) + 1}};
    for (int i = 1; i < p->ndim; i++) {
        const int64_t modulus = p->modulus[i], first = (int64_t)(offset % (uint64_t)modulus);
        int64_t count = reach_of(footprint, 0) + 1;
        for (int axis = 0; axis < footprint->ndim; axis++)
            count += (footprint->extent[axis] - 1) * (footprint->stride[axis] % modulus);
        const bool wraps = first + count > modulus;
        box.first[i] = wraps ? 0 : first;
        box.count[i] = wraps ? modulus : count;
    }
    return box;
}

static halo_status visit_pair(void *user, size_t box) {
    const pairing *p = user;
    const halo_footprint *written = &p->footprints->items[p->written[box]], *other = &p->footprints->items[p->asking];
    return !other->written || p->written[box] < p->asking ? p->visit(p->user, written, other) : HALO_OK;
}

static bool are_twins(const halo_footprint *a, const halo_footprint *b) {
    const size_t bytes = (size_t)a->ndim * sizeof(int64_t);
    return a->address == b->address && a->type == b->type && a->ndim == b->ndim && a->staged == b->staged &&
           memcmp(a->extent, b->extent, bytes) == 0 && memcmp(a->stride, b->stride, bytes) == 0;
}

static halo_status pair_twins(pairing *p, halo_keyed sorted[]) {
    const halo_footprint *all = p->footprints->items;
    size_t count = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        uint64_t key = all[i].address;
        for (int axis = 0; axis < all[i].ndim; axis++)
            key = halo_key_mix(halo_key_mix(key) + (uint64_t)all[i].extent[axis]) + (uint64_t)all[i].stride[axis];
        if (all[i].written) sorted[count++] = (halo_keyed){(uint32_t)halo_key_mix(key), i};
    }
    HALO_TRY(halo_sort_keyed(sorted, count));
    for (size_t first = 0, end = 1; first < count; first = end++) {
        for (; end < count && are_twins(&all[sorted[first].item], &all[sorted[end].item]); end++) {
            p->twin[sorted[end].item] = true;
            HALO_TRY(p->visit(p->user, &all[sorted[first].item], &all[sorted[end].item]));
        }
    }
    return HALO_OK;
}

static halo_status find_pairs(pairing *p, halo_keyed strides[], halo_tree *tree) {
    HALO_TRY(choose_moduli(p, strides));
    HALO_TRY(pair_twins(p, strides));
    size_t count = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        if (!p->footprints->items[i].written || p->twin[i]) continue;
        p->boxes[count] = box_of(p, &p->footprints->items[i]);
        p->written[count++] = i;
    }
    HALO_TRY(halo_tree_build(tree, p->ndim, p->boxes, count));
    for (; p->asking < p->footprints->count; p->asking++) {
        if (p->twin[p->asking]) continue;
        const halo_box box = box_of(p, &p->footprints->items[p->asking]);
        HALO_TRY(halo_tree_search(tree, &box, visit_pair, p));
    }
    return HALO_OK;
}

halo_status halo_footprints_pair(const halo_footprint_list *footprints, halo_pair_fn *visit, void *user) {
    if (footprints->count < 2) return HALO_OK;
    pairing p = {.footprints = footprints, .ndim = 1, .origin = UINT64_MAX, .visit = visit, .user = user};
    p.boxes = halo_calloc(footprints->count, sizeof *p.boxes);
    p.written = halo_calloc(footprints->count, sizeof *p.written);
    p.twin = halo_calloc(footprints->count, sizeof *p.twin);
    halo_keyed *strides = halo_calloc(footprints->count, HALO_MAX_DIMS * sizeof *strides);
    halo_tree tree = {0};
    const halo_status status =
        p.boxes && p.written && p.twin && strides ? find_pairs(&p, strides, &tree) : HALO_ERR_MEMORY;
    halo_tree_clear(&tree);
    free(strides);
    free(p.twin);
    free(p.written);
    free(p.boxes);
    return status;
}
