/*
 * A spec is one rank's description of a plan. Each function checks the arguments of the public call that it serves,
 * NULL included, says in its error message which field is at fault, and changes nothing on failure. Fields are numbered
 * from 0, in the order added.
 */
#ifndef HALO_PLAN_SPEC_SPEC_H
#define HALO_PLAN_SPEC_SPEC_H

#include "plan/domain/domain.h"
#include "plan/spec/types.h"

halo_status halo_spec_create(int rank, int nranks, halo_spec **spec);
void halo_spec_destroy(halo_spec *spec);

/* `staggered` may be NULL. `grid_id` is the same on all ranks for one grid, and differs between grids. */
halo_status halo_spec_add_grid(halo_spec *spec, halo_domain *domain, int64_t grid_id, const halo_view views[],
                               const int staggered[], const int lo[], const int hi[], halo_stencil stencil);
halo_status halo_spec_add_face(halo_spec *spec, halo_flow flow, const halo_view *face, int peer, int tag);
halo_status halo_spec_add_list(halo_spec *spec, const halo_view *view);
halo_status halo_spec_add_numbered(halo_spec *spec, const halo_view *view, halo_datatype index_type, int64_t nowned,
                                   const void *owned, int64_t nghosts, const void *ghosts);

halo_status halo_spec_add_indices(halo_spec *spec, int field, halo_flow flow, int peer, int tag,
                                  halo_datatype index_type, int64_t count, const void *indices);
halo_status halo_spec_add_direction(halo_spec *spec, int field, const int direction[], int ncomponents,
                                    const int components[]);
halo_status halo_spec_set_depth(halo_spec *spec, int field, const int lo[], const int hi[]);
halo_status halo_spec_set_wall(halo_spec *spec, int field, int axis, halo_side side, halo_wall wall, const void *value);
halo_status halo_spec_set_patch_wall(halo_spec *spec, int field, int patch, int axis, halo_side side, halo_wall wall,
                                     const void *value);
halo_status halo_spec_set_hole(halo_spec *spec, int field, const void *value);
halo_status halo_spec_set_wall_record(halo_spec *spec, int field, int axis, halo_side side, size_t bytes,
                                      const void *record);
halo_status halo_spec_set_hole_record(halo_spec *spec, int field, size_t bytes, const void *record);
halo_status halo_spec_set_shared(halo_spec *spec, int field, halo_shared shared);
halo_status halo_spec_set_component(halo_spec *spec, int field, int axis);
halo_status halo_spec_set_pair_component(halo_spec *spec, int field, int axis);
halo_status halo_spec_set_antiperiodic(halo_spec *spec, int field, int axis);
halo_status halo_spec_set_zero_pivots(halo_spec *spec, int field, bool zero);
halo_status halo_spec_set_variable(halo_spec *spec, int field);
halo_status halo_spec_set_name(halo_spec *spec, int field, const char *name);
halo_status halo_spec_set_vector(halo_spec *spec, int count, const int fields[]); /* -1 for no component */
halo_status halo_spec_set_pair(halo_spec *spec, int count, const int fields[]);
halo_status halo_spec_set_reverse(halo_spec *spec, halo_op op);

/* Gives a grid field views of another layout or kind of memory, with the same type and extents. */
halo_status halo_spec_set_views(halo_spec *spec, int field, const halo_view views[]);

int halo_spec_field_count(const halo_spec *spec);
const halo_field_info *halo_spec_field(const halo_spec *spec, int field);

/* For error messages: `field 2`, or `field 2 ("salt")`. Valid until the field is renamed. */
const char *halo_spec_label(const halo_spec *spec, int field);

/* Valid until the next add. */
halo_array *halo_spec_arrays(const halo_spec *spec, int *count);

halo_status halo_spec_interior(const halo_spec *spec, int field, int block, int64_t first[], int64_t count[]);
halo_status halo_spec_rim(const halo_spec *spec, int field, int block, int *nboxes, int64_t first[], int64_t count[]);

#endif
