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
    bool is_one_sweep;   /* of `loop`, over the caller's slots */
    bool is_move;        /* and one sweep, which does not turn */
    bool only_moves;     /* in any number of sweeps */
    bool turns;          /* see host_turn.h */
    halo_sweep sweep;
    int nends, nrepeats;
    halo_origins origins; /* any other step works its addresses out from these, and gives them to the loop as slots */
    const halo_repeat *repeats;
    const halo_copy *copy; /* for a fill and for `whole`; else NULL */
} halo_step;

/* A copy takes one step, except that several sources are combined in one step each, which must run in order. */
int halo_step_count(const halo_copy *copy);

/* Whether two copies can be one step: short rows of the same shape. */
bool halo_step_can_pair(const halo_copy *a, const halo_copy *b);

/* Step number `pass` of a simplified copy, with `partner` if that is not NULL. It refers to `repeats`. */
halo_step halo_step_make(const halo_copy *copy, const halo_copy *partner, int pass, halo_repeat repeats[HALO_MAX_DIMS]);

/* The same, for a slice of a larger job, of which the caller knows whether it outgrows the cache. */
halo_step halo_step_make_slice(const halo_copy *copy, const halo_copy *partner, int pass, bool uncached,
                               halo_repeat repeats[HALO_MAX_DIMS]);

/* Whether `narrays` arrays, each as large as the memory that this copy reaches across, outgrow a core's cache. */
bool halo_copy_outgrows_cache(const halo_copy *copy, int narrays);

/* Whether what is written, in these many bytes, would leave the cache before it is read. */
bool halo_bytes_outgrow_cache(int64_t bytes);

/* Lets the step's stores bypass the caches, if it has a loop for that. */
void halo_step_bypass(halo_step *step);

/* The source's fastest axis, if the copy is a transposition; else -1. */
int halo_copy_turn_axis(const halo_copy *copy);

void halo_step_run_general(const halo_step *step, char *const base[]);

HALO_INLINE void halo_step_run(const halo_step *step, char *const base[]) {
    if (step->is_one_sweep)
        step->loop(&step->sweep, base);
    else
        halo_step_run_general(step, base);
}

/* The bytes that are contiguous at every end. */
int64_t halo_copy_row(const halo_copy *copy);

#endif
