/* The arguments that say which ghosts an array on a grid has. */
#ifndef HALO_FORTRAN_SHIM_GHOSTS_H
#define HALO_FORTRAN_SHIM_GHOSTS_H

#include "fortran/shim/binding.h"

/* As they arrive. */
typedef struct {
    const halo_f08_descriptor *width, *lo, *hi;
    const halo_f08_int *stencil;
    const halo_f08_descriptor *axes;
    const halo_f08_int *memory;
} halo_f08_ghost_arguments;

typedef struct {
    int ndim, nblocks;
    bool has_widths; /* or needs none */
    int lo[HALO_MAX_DIMS], hi[HALO_MAX_DIMS];
    halo_stencil stencil;
    halo_f08_arrangement arrangement;
} halo_f08_ghosts;

/* With `has_pattern` it takes no widths and no stencil. */
bool halo_f08_ghosts_read(const halo_grid *grid, const halo_f08_ghost_arguments *given, bool has_pattern,
                          halo_f08_ghosts *request);

/* Whether this rank has no cells. */
bool halo_f08_grid_is_vacant(const halo_grid *grid, const halo_f08_ghosts *request);

/* The binding of an array on a grid. A rank with no cells binds nothing, whatever it passes. */
halo_f08_binding *halo_f08_ghosts_bind(const halo_f08_plan *plan, const halo_grid *grid,
                                       const halo_f08_descriptor *array, const halo_f08_ghosts *request);

#endif
