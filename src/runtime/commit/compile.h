/* From a planner to a program, in two steps that are each rank's own. The channels are opened between them. */
#ifndef HALO_RUNTIME_COMMIT_COMPILE_H
#define HALO_RUNTIME_COMMIT_COMPILE_H

#include "runtime/commit/single_copy.h"

/* Makes a program that has only its schedule and its users, and refuses overlaps. Destroy it also after a failure. */
halo_status halo_program_schedule(const halo_commit_input *input, const halo_planner *planner, halo_program **made);

/* Gives it its driver, routes, buffers and tasks. */
halo_status halo_program_compile(const halo_commit_input *input, const halo_single_copies *single,
                                 halo_connections *connections, halo_program *program);

#endif
