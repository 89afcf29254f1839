#include "plan/domain/tree.h"

#include <stdlib.h>

enum { LEAF_BOXES = 8 };

/* The axis on which the boxes are smallest against their bound, so that two halves overlap least. */
static int split_axis(const halo_tree *tree, const halo_box *bound, size_t begin, size_t end) {
    double fill[HALO_MAX_DIMS] = {0};
    for (size_t i = begin; i < end; i++)
        for (int axis = 0; axis < tree->ndim; axis++)
            fill[axis] += (double)tree->boxes[tree->leaves[i].item].count[axis];
    int best = 0;
    for (int axis = 1; axis < tree->ndim; axis++)
        if (fill[axis] * (double)bound->count[best] < fill[best] * (double)bound->count[axis]) best = axis;
    return best;
}

static halo_status build(halo_tree *tree, size_t node, size_t begin, size_t end) {
    halo_box *bound = &tree->bounds[node];
    *bound = tree->boxes[tree->leaves[begin].item];
    for (size_t i = begin + 1; i < end; i++) halo_box_enclose(tree->ndim, bound, &tree->boxes[tree->leaves[i].item]);
    if (end - begin <= LEAF_BOXES) return HALO_OK;

    const int axis = split_axis(tree, bound, begin, end);
    for (size_t i = begin; i < end; i++) {
        const halo_box *box = &tree->boxes[tree->leaves[i].item];
        tree->leaves[i].key = (uint64_t)(box->first[axis] - bound->first[axis] + box->count[axis] / 2);
    }
    HALO_TRY(halo_sort_keyed(tree->leaves + begin, end - begin));
    const size_t middle = begin + (end - begin) / 2;
    HALO_TRY(build(tree, 2 * node + 1, begin, middle));
    return build(tree, 2 * node + 2, middle, end);
}

halo_status halo_tree_build(halo_tree *tree, int ndim, const halo_box boxes[], size_t count) {
    *tree = (halo_tree){.ndim = ndim, .count = count, .boxes = boxes};
    if (count == 0) return HALO_OK;
    size_t nodes = 1;
    for (size_t largest = count; largest > LEAF_BOXES; largest = (largest + 1) / 2) nodes = 2 * nodes + 1;
    tree->leaves = halo_calloc(count, sizeof *tree->leaves);
    tree->bounds = halo_calloc(nodes, sizeof *tree->bounds);
    if (!tree->leaves || !tree->bounds) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) tree->leaves[i].item = i;
    return build(tree, 0, 0, count);
}

void halo_tree_clear(halo_tree *tree) {
    free(tree->leaves);
    free(tree->bounds);
    *tree = (halo_tree){0};
}

typedef struct {
    const halo_tree *tree;
    const halo_box *box;
    halo_found_fn *found;
    void *user;
} query;

static bool meets(const query *q, const halo_box *box) {
    halo_box common;
    return halo_box_intersect(q->tree->ndim, q->box, box, &common);
}

static halo_status search(const query *q, size_t node, size_t begin, size_t end) {
    if (!meets(q, &q->tree->bounds[node])) return HALO_OK;
    if (end - begin > LEAF_BOXES) {
        const size_t middle = begin + (end - begin) / 2;
        HALO_TRY(search(q, 2 * node + 1, begin, middle));
        return search(q, 2 * node + 2, middle, end);
    }
    for (size_t i = begin; i < end; i++) {
        const size_t item = q->tree->leaves[i].item;
        if (meets(q, &q->tree->boxes[item])) HALO_TRY(q->found(q->user, item));
    }
    return HALO_OK;
}

halo_status halo_tree_search(const halo_tree *tree, const halo_box *box, halo_found_fn *found, void *user) {
    return tree->count == 0 ? HALO_OK : search(&(query){tree, box, found, user}, 0, 0, tree->count);
}
