/* The calls that put arrays on a grid. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"
#include "fortran/shim/ghosts.h"

/* `staggered` is NULL for values at the centres of cells. */
static halo_status add(const halo_f08_plan *plan, const halo_grid *grid, const halo_f08_descriptor *array,
                       const halo_f08_descriptor *staggered, const halo_f08_ghost_arguments *given,
                       halo_f08_field *field) {
    halo_f08_ghosts request;
    int flags[HALO_MAX_DIMS] = {0};
    halo_f08_binding *binding = NULL;
    if (halo_f08_ghosts_read(grid, given, false, &request) &&
        (!staggered || halo_f08_read_points("staggered", staggered, request.ndim, flags)))
        binding = halo_f08_ghosts_bind(plan, grid, array, &request);

    halo_status status = HALO_OK;
    if (binding && !halo_f08_fault()) {
        const halo_view *views = binding->vacant ? NULL : binding->views;
        status = staggered ? halo_plan_add_staggered(plan->handle, grid, views, flags, request.lo, request.hi,
                                                     request.stencil, &binding->field)
                           : halo_plan_add_field(plan->handle, grid, views, request.lo, request.hi, request.stencil,
                                                 &binding->field);
    }
    return halo_f08_binding_adopt(plan, binding, status, field);
}

void halo_f08_plan_add_field(const halo_f08_plan *plan, halo_grid *const *grid, const halo_f08_descriptor *array,
                             HALO_F08_GHOST_PARAMETERS, halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_plan_add_field", add(plan, *grid, array, NULL, &given, field), stat, errmsg);
}

void halo_f08_plan_add_staggered(const halo_f08_plan *plan, halo_grid *const *grid, const halo_f08_descriptor *array,
                                 const halo_f08_descriptor *staggered, HALO_F08_GHOST_PARAMETERS, halo_f08_field *field,
                                 HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_plan_add_staggered", add(plan, *grid, array, staggered, &given, field), stat, errmsg);
}
