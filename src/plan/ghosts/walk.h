/* One way from some points, through joins, folds and walls, into a patch. */
#ifndef HALO_PLAN_GHOSTS_WALK_H
#define HALO_PLAN_GHOSTS_WALK_H

#include "plan/ghosts/finder.h"

typedef halo_status halo_way_fn(void *user, const halo_way *way);

/*
 * Takes the points' axes in the order of `legs`, and visits the parts that arrive. Those beyond an end that is left
 * alone drop out. Nothing wraps. `visit` may not walk with the same finder.
 */
halo_status halo_walk(halo_finder *finder, const halo_way *start, const int legs[], int nlegs, halo_way_fn *visit,
                      void *user);

#endif
