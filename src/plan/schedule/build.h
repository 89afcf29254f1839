/* From the pieces and their messages to copies, for the layouts that the arrays have now. */
#ifndef HALO_PLAN_SCHEDULE_BUILD_H
#define HALO_PLAN_SCHEDULE_BUILD_H

#include "plan/ghosts/ghosts.h"
#include "plan/schedule/schedule.h"
#include "plan/schedule/traffic.h"

/* Leaves the schedule zeroed on failure. */
halo_status halo_schedule_build(const halo_spec *spec, const halo_traffic traffic[2], const halo_fill_list *fills,
                                halo_schedule *schedule);

#endif
