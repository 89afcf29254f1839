/* A plan's life and its states, for the calls that are made of them. These return their failures unreported. */
#ifndef HALO_RUNTIME_API_PLAN_H
#define HALO_RUNTIME_API_PLAN_H

#include "runtime/api/handles.h"

halo_status halo_plan_make(halo_context *ctx, halo_plan **plan);
halo_status halo_plan_add_grid(halo_plan *plan, const halo_grid *grid, const halo_view views[], const int staggered[],
                               const int lo[], const int hi[], halo_stencil stencil, halo_field **field);
void halo_plan_free(halo_plan *plan);

/* Refuses a NULL plan, or one in another state. */
halo_status halo_plan_require(const halo_plan *plan, halo_plan_state state);

/* The same for a call that takes an idle plan or a started one. */
halo_status halo_plan_require_committed(const halo_plan *plan);

/* As halo_report(), with the plan's name if it has one. */
halo_status halo_plan_report(const halo_plan *plan, const char *call, halo_status status);

/* The same for an add or a set, whose failure a building plan remembers. */
halo_status halo_plan_note(halo_plan *plan, const char *call, halo_status status);

/* Translates a peer from MPI's numbers to the spec's. */
halo_status halo_plan_peer(const halo_plan *plan, int *peer);

#endif
