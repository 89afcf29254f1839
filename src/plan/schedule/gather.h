/* Combining terms element by element, or entry by entry. */
#ifndef HALO_PLAN_SCHEDULE_GATHER_H
#define HALO_PLAN_SCHEDULE_GATHER_H

#include "plan/schedule/terms.h"

/* As halo_terms_combine(), for the sorted terms of one base, which meet entry by entry or element by element. */
halo_status halo_terms_gather(const halo_spec *spec, const halo_term terms[], size_t count, halo_schedule *schedule);

#endif
