/*
 * Each footprint becomes a box, and a tree finds the boxes that meet. Axis 0 of a box holds the footprint's addresses,
 * and the other axes their remainders by the commonest strides, which keep interleaved footprints apart. The columns of
 * a matrix with rows of 80 bytes all span nearly the same addresses, but their remainders by 80 are 0 to 7, 8 to 15,
 * and so on.
 *
 * No remainder parts footprints that each have a stride of their own. So once the tree has offered more pairs than
 * it would cost to go through the footprints row by row, that is done instead.
 */
#include "plan/spec/pairs.h"

#include "plan/domain/tree.h"
#include "plan/spec/rows.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW = 4,                  /* so many are compared each with each */
    PAIRS_PER_FOOTPRINT = 32, /* the tree may offer these in any case */
    ROWS_PER_PAIR = 2         /* that cost about the same */
};

typedef struct {
    const halo_footprint_list *footprints;
    int ndim;
    int64_t modulus[HALO_MAX_DIMS];
    uint64_t origin;
    halo_box *boxes; /* of the written footprints */
    size_t *written; /* their numbers */
    bool *twin;      /* of an earlier footprint, which stands for it */
    halo_keyed *keyed, *spare;
    size_t asking;
    double pairs_left; /* that the tree may offer */
    halo_pair_fn *visit;
    void *user;
} pairing;

/* The common divisor of the strides comes first: it parts columns that take every second row, every third, and so on.
 */
static void choose_moduli(pairing *p) {
    halo_keyed *strides = p->keyed;
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        const halo_footprint *footprint = &p->footprints->items[i];
        if (footprint->address < p->origin) p->origin = footprint->address;
        for (int axis = 0; axis < footprint->ndim; axis++)
            if (footprint->stride[axis] > halo_footprint_reach(footprint, axis) + 1)
                strides[count++] = (halo_keyed){(uint64_t)footprint->stride[axis], i};
    }
    halo_sort_keyed_with(strides, count, p->spare);
    int64_t divisor = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strides[end].key == strides[first].key) end++;
        divisor = halo_int_gcd((int64_t)strides[first].key, divisor);
        strides[distinct++] = (halo_keyed){end - first, strides[first].key};
    }
    if (distinct > 1) p->modulus[p->ndim++] = divisor;
    halo_sort_keyed_with(strides, distinct, p->spare);
    while (p->ndim < HALO_MAX_DIMS && distinct > 0) p->modulus[p->ndim++] = (int64_t)strides[--distinct].item;
}

static halo_box box_of(const pairing *p, const halo_footprint *footprint) {
    /* Far addresses share a place, so that sums of them cannot overflow. */
    const uint64_t offset = footprint->address - p->origin, farthest = UINT64_C(1) << 62;
    halo_box box = {{(int64_t)(offset < farthest ? offset : farthest)},
                    {halo_footprint_reach(footprint, footprint->ndim) + 1}};
    for (int i = 1; i < p->ndim; i++) {
        const int64_t modulus = p->modulus[i], first = (int64_t)(offset % (uint64_t)modulus);
        int64_t count = halo_footprint_reach(footprint, 0) + 1;
        for (int axis = 0; axis < footprint->ndim; axis++)
            count += (footprint->extent[axis] - 1) * (footprint->stride[axis] % modulus);
        const bool wraps = first + count > modulus;
        box.first[i] = wraps ? 0 : first;
        box.count[i] = wraps ? modulus : count;
    }
    return box;
}

static halo_status visit_pair(void *user, size_t box) {
    pairing *p = user;
    const halo_footprint *written = &p->footprints->items[p->written[box]], *other = &p->footprints->items[p->asking];
    p->pairs_left--;
    return !other->written || p->written[box] < p->asking ? p->visit(p->user, written, other) : HALO_OK;
}

static bool are_twins(const halo_footprint *a, const halo_footprint *b) {
    const size_t bytes = (size_t)a->ndim * sizeof(int64_t);
    return a->address == b->address && a->type == b->type && a->ndim == b->ndim && a->staged == b->staged &&
           memcmp(a->extent, b->extent, bytes) == 0 && memcmp(a->stride, b->stride, bytes) == 0;
}

static halo_status pair_twins(pairing *p) {
    halo_keyed *sorted = p->keyed;
    memset(p->twin, 0, p->footprints->count * sizeof *p->twin);
    const halo_footprint *all = p->footprints->items;
    size_t count = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        uint64_t key = all[i].address;
        for (int axis = 0; axis < all[i].ndim; axis++)
            key = halo_key_mix(halo_key_mix(key) + (uint64_t)all[i].extent[axis]) + (uint64_t)all[i].stride[axis];
        if (all[i].written) sorted[count++] = (halo_keyed){(uint32_t)halo_key_mix(key), i};
    }
    halo_sort_keyed_with(sorted, count, p->spare);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        for (; end < count && are_twins(&all[sorted[first].item], &all[sorted[end].item]); end++) {
            p->twin[sorted[end].item] = true;
            HALO_TRY(p->visit(p->user, &all[sorted[first].item], &all[sorted[end].item]));
        }
    }
    return HALO_OK;
}

/* It stops early, with `pairs_left` below 0, if the tree parts the footprints too poorly. */
static halo_status search_tree(pairing *p, void *tree_memory) {
    choose_moduli(p);
    HALO_TRY(pair_twins(p));
    size_t count = 0;
    for (size_t i = 0; i < p->footprints->count; i++) {
        if (!p->footprints->items[i].written || p->twin[i]) continue;
        p->boxes[count] = box_of(p, &p->footprints->items[i]);
        p->written[count++] = i;
    }
    const halo_tree tree = halo_tree_build(p->ndim, p->boxes, count, tree_memory, p->spare);
    p->pairs_left = PAIRS_PER_FOOTPRINT * (double)p->footprints->count + halo_rows_count(p->footprints) / ROWS_PER_PAIR;
    for (; p->asking < p->footprints->count && p->pairs_left >= 0; p->asking++) {
        if (p->twin[p->asking]) continue;
        const halo_box box = box_of(p, &p->footprints->items[p->asking]);
        HALO_TRY(halo_tree_search(&tree, &box, visit_pair, p));
    }
    return HALO_OK;
}

static uint64_t last_byte(const halo_footprint *footprint) {
    return footprint->address + (uint64_t)halo_footprint_reach(footprint, footprint->ndim);
}

/* Whether each ends before the next starts, as arrays that were allocated one by one do. */
static bool lie_apart(const pairing *p) {
    const halo_footprint *all = p->footprints->items;
    for (size_t i = 0; i < p->footprints->count; i++) p->keyed[i] = (halo_keyed){all[i].address, i};
    halo_sort_keyed_with(p->keyed, p->footprints->count, p->spare);
    for (size_t i = 1; i < p->footprints->count; i++)
        if (last_byte(&all[p->keyed[i - 1].item]) >= p->keyed[i].key) return false;
    return true;
}

static halo_status pair_few(const halo_footprint_list *footprints, halo_pair_fn *visit, void *user) {
    const halo_footprint *all = footprints->items;
    for (size_t other = 0; other < footprints->count; other++)
        for (size_t i = 0; i < (all[other].written ? other : footprints->count); i++)
            if (all[i].written) HALO_TRY(visit(user, &all[i], &all[other]));
    return HALO_OK;
}

/* The most keys that are sorted at once: one for each footprint, or one for each stride. */
static size_t key_count(const halo_footprint_list *footprints) {
    size_t count = 0;
    for (size_t i = 0; i < footprints->count; i++) count += (size_t)halo_int_max(footprints->items[i].ndim, 1);
    return count;
}

size_t halo_footprints_pair_bytes(const halo_footprint_list *footprints) {
    const size_t count = footprints->count;
    if (count <= FEW) return 0;
    const size_t bytes = halo_tree_bytes(count) + 2 * key_count(footprints) * sizeof(halo_keyed) +
                         count * (sizeof(halo_box) + sizeof(size_t) + sizeof(bool));
    return bytes > halo_rows_bytes(count) ? bytes : halo_rows_bytes(count);
}

halo_status halo_footprints_pair_within(const halo_footprint_list *footprints, void *memory, halo_pair_fn *visit,
                                        void *user) {
    if (footprints->count <= FEW) return pair_few(footprints, visit, user);
    const size_t count = footprints->count, keys = key_count(footprints);
    pairing p = {.footprints = footprints, .ndim = 1, .origin = UINT64_MAX, .visit = visit, .user = user};
    p.keyed = (halo_keyed *)((char *)memory + halo_tree_bytes(count));
    p.spare = p.keyed + keys;
    p.boxes = (halo_box *)(p.spare + keys);
    p.written = (size_t *)(p.boxes + count);
    p.twin = (bool *)(p.written + count);
    if (lie_apart(&p)) return HALO_OK;
    HALO_TRY(search_tree(&p, memory));
    return p.pairs_left >= 0 ? HALO_OK : halo_rows_pair(footprints, memory, visit, user);
}

halo_status halo_footprints_pair(const halo_footprint_list *footprints, halo_pair_fn *visit, void *user) {
    if (footprints->count <= FEW) return pair_few(footprints, visit, user);
    void *memory = halo_buffer_alloc(halo_footprints_pair_bytes(footprints));
    const halo_status status = memory ? halo_footprints_pair_within(footprints, memory, visit, user) : HALO_ERR_MEMORY;
    free(memory);
    return status;
}
