/* The sign function the direct way, from LAPACK's eigenvalues and eigenvectors, on rank 0. */
#ifndef CANNON_EIGEN_H
#define CANNON_EIGEN_H

#include "banded.h"

typedef struct {
    int positive, negative; /* eigenvalues */
    double magnitudes;      /* their sum, which is the trace of H sign(H) */
    double error;           /* of the worst element of C, against V sign(L) V' */
} eigen_result;

extern const bool eigen_is_built;

/* Collective over MPI_COMM_WORLD, and fails on every rank or on none. Every rank gets the result. */
bool eigen_compare(const banded_matrix *h, const cannon *c, eigen_result *result);

#endif
