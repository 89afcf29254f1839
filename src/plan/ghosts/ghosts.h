/* What a grid field needs: each block finds the holders of the points that it does not keep. */
#ifndef HALO_PLAN_GHOSTS_GHOSTS_H
#define HALO_PLAN_GHOSTS_GHOSTS_H

#include "plan/ghosts/piece.h"

/* Ghosts that take a constant. */
typedef struct {
    int array;
    halo_box box;
    halo_value value;
} halo_fill;

typedef HALO_ARRAY(halo_fill) halo_fill_list;

/* Where the peer holds a piece's values. Beyond a turned join that is in other axes, and perhaps in another field. */
typedef struct {
    int field, block;
    halo_box box; /* counted from the block's first point */
    unsigned char order[HALO_MAX_DIMS];
} halo_held;

typedef halo_status halo_ghost_fn(void *user, const halo_piece *piece, const halo_held *held);

/* Visits the pieces that fill a grid field's ghosts and shared points, and appends those that take a constant. */
halo_status halo_ghosts_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                             halo_fill_list *fills);

#endif
