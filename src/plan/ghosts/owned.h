/* The points that a block owns: over all blocks of all ranks, each place is among them once. */
#ifndef HALO_PLAN_GHOSTS_OWNED_H
#define HALO_PLAN_GHOSTS_OWNED_H

#include "plan/spec/grid_field.h"

typedef halo_status halo_owned_fn(void *user, const halo_box *points);

/*
 * Visits disjoint boxes of a block's points, numbered as in its patch. Ghosts within the block's range are left out,
 * and so are the copies of shared points that others own, whatever the field does with them. Where a join turns one
 * component into another, a place is counted once for the components together.
 */
halo_status halo_grid_field_owned(const halo_grid_field *grid, int block, halo_owned_fn *visit, void *user);

#endif
