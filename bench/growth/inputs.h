/* Inputs that a program may have many of, and the work that halo does for them. Ranks form a ring. */
#ifndef BENCH_GROWTH_INPUTS_H
#define BENCH_GROWTH_INPUTS_H

#include "job.h"

/* One input at one size. */
typedef struct {
    halo_context *context;
    const char *options;
    int count;
    int64_t length;         /* of each array */
    double *array, *wanted; /* they start alike; an input writes into `wanted` what its work must do to `array` */
    void **held;            /* room for 2 * count handles, from `prepare` to `run` */
    halo_plan *plan;        /* destroyed after `run`, off the clock */
} trial;

/* What an element holds at first. */
static inline double trial_value(const trial *t, int rank, int64_t index) {
    return (double)(rank * t->length + index + 1);
}

/* Both functions are collective. */
typedef struct {
    const char *name;
    int elements;              /* of the array, for each item */
    void (*prepare)(trial *t); /* off the clock; may be NULL */
    void (*run)(trial *t);
} growth_input;

extern const growth_input growth_inputs[];
extern const int growth_input_count;

#endif
