/* A seeded, symmetric, banded matrix with a gap around 0 among its eigenvalues, like an insulator's Hamiltonian. */
#ifndef CANNON_BANDED_H
#define CANNON_BANDED_H

#include "cannon.h"

typedef struct {
    int size;
    int band; /* the elements to either side of the diagonal */
    int64_t seed;
} banded_matrix;

double banded_element(const banded_matrix *h, int row, int column);

/* Sets this rank's share of C to the matrix over Gershgorin's bound, so that its eigenvalues lie within ±1. */
bool banded_fill(const banded_matrix *h, cannon *c);

#endif
