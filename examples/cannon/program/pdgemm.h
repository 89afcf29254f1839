/* Times ScaLAPACK on dense matrices of a problem's shape and type, with the same ranks and the same BLAS. */
#ifndef CANNON_PDGEMM_H
#define CANNON_PDGEMM_H

#include "options.h"

/* The fastest run. */
typedef struct {
    double seconds;
    int block, grid[2];
} pdgemm_result;

/* Tries each block size on the problem's grid and on its transpose. Collective, and fails on every rank or on none. */
bool pdgemm_time(const cannon_problem *problem, const options *o, pdgemm_result *best);

#endif
