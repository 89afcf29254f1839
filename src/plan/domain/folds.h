/* Folds and poles, as joins of a grid with itself. */
#ifndef HALO_PLAN_DOMAIN_FOLDS_H
#define HALO_PLAN_DOMAIN_FOLDS_H

#include "plan/domain/joins.h"
#include "plan/domain/shape.h"

/* Checks the arguments of halo_grid_add_fold(), and adds its join. */
halo_status halo_joins_add_fold(halo_joins *joins, const halo_shape *shape, int axis, halo_side side, int along,
                                halo_pivot pivot);

/* The fold at the low (0) or high (1) end of an axis, or NULL. */
const halo_join *halo_joins_fold(const halo_joins *joins, int axis, int end);

/* Whether a fold's line runs through the centres of the last cells, and not along the grid's edge. */
static inline bool halo_pivot_is_inset(halo_pivot pivot) {
    return pivot == HALO_PIVOT_CENTER || pivot == HALO_PIVOT_SIDE;
}

#endif
