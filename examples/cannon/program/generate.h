/* Seeded matrices. An element depends on the recipe and its place alone, so any number of ranks makes the same ones. */
#ifndef CANNON_GENERATE_H
#define CANNON_GENERATE_H

#include "cannon.h"

typedef enum {
    GENERATE_UNIFORM,  /* from -1 to 1 */
    GENERATE_INTEGERS, /* from -4 to 4, so that products are exact */
    GENERATE_GRADED    /* uniform, with each sparse block scaled by 1e-6 to 1, so that a filter has work to do */
} generate_values;

typedef struct {
    int64_t seed;
    generate_values values;
    double occupancy; /* of a sparse matrix */
} generate_recipe;

/* A number in [0, 1) that is fixed by its arguments. */
double generate_random(uint64_t stream, int64_t row, int64_t column);

/* Fills this rank's share. */
bool generate_matrix(cannon *c, cannon_matrix matrix, const generate_recipe *recipe);

#endif
