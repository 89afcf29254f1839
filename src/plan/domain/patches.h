/* The cells of a grid's patches, and how halo shares them out among the ranks. */
#ifndef HALO_PLAN_DOMAIN_PATCHES_H
#define HALO_PLAN_DOMAIN_PATCHES_H

#include "plan/domain/joins.h"

typedef struct {
    int ndim, count;
    const int64_t *cells; /* `ndim` for each */
} halo_patches;

static inline const int64_t *halo_patch_cells(const halo_patches *patches, int patch) {
    return patches->cells + (size_t)patch * (size_t)patches->ndim;
}

/* These check the arguments of the public calls, NULL included. */
halo_status halo_patches_check(const halo_patches *patches);
halo_status halo_patches_check_blocks(const halo_patches *patches, int nblocks, const int patch[],
                                      const int64_t first[], const int64_t count[]);

typedef halo_status halo_seat_block_fn(void *user, int seat, int patch, const halo_box *cells);

/*
 * Visits the blocks of seat `only`, or with -1 those of all `nseats`, by seat and then by patch. A seat has at most one
 * block of a patch, and none is empty.
 */
halo_status halo_patches_split(const halo_patches *patches, int nseats, int only, halo_seat_block_fn *visit,
                               void *user);

#endif
