/* A pattern is a spec of one grid field, which has settings and no arrays. */
#ifndef HALO_PLAN_SPEC_PATTERN_H
#define HALO_PLAN_SPEC_PATTERN_H

#include "plan/spec/grid_field.h"
#include "plan/spec/types.h"

/* Makes an empty spec pattern number `number` of its grid. The arguments are those of halo_spec_add_grid(). */
halo_status halo_spec_make_pattern(halo_spec *spec, int number, halo_domain *domain, int64_t grid_id,
                                   const int points[], const int lo[], const int hi[], halo_stencil stencil);

const halo_grid_field *halo_pattern_settings(const halo_spec *pattern);

/*
 * Gives all of a pattern's settings to a field that was just added with its points and widths, but no more than `depth`
 * layers unless that is negative. After a failure the spec can only be destroyed.
 */
halo_status halo_spec_follow_pattern(halo_spec *spec, int field, const halo_spec *pattern, int depth);

/*
 * Makes a vector of each run of fields that are components along ascending axes, and have one type and the same further
 * axes. `kinds[field * step]` shows those, also on a rank with no cells.
 */
halo_status halo_spec_group_components(halo_spec *spec, const halo_view kinds[], size_t step);

#endif
