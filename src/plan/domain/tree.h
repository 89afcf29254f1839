/* A tree of bounding boxes, which finds the boxes that meet a given one. */
#ifndef HALO_PLAN_DOMAIN_TREE_H
#define HALO_PLAN_DOMAIN_TREE_H

#include "core/sort.h"
#include "plan/domain/box.h"

typedef struct {
    int ndim;
    size_t count;
    const halo_box *boxes;
    halo_keyed *leaves; /* each node holds a range of these, and its children the two halves */
    halo_box *bounds;   /* by node; the children of node n are 2n + 1 and 2n + 2 */
} halo_tree;

size_t halo_tree_bytes(size_t count);

/*
 * The tree lives in `memory`, of that many bytes, and refers to the boxes, none of which is empty. `spare` is room for
 * `count` keys during the call. It allocates nothing.
 */
halo_tree halo_tree_build(int ndim, const halo_box boxes[], size_t count, void *memory, halo_keyed spare[]);

typedef halo_status halo_found_fn(void *user, size_t box);

halo_status halo_tree_search(const halo_tree *tree, const halo_box *box, halo_found_fn *found, void *user);

#endif
