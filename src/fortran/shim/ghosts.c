#include "fortran/shim/ghosts.h"

#include "fortran/shim/error.h"

#include <string.h>

static bool read_widths(const halo_f08_ghost_arguments *given, halo_f08_ghosts *request) {
    const int ndim = request->ndim;
    const bool width = halo_f08_given(given->width), lo = halo_f08_given(given->lo);
    const bool hi = halo_f08_given(given->hi);
    if (width == lo || (width && hi)) return halo_f08_refuse("give either `width`, or `lo` and perhaps `hi`");
    if (!halo_f08_read_per_axis(width ? "width" : "lo", width ? given->width : given->lo, ndim, request->lo))
        return false;
    memcpy(request->hi, request->lo, sizeof request->hi);
    return !hi || halo_f08_read_per_axis("hi", given->hi, ndim, request->hi);
}

static bool has_no_widths(const halo_f08_ghost_arguments *given) {
    return !(halo_f08_given(given->width) || halo_f08_given(given->lo) || halo_f08_given(given->hi) ||
             given->stencil) ||
           halo_f08_refuse("give either `like`, or widths and a stencil, but not both");
}

bool halo_f08_ghosts_read(const halo_grid *grid, const halo_f08_ghost_arguments *given, bool has_pattern,
                          halo_f08_ghosts *request) {
    *request = (halo_f08_ghosts){.stencil = (halo_stencil)halo_f08_read_int(given->stencil, HALO_STENCIL_BOX)};
    if (!grid || halo_grid_shape(grid, &request->ndim, NULL, NULL) != HALO_OK ||
        halo_grid_block_count(grid, &request->nblocks) != HALO_OK)
        return halo_f08_refuse("the grid was not created, or was destroyed");
    request->has_widths = has_pattern ? has_no_widths(given) : read_widths(given, request);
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

bool halo_f08_grid_is_vacant(const halo_grid *grid, const halo_f08_ghosts *request) {
    bool vacant = true;
    for (int block = 0; block < request->nblocks; block++) vacant &= block_is_empty(grid, request->ndim, block);
    return vacant;
}

halo_f08_binding *halo_f08_ghosts_bind(const halo_f08_plan *plan, const halo_grid *grid,
                                       const halo_f08_descriptor *array, const halo_f08_ghosts *request) {
    const bool vacant = halo_f08_grid_is_vacant(grid, request);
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
