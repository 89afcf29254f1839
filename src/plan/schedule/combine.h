/* Terms that meet: which do, and how boxes are cut so that each part has one list of sources. */
#ifndef HALO_PLAN_SCHEDULE_COMBINE_H
#define HALO_PLAN_SCHEDULE_COMBINE_H

#include "plan/schedule/terms.h"

/* Adds copies that write each element once, with its terms in order. It reorders the terms. */
halo_status halo_terms_combine(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule);

#endif
