/* Cuts a program's copies by layer, for a sweep. */
#ifndef HALO_RUNTIME_COMMIT_BANDS_H
#define HALO_RUNTIME_COMMIT_BANDS_H

#include "runtime/exchange/program.h"

/* The program has its tasks, and gains its `sweep`. */
halo_status halo_program_make_bands(halo_program *program, const halo_spec *spec, int axis);

#endif
