/* A pattern's handle is the one field of a plan that is never committed. These return their failures unreported. */
#ifndef HALO_RUNTIME_API_PATTERN_H
#define HALO_RUNTIME_API_PATTERN_H

#include "runtime/api/handles.h"

typedef struct halo_pattern {
    halo_field field;
    halo_grid *grid;
    int number; /* among the grid's, and so the same on every rank */
    struct halo_pattern *older;
} halo_pattern;

/* Refuses what is no pattern of this grid, or one that a call has failed on. */
halo_status halo_pattern_require(const halo_field *pattern, const halo_grid *grid);

/* Adds a field to a building plan, and ends the changes to its pattern. `depth` is as in halo_grid_update_like(). */
halo_status halo_plan_add_pattern(halo_plan *plan, const halo_grid *grid, const halo_view views[], halo_field *pattern,
                                  int depth, halo_field **field);

void halo_grid_free_patterns(halo_grid *grid);

#endif
