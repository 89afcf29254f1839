/* How the arrays that a plan combines into lie over one another. */
#ifndef HALO_PLAN_SCHEDULE_ALIASES_H
#define HALO_PLAN_SCHEDULE_ALIASES_H

#include "plan/schedule/terms.h"

/*
 * Gives the terms of faces and lists that lie over one another the first of those arrays as their base. It also notes
 * the schedule's bindings: those of a reverse plan, and of the fields and sources of any plan.
 */
halo_status halo_terms_find_bases(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule);

#endif
