/* The time loop on the CPU, with the exchange inside the stencil's sweep. */
#ifndef HEAT_SWEEP_H
#define HEAT_SWEEP_H

#include <halo/halo.h>

/* Leaves the result in `u`. The two views may trade places. */
void sweep_run(halo_context *ctx, const halo_grid *grid, halo_view *u, halo_view *next, int steps);

#endif
