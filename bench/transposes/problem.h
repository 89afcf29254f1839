/*
 * A grid of x, y and z, with x fastest, goes from slabs of z to slabs of y. With the order kept, the result is
 * [z][y][x] again; with it changed, it is [y][x][z], so that z is fastest, as a transform along z wants it.
 */
#ifndef BENCH_TRANSPOSES_PROBLEM_H
#define BENCH_TRANSPOSES_PROBLEM_H

#include "mode.h"

enum { X, Y, Z, AXES };

typedef struct {
    int64_t first, count;
} slab;

typedef struct transpose_problem transpose_problem;

/* The two arrays of this rank. */
typedef struct {
    const transpose_problem *problem;
    char *from, *to;
    uint32_t stamp;
} transpose_arrays;

struct transpose_problem {
    halo_context *context;
    const element_type *type;
    bool turned; /* the order is changed */
    int64_t cells[AXES];
    slab y, z;                    /* this rank's */
    int64_t from[AXES], to[AXES]; /* strides, in bytes */
    int64_t bytes;                /* of each array, enough for any rank's slab */
    transpose_arrays arrays[2];   /* from malloc, and from halo once a contestant has asked for those */
};

void *transposes_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts);
void transposes_close(void *problem);

/* FFTW's split: equal slabs, and what is left for the last ranks. */
int64_t transposes_slab_size(const transpose_problem *p, int axis);
slab transposes_slab(const transpose_problem *p, int axis, int rank);

transpose_arrays *transposes_arrays(transpose_problem *p, bool from_halo);
workload transposes_workload(transpose_arrays *arrays);

/* The same for a plain copy of the first array to the second. */
workload transposes_copy_workload(transpose_arrays *arrays);

creator transposes_by_datatypes, transposes_by_hand, transposes_by_fftw;

#endif
