/*
 * Each node halves its boxes by their middles on one axis, and keeps the bound of them all. A search goes down only
 * into the nodes whose bounds it meets. The halves are equal in number, so the tree needs no pointers.
 */
#include "plan/domain/tree.h"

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

static void build(halo_tree *tree, halo_keyed spare[], size_t node, size_t begin, size_t end) {
    halo_box *bound = &tree->bounds[node];
    *bound = tree->boxes[tree->leaves[begin].item];
    for (size_t i = begin + 1; i < end; i++) halo_box_enclose(tree->ndim, bound, &tree->boxes[tree->leaves[i].item]);
    if (end - begin <= LEAF_BOXES) return;

    const int axis = split_axis(tree, bound, begin, end);
    for (size_t i = begin; i < end; i++) {
        const halo_box *box = &tree->boxes[tree->leaves[i].item];
        tree->leaves[i].key = (uint64_t)(box->first[axis] - bound->first[axis] + box->count[axis] / 2);
    }
    halo_sort_keyed_with(tree->leaves + begin, end - begin, spare);
    const size_t middle = begin + (end - begin) / 2;
    build(tree, spare, 2 * node + 1, begin, middle);
    build(tree, spare, 2 * node + 2, middle, end);
}

static size_t node_count(size_t boxes) {
    size_t nodes = 1;
    for (size_t largest = boxes; largest > LEAF_BOXES; largest = (largest + 1) / 2) nodes = 2 * nodes + 1;
    return nodes;
}

size_t halo_tree_bytes(size_t count) {
    return node_count(count) * sizeof(halo_box) + count * sizeof(halo_keyed);
}

halo_tree halo_tree_build(int ndim, const halo_box boxes[], size_t count, void *memory, halo_keyed spare[]) {
    halo_tree tree = {.ndim = ndim, .count = count, .boxes = boxes, .bounds = memory};
    tree.leaves = (halo_keyed *)(tree.bounds + node_count(count));
    for (size_t i = 0; i < count; i++) tree.leaves[i].item = i;
    if (count > 0) build(&tree, spare, 0, 0, count);
    return tree;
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
