/* The problem that the example solves: three hot spots spread, for which the exact solution is known. */
#ifndef HEAT_PROBLEM_H
#define HEAT_PROBLEM_H

#include <halo/types.h>

/* This rank's block of the cube. Its array is on the host, with one ghost layer. */
typedef struct {
    halo_context *ctx;
    int64_t cells, first[3], count[3];
} problem;

void problem_start(const problem *block, double *u);
void problem_progress(int step, int steps);

/* Prints the error and a checksum that does not depend on the split, and writes the picture. Collective. */
void problem_report(const problem *block, const double *u, int steps, const char *picture);

#endif
