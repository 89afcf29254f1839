/* What commit asks about a plan that sweeps. */
#ifndef HALO_RUNTIME_COMMIT_SWEEP_H
#define HALO_RUNTIME_COMMIT_SWEEP_H

#include "runtime/commit/input.h"
#include "runtime/exchange/program.h"

/* Refuses a plan that cannot sweep. */
halo_status halo_sweep_check(const halo_commit_input *input);

/* In memory, judged by the first array that has cells. */
bool halo_sweep_is_on_slowest_axis(const halo_commit_input *input);

/* Sets `thick[m]` for each message m of a scheduled program that is packed or unpacked over many layers. */
halo_status halo_sweep_find_thick(const halo_commit_input *input, const halo_program *program, bool thick[]);

#endif
