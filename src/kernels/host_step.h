/* A step is a copy, or a pair of them, fitted to a tuned loop. */
#ifndef HALO_KERNELS_HOST_STEP_H
#define HALO_KERNELS_HOST_STEP_H

#include "kernels/host_loop.h"

enum { HALO_SLOT_VALUE = -1 }; /* the source of a fill: the step's own `value` */

/* An axis beyond the two that a loop sweeps. */
typedef struct {
    int64_t count;
    int64_t stride[HALO_LOOP_ENDS];
} halo_repeat;

typedef struct {
    halo_loop *loop;     /* if it is NULL, */
    halo_copy_fn *whole; /* this runs `copy` */
    int nends, nrepeats;
    int slot[HALO_LOOP_ENDS];
    int64_t offset[HALO_LOOP_ENDS];
    halo_sweep sweep;
    const halo_repeat *repeats;
    const halo_copy *copy; /* for a fill and for `whole`; else NULL */
} halo_step;

/* A copy takes one step, except that several sources are combined in one step each, which must run in order. */
int halo_step_count(const halo_copy *copy);

/* Whether two copies can be one step: short rows of the same shape. */
bool halo_step_can_pair(const halo_copy *a, const halo_copy *b);

/* Step number `pass` of a simplified copy, with `partner` if that is not NULL. It refers to `repeats`. */
halo_step halo_step_make(const halo_copy *copy, const halo_copy *partner, int pass, halo_repeat repeats[HALO_MAX_DIMS]);

void halo_step_run(const halo_step *step, char *const base[]);

/* The bytes that are contiguous at every end. */
int64_t halo_copy_row(const halo_copy *copy);

#endif
