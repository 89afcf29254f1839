/* Round trips of a box within a padded array, between each even rank and the next. */
#ifndef BENCH_PINGPONG_PROBLEM_H
#define BENCH_PINGPONG_PROBLEM_H

#include "mode.h"

typedef struct {
    halo_context *context;
    const char *options; /* that it was created with */
    const element_type *type;
    int partner;
    int64_t array_bytes, elements;
    strip box; /* where it lies in each array */
    char *out, *in;
    unsigned char stamp;
} pingpong_problem;

void *pingpong_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts);
void pingpong_close(void *problem);
workload pingpong_workload(pingpong_problem *problem);

static inline bool pingpong_is_contiguous(const pingpong_problem *p) {
    return p->box.count[0] * p->box.count[1] == 1;
}

#endif
