/* The last step of commit: the ranks agree on the result, and compile the GPU kernels that they lack. */
#ifndef HALO_RUNTIME_COMMIT_KERNELS_H
#define HALO_RUNTIME_COMMIT_KERNELS_H

#include "comm/group.h"
#include "runtime/exchange/program.h"

/*
 * Collective, and an agreement on `own`. Of the ranks that lack one kernel, one compiles it for all. If no rank lacks
 * any, this is a single reduction. `program` is not read if `own` is a failure.
 */
halo_status halo_kernels_load_together(halo_group *group, halo_status own, const halo_program *program);

/* Compiles and loads what a program lacks, on this rank alone. */
halo_status halo_kernels_load(const halo_program *program);

#endif
