/* Times ScaLAPACK on dense matrices of a problem's shape and type, with the same ranks and the same BLAS. */
#ifndef CANNON_PDGEMM_H
#define CANNON_PDGEMM_H

#include "options.h"

/* The fastest run. */
typedef struct {
    double seconds;
    int block, grid[2];
} pdgemm_result;

/* Both are collective, and fail on every rank or on none. */

/* Finds the best block size, on the problem's grid or its transpose. `seconds` is left infinite. */
bool pdgemm_choose(const cannon_problem *problem, const options *o, pdgemm_result *best);

/* Runs that choice once more, and keeps the time if it is the least so far. */
bool pdgemm_run(const cannon_problem *problem, const options *o, pdgemm_result *best);

#endif
