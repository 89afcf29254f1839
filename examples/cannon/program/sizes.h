/* A flag's list of block sizes, which stands for as many repeats of itself as a dimension needs. */
#ifndef CANNON_SIZES_H
#define CANNON_SIZES_H

#include "cannon.h"

typedef struct {
    const char *flag;
    int count; /* 0 if there is no list */
    int *sizes;
    int largest;
    long long sum;
} sizes_pattern;

/* These two return only if the list is good. `text` may be NULL. The list lives as long as the program. */
sizes_pattern sizes_parse(const char *flag, const char *text);
void sizes_require_fit(const sizes_pattern *pattern, const char *dimension, int extent);

/* How many blocks a dimension has, with blocks of `side` if there is no list. */
double sizes_count(const sizes_pattern *pattern, int extent, int side);

/* The whole list, whose sizes the caller frees. Collective over MPI_COMM_WORLD, and fails on every rank or on none. */
bool sizes_repeat(const sizes_pattern *pattern, int extent, cannon_sizes *list);

#endif
