/* How an even split cuts the grid, and which seat gets which block. */
#ifndef HALO_PLAN_DOMAIN_PLACEMENT_H
#define HALO_PLAN_DOMAIN_PLACEMENT_H

#include "plan/domain/shape.h"

/*
 * Where the ranks run. Ranks are put in a row in which each group of `per_node` seats is on one node, and each
 * group of `per_numa` in one NUMA domain. `per_numa` divides `per_node`, which divides `nranks`.
 */
typedef struct {
    int nranks, per_node, per_numa;
    int seat;           /* this rank's */
    const int *rank_at; /* by seat; NULL if seats are ranks. It must outlive the domain */
} halo_seating;

enum { HALO_LEVELS = 3 };

/*
 * The grid is cut into a box for each node, each of those into a box for each NUMA domain, and each of those into
 * blocks. At every level, the last axis is counted fastest.
 */
typedef struct {
    int ndim;
    int parts[HALO_LEVELS][HALO_MAX_DIMS];
} halo_placement;

/* `ranks` holds 0 for an axis that is free. The product of the others divides the number of ranks. */
halo_status halo_placement_choose(const halo_shape *shape, const int ranks[], halo_order order,
                                  const halo_seating *seating, halo_placement *placement);

int halo_placement_blocks(const halo_placement *placement, int axis);

/* Between a block's place on each axis and its seat. */
int halo_placement_seat(const halo_placement *placement, const int place[]);
void halo_placement_place(const halo_placement *placement, int seat, int place[]);

#endif
