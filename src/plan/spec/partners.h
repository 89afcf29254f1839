/* Whether a field finds its values across every join of its grid: in itself, or in another component. */
#ifndef HALO_PLAN_SPEC_PARTNERS_H
#define HALO_PLAN_SPEC_PARTNERS_H

#include "plan/spec/fields.h"

/* For a field on a grid. The answer depends on no block, so all ranks that describe the field alike give the same. */
halo_status halo_spec_check_partners(const halo_spec *spec, int field);

/* The field that is this one's component along `axis`, which may be itself; -1 if there is none. */
static inline int halo_spec_partner(const halo_spec *spec, int field, int axis) {
    const halo_grid_field *grid = spec->fields.items[field]->grid;
    return axis == grid->vector_axis ? field : grid->partners[axis];
}

#endif
