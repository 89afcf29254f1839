/* The calls that put arrays on a grid. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"

#include <stdlib.h>
#include <string.h>

/* The arguments that say which ghosts an array has, as they arrive. */
typedef struct {
    const halo_f08_descriptor *width, *lo, *hi;
    const halo_f08_int *stencil;
    const halo_f08_descriptor *axes;
    const halo_f08_int *memory;
} ghost_arguments;

typedef struct {
    int ndim, nblocks;
    bool has_widths;
    int lo[HALO_MAX_DIMS], hi[HALO_MAX_DIMS];
    halo_stencil stencil;
    halo_f08_arrangement arrangement;
} ghost_request;

static bool read_widths(const ghost_arguments *given, ghost_request *request) {
    const int ndim = request->ndim;
    const bool width = halo_f08_given(given->width), lo = halo_f08_given(given->lo);
    const bool hi = halo_f08_given(given->hi);
    if (width == lo || (width && hi)) return halo_f08_refuse("give either `width`, or `lo` and perhaps `hi`");
    if (!halo_f08_read_per_axis(width ? "width" : "lo", width ? given->width : given->lo, ndim, request->lo))
        return false;
    memcpy(request->hi, request->lo, sizeof request->hi);
    return !hi || halo_f08_read_per_axis("hi", given->hi, ndim, request->hi);
}

static bool read_request(const halo_grid *grid, const ghost_arguments *given, ghost_request *request) {
    *request = (ghost_request){.stencil = (halo_stencil)halo_f08_read_int(given->stencil, HALO_STENCIL_BOX)};
    if (!grid || halo_grid_shape(grid, &request->ndim, NULL, NULL) != HALO_OK ||
        halo_grid_block_count(grid, &request->nblocks) != HALO_OK)
        return halo_f08_refuse("the grid was not created, or was destroyed");
    request->has_widths = read_widths(given, request);
    return request->has_widths &&
           halo_f08_arrangement_read(request->ndim, given->axes, false, given->memory, &request->arrangement);
}

static bool block_is_empty(const halo_grid *grid, int ndim, int block) {
    int64_t count[HALO_MAX_DIMS] = {0};
    (void)halo_grid_block(grid, block, NULL, count);
    for (int axis = 0; axis < ndim; axis++)
        if (count[axis] == 0) return true;
    return false;
}

/* The binding of an array on a grid. A rank with no cells binds nothing, whatever it passes. */
static halo_f08_binding *bind(const halo_f08_plan *plan, const halo_grid *grid, const halo_f08_descriptor *array,
                              const ghost_request *request) {
    bool vacant = true;
    for (int block = 0; block < request->nblocks; block++) vacant &= block_is_empty(grid, request->ndim, block);
    halo_f08_binding *binding = halo_f08_binding_create(plan, vacant ? 0 : request->nblocks);
    if (!binding) return NULL;
    binding->arrangement = request->arrangement;
    binding->grid_axes = request->ndim;
    binding->vacant = vacant;
    if (vacant) return binding;
    /* An array that is not allocated has arbitrary extents, and so may pass for an empty one. */
    const halo_f08_descriptor *allocated = array && array->base_addr ? array : NULL;
    (void)halo_f08_array_views(allocated, &request->arrangement, request->nblocks, binding->views);
    return binding;
}

/* `staggered` is NULL for values at the centres of cells. */
static halo_status add(const halo_f08_plan *plan, const halo_grid *grid, const halo_f08_descriptor *array,
                       const halo_f08_descriptor *staggered, const ghost_arguments *given, halo_f08_field *field) {
    ghost_request request;
    int flags[HALO_MAX_DIMS] = {0};
    halo_f08_binding *binding = NULL;
    if (read_request(grid, given, &request) &&
        (!staggered || halo_f08_read_flags("staggered", staggered, request.ndim, flags)))
        binding = bind(plan, grid, array, &request);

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
    const ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_plan_add_field", add(plan, *grid, array, NULL, &given, field), stat, errmsg);
}

void halo_f08_plan_add_staggered(const halo_f08_plan *plan, halo_grid *const *grid, const halo_f08_descriptor *array,
                                 const halo_f08_descriptor *staggered, HALO_F08_GHOST_PARAMETERS, halo_f08_field *field,
                                 HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_plan_add_staggered", add(plan, *grid, array, staggered, &given, field), stat, errmsg);
}

/*
 * After a refusal: views whose types and further axes still name the combination that the other ranks are running.
 * False if the arguments do not show them.
 */
static bool name_combination(const halo_f08_descriptor *argument, const halo_f08_arrangement *arrangement, size_t count,
                             halo_view views[]) {
    halo_f08_array array;
    if (!argument || (argument->rank == 0 && !argument->base_addr) || !halo_f08_array_read(argument, 0, &array))
        return false;
    halo_view view = array.view;
    if (halo_f08_array_fits(&array, arrangement)) (void)halo_f08_array_arrange(&array, arrangement, &view);
    for (size_t i = 0; i < count; i++) views[i] = view;
    return true;
}

static halo_status update(halo_grid *grid, const halo_f08_descriptor *const arrays[], const ghost_arguments *given,
                          const halo_f08_descriptor *stream_argument) {
    const int narrays = halo_f08_arrays_given(arrays);
    ghost_request request;
    void *stream;
    (void)read_request(grid, given, &request);
    if (narrays == 0) halo_f08_refuse("the array is absent or not allocated");
    (void)halo_f08_read_stream(stream_argument, &stream);

    const size_t each = request.nblocks > 1 ? (size_t)request.nblocks : 1;
    halo_view few[HALO_F08_MAX_ARRAYS], *views = few;
    if (narrays * each > HALO_F08_MAX_ARRAYS) views = halo_f08_allocate(narrays * each * sizeof *views);
    bool known = views && request.has_widths, valid = known && !halo_f08_fault();
    for (int i = 0; valid && i < narrays; i++)
        valid = halo_f08_array_views(arrays[i], &request.arrangement, (int)each, views + i * each);
    for (int i = 0; known && !valid && i < narrays; i++)
        known = name_combination(arrays[i], &request.arrangement, each, views + i * each);

    halo_status status = HALO_OK;
    if (grid) {
        halo_f08_share_fault();
        status = halo_grid_update(grid, narrays, known ? views : NULL, request.lo, request.hi, request.stencil, stream);
    }
    if (views != few) free(views);
    return status;
}

void halo_f08_grid_update(halo_grid *const *grid, HALO_F08_ARRAY_PARAMETERS, HALO_F08_GHOST_PARAMETERS,
                          const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_descriptor *const arrays[] = {HALO_F08_ARRAYS(array)};
    const ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_grid_update", update(*grid, arrays, &given, stream), stat, errmsg);
}

void halo_f08_grid_update_one(halo_grid *const *grid, const halo_f08_descriptor *array, HALO_F08_GHOST_PARAMETERS,
                              const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const halo_f08_descriptor *const arrays[HALO_F08_MAX_ARRAYS] = {array};
    const ghost_arguments given = {width, lo, hi, stencil, axes, memory};
    halo_f08_settle("halo_grid_update", update(*grid, arrays, &given, stream), stat, errmsg);
}
