/* Running a plan. */
#ifndef HALO_RUNTIME_API_RUN_H
#define HALO_RUNTIME_API_RUN_H

#include "runtime/api/handles.h"

/* Start and finish, unreported. */
halo_status halo_plan_run(halo_plan *plan, void *stream);

#endif
