/* All that commit reads. */
#ifndef HALO_RUNTIME_COMMIT_INPUT_H
#define HALO_RUNTIME_COMMIT_INPUT_H

#include "plan/spec/spec.h"
#include "runtime/context.h"

typedef struct {
    halo_context *ctx;
    const halo_options *options; /* these and the meter must outlive what is committed */
    halo_meter *meter;
    halo_spec *spec;
    const int64_t *counts; /* for each field that is a variable face: the elements to send */
    halo_device *device;   /* that holds the device arrays, or NULL */
    bool portable;         /* the arrays may later have another layout, or lie in other memory */
    const char *tuned;     /* the options that tuning chose, for the description; or NULL */
    halo_lane *lane;       /* whose channels and buffers it shares, or NULL */
    const int *sweep_axis; /* NULL if the plan does not sweep */
} halo_commit_input;

#endif
