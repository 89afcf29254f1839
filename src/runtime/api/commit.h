/* Committing a plan. */
#ifndef HALO_RUNTIME_API_COMMIT_H
#define HALO_RUNTIME_API_COMMIT_H

#include "runtime/api/handles.h"

/* Collective, within a call that the ranks have entered, and unreported. `own` is what this rank has met so far. */
halo_status halo_plan_join_commit(halo_plan *plan, halo_status own);

#endif
