/* Blocks of one size, side by side in host memory: a rank's C, or one of its panels of A or B. */
#ifndef CANNON_STORE_H
#define CANNON_STORE_H

#include "cannon.h"

/* One block. This travels with a sparse panel, as CANNON_ENTRY_WORDS 64-bit words. */
typedef struct {
    int32_t row, column; /* block numbers, in the whole matrix */
    int64_t slot;        /* its place among the values */
    double norm;
} cannon_entry;

enum { CANNON_ENTRY_WORDS = sizeof(cannon_entry) / sizeof(int64_t) };

/* Only a store on the heap can grow. */
typedef enum { CANNON_ON_HEAP, CANNON_SHARED, CANNON_PINNED } cannon_place;

typedef struct {
    int rows, columns; /* of each block, which is column-major */
    size_t block_bytes;
    char *values;
    cannon_place place;
    int64_t count, room;   /* blocks that exist, and that `values` has room for */
    cannon_entry *entries; /* by slot */
    int64_t *table;        /* a hash table of slot + 1, at most half full */
    int64_t table_size;
    double *bytes_left; /* for new blocks, shared by the rank's stores */
} cannon_store;

/* The slot of a block, or -1. */
int64_t cannon_store_find(const cannon_store *store, int row, int column);

/* The slot of a block, which is added as zeros if it is new; -1 on failure. */
int64_t cannon_store_touch(cannon_store *store, int row, int column);

/* Moves the values from the heap to `bytes` of memory that halo or a GPU reaches faster. */
bool cannon_store_move(cannon_store *store, halo_context *ctx, cannon_place place, size_t bytes);

/* Forgets every block, and keeps the memory. */
void cannon_store_clear(cannon_store *store);

void cannon_store_free(cannon_store *store, halo_context *ctx);

#endif
