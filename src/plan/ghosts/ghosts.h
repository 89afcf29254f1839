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

/* The piece takes its values from the box `held` of its peer's `block`, counted from that block's first point. */
typedef halo_status halo_ghost_fn(void *user, const halo_piece *piece, int block, const halo_box *held);

/* Visits the pieces that fill a grid field's ghosts and shared points, and appends those that take a constant. */
halo_status halo_ghosts_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                             halo_fill_list *fills);

#endif
