/* The inside of a domain. */
#ifndef HALO_PLAN_DOMAIN_PARTS_H
#define HALO_PLAN_DOMAIN_PARTS_H

#include "plan/domain/patches.h"
#include "plan/domain/placement.h"
#include "plan/domain/tree.h"
#include "plan/domain/types.h"

#include <stdatomic.h>

typedef struct {
    int rank, block;
} halo_holder;

struct halo_domain {
    atomic_int references;
    halo_shape shape;
    halo_joins joins;
    halo_domain *base; /* holds the rest, if this domain only has other joins */

    halo_patches patches;
    int64_t *patch_cells; /* NULL on an ordinary grid */
    int64_t thinnest[HALO_MAX_DIMS];

    int nblocks;
    halo_block *blocks;
    int64_t *orders;

    /* An even split; its ndim is 0 for any other. */
    halo_placement placement;
    const int *rank_at;

    /* Otherwise, every rank's blocks that are not empty. Those of patches have one more axis, which counts patches. */
    halo_box *boxes;
    halo_holder *holders;
    halo_tree tree;
    void *tree_memory;
};

static inline const halo_domain *halo_domain_base(const halo_domain *domain) {
    return domain->base ? domain->base : domain;
}

/* An ordinary grid, with room for this rank's blocks. NULL on failure. */
halo_domain *halo_domain_create(const halo_shape *shape, int nblocks);

/* The first cell of block `place`, when the first blocks get the extra cells. */
static inline int64_t halo_block_start(int64_t cells, int blocks, int place) {
    return place * (cells / blocks) + halo_int_min(place, cells % blocks);
}

static inline void halo_even_block(const halo_domain *domain, const int place[], int64_t first[], int64_t count[]) {
    for (int axis = 0; axis < domain->shape.ndim; axis++) {
        const int blocks = halo_placement_blocks(&domain->placement, axis);
        first[axis] = halo_block_start(domain->shape.cells[axis], blocks, place[axis]);
        count[axis] = halo_block_start(domain->shape.cells[axis], blocks, place[axis] + 1) - first[axis];
    }
}

static inline halo_box halo_table_box(const halo_domain *domain, int patch, halo_box cells) {
    if (!domain->patch_cells) return cells;
    cells.first[domain->shape.ndim] = patch;
    cells.count[domain->shape.ndim] = 1;
    return cells;
}

#endif
