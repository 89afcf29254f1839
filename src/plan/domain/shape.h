/* The cells of a whole grid, and which of its axes are periodic. */
#ifndef HALO_PLAN_DOMAIN_SHAPE_H
#define HALO_PLAN_DOMAIN_SHAPE_H

#include "core/status.h"

/* The most cells on an axis, so that sums of a few coordinates cannot overflow. */
#define HALO_MAX_CELLS ((int64_t)1 << 60)

typedef struct {
    int ndim;
    int64_t cells[HALO_MAX_DIMS];
    int periodic[HALO_MAX_DIMS];
} halo_shape;

/* These check the arguments of the public calls of the same names, NULL included. */
halo_status halo_shape_init(halo_shape *shape, int ndim, const int64_t cells[], const int periodic[]);
halo_status halo_shape_check_blocks(const halo_shape *shape, int nblocks, const int64_t first[], const int64_t count[]);
halo_status halo_block_check(int ndim, const int64_t cells[], int block, const int64_t first[], const int64_t count[]);

static inline halo_status halo_patch_check(int npatches, int patch) {
    if (patch >= 0 && patch < npatches) return HALO_OK;
    return HALO_REFUSE("there is no patch " HALO_INDEX "%d: the grid has %d", patch, npatches);
}

/* Checks an axis and a side, and gives the side as 0 or 1. */
halo_status halo_shape_check_end(const halo_shape *shape, int axis, halo_side side, int *end);

static inline const char *halo_end_name(int end) {
    return end ? "high" : "low";
}

#endif
