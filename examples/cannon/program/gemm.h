/* Times one dense call of the BLAS on every rank at once: the rate that a multiply on that device can hope for. */
#ifndef CANNON_GEMM_H
#define CANNON_GEMM_H

#include "cannon.h"

typedef struct {
    double seconds; /* of the slowest rank, in the fastest run */
    double flops;   /* of all ranks */
} gemm_result;

/*
 * The call makes a rank's share of C, in the problem's type and on its device. For a sparse problem no side is longer
 * than 2048. Keeps the time if it is the least so far. Collective, and fails on every rank or on none.
 */
bool gemm_run(const cannon_problem *problem, gemm_result *best);

#endif
