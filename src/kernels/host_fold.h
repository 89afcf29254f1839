/* Fewer steps for a small program, whose time goes into starting them. */
#ifndef HALO_KERNELS_HOST_FOLD_H
#define HALO_KERNELS_HOST_FOLD_H

#include "kernels/host_step.h"

/* Joins moves of the same shape, and returns the number of steps that are left. All other steps keep their order. */
size_t halo_steps_fold(halo_step steps[], size_t count);

#endif
