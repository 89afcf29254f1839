/* From the points of a view to the places whose values they take. */
#ifndef HALO_PLAN_GHOSTS_RESOLVE_H
#define HALO_PLAN_GHOSTS_RESOLVE_H

#include "plan/ghosts/finder.h"

/* Splits points of a patch into images that have a constant or lie in a patch, and leaves out those left alone. */
halo_status halo_image_resolve(halo_finder *finder, int patch, const halo_box *points, halo_image_fn *visit,
                               void *user);

#endif
