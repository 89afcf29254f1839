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

/* The boxes must outlive the tree, and not be empty. The tree must be cleared, also after a failure. */
halo_status halo_tree_build(halo_tree *tree, int ndim, const halo_box boxes[], size_t count);
void halo_tree_clear(halo_tree *tree);

typedef halo_status halo_found_fn(void *user, size_t box);

halo_status halo_tree_search(const halo_tree *tree, const halo_box *box, halo_found_fn *found, void *user);

#endif
