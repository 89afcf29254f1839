/* What the steps from a field's points to the blocks that hold their values have in common. */
#ifndef HALO_PLAN_GHOSTS_FINDER_H
#define HALO_PLAN_GHOSTS_FINDER_H

#include "plan/ghosts/images.h"

#include <stdlib.h>

/* An image on its way into a patch. It goes one axis of the points at a time, and each such stretch is a leg. */
typedef struct {
    halo_image image;
    int leg;
    unsigned waiting;              /* a bit for each axis of the points that lies outside, and whose leg is to come */
    int64_t foot[HALO_PATCH_DIMS]; /* for those, the probe of the nearest cell inside */
    int walls;                     /* crossed so far */
    uint64_t kinds;                /* of those walls, in no order */
} halo_way;

/* It starts zeroed, but for the first four. */
typedef struct {
    const halo_grid_field *grid;
    const halo_grid_field *partners[HALO_MAX_DIMS]; /* by component, for their walls; NULL stands for `grid` */
    halo_datatype type;
    bool reverse; /* so no image may repeat a place, and walls add nothing */

    HALO_ARRAY(halo_way) ways;
    halo_image_list twins;
    halo_box_list joined, open, still_open, held;
} halo_finder;

static inline void halo_finder_clear(halo_finder *finder) {
    free(finder->ways.items);
    free(finder->twins.items);
    free(finder->joined.items);
    free(finder->open.items);
    free(finder->still_open.items);
    free(finder->held.items);
}

#endif
