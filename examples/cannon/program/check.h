/*
 * Freivalds' test: C x must equal alpha A (B x) + beta C0 x for a random x. Each rank reads only its own blocks, and
 * only vectors travel. The calls are collective over MPI_COMM_WORLD, and fail on every rank or on none.
 */
#ifndef CANNON_CHECK_H
#define CANNON_CHECK_H

#include "cannon.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct check check;

/* Of the row that comes nearest to failing, relative to the size of that row's terms. */
typedef struct {
    bool passed;
    int row;
    double residual, tolerance;
} check_result;

/* The memory that each rank needs. */
double check_bytes(const cannon_problem *problem);

/* Before the multiply. */
bool check_begin(const cannon *c, cannon_scalar alpha, cannon_scalar beta, check **begun);

/*
 * After it. Frees the check. `skipped` is this rank's `dropped` of the multiply's statistics, and `lost` the norms of
 * the blocks that it has since dropped from C, each of them less than the filter.
 */
check_result check_end(check *test, const cannon *c, double skipped, double lost);

#ifdef __cplusplus
}
#endif

#endif
