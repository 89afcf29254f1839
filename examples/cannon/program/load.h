/*
 * Brings a Matrix Market file, plain or gzipped, to the ranks. Rank 0 reads it once, so it may be a pipe, and hands it
 * on in small pieces. The calls are collective over MPI_COMM_WORLD, and fail on every rank or on none.
 */
#ifndef CANNON_LOAD_H
#define CANNON_LOAD_H

#include "cannon.h"
#include "gzip.h"
#include "market.h"

typedef struct {
    const char *path;
    market_header header; /* on every rank */
    gzip_input input;     /* on rank 0 */
    market_reader reader; /* likewise */
} load_source;

bool load_open(load_source *source, const char *path);

/* Finds the fault of a file that is too short for its header, before any memory is taken for its matrix. */
bool load_is_long_enough(load_source *source);

/* Adds the entries to the matrix, which has the file's shape, and closes the file. */
bool load_matrix(load_source *source, cannon *c, cannon_matrix matrix);

#endif
