/* The mistakes that show only in a spec as a whole. */
#ifndef HALO_PLAN_SPEC_CHECK_H
#define HALO_PLAN_SPEC_CHECK_H

#include "plan/spec/spec.h"

/* Refuses fields that do not suit the plan's direction, and the lists of one field that share an entry. */
halo_status halo_spec_check_fields(const halo_spec *spec);

#endif
