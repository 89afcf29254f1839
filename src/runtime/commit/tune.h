/* The option tune=on: commits the plan in several ways, times each on stand-in memory, and names the fastest. */
#ifndef HALO_RUNTIME_COMMIT_TUNE_H
#define HALO_RUNTIME_COMMIT_TUNE_H

#include "runtime/commit/input.h"

enum { HALO_TUNED_BYTES = 64 };

/* Collective. `own` is this rank's status so far. `tuned` gets the choice in words. */
halo_status halo_tune(const halo_commit_input *input, halo_status own, halo_options *best,
                      char tuned[HALO_TUNED_BYTES]);

#endif
