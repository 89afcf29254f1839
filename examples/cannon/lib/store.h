/* Blocks, side by side in host memory: a rank's C, or one of its panels of A or B. */
#ifndef CANNON_STORE_H
#define CANNON_STORE_H

#include "layout.h"

/* One block. This travels with a sparse panel, as CANNON_ENTRY_WORDS 64-bit words. */
typedef struct {
    int32_t row, column; /* block numbers, in the whole matrix */
    int64_t offset;      /* of its first element, among the values */
    double norm;
} cannon_entry;

enum { CANNON_ENTRY_WORDS = sizeof(cannon_entry) / sizeof(int64_t) };

/* Only a store in the first two can grow. It starts on the heap, and is mapped once it is large. */
typedef enum { CANNON_ON_HEAP, CANNON_MAPPED, CANNON_SHARED, CANNON_PINNED } cannon_place;

typedef struct {
    const cannon_axis *rows, *columns;
    size_t element_bytes;
    char *values; /* the blocks in the order of their slots, each column-major */
    cannon_place place;
    int64_t elements, room; /* that the blocks have, and that `values` has room for */
    int64_t count;
    cannon_entry *entries; /* by slot */
    uint64_t *table;       /* a hash table of the slots, at most half full */
    int64_t table_size;
    double *bytes_left; /* for new blocks, shared by the rank's stores */
} cannon_store;

static inline int64_t cannon_store_elements(const cannon_store *store, int row, int column) {
    return (int64_t)cannon_axis_stored(store->rows, row) * cannon_axis_stored(store->columns, column);
}

/* Of all the blocks. */
static inline size_t cannon_store_bytes(const cannon_store *store) {
    return store->elements * store->element_bytes;
}

/* The slot of a block, and its offset; or -1. Many threads may look at once. */
int64_t cannon_store_slot(const cannon_store *store, int row, int column);
int64_t cannon_store_find(const cannon_store *store, int row, int column);

/* Tells the cache that this block will soon be looked for. */
void cannon_store_expect(const cannon_store *store, int row, int column);

/* The offset of a block, which is added if it is new, and then has no values yet; -1 on failure. */
int64_t cannon_store_claim(cannon_store *store, int row, int column, bool *is_new);

/* The same, but a new block is zeros. */
int64_t cannon_store_touch(cannon_store *store, int row, int column);

/* Sets the norms in `entries`, which are the store's own in any order. */
void cannon_store_measure(const cannon_store *store, halo_datatype type, int threads, cannon_entry entries[]);

/* Removes the blocks whose entries have a norm below `least`, from a store that can grow. */
cannon_loss cannon_store_drop(cannon_store *store, double least);

/* Moves the values to `bytes` of memory that halo or a GPU reaches faster. */
bool cannon_store_move(cannon_store *store, halo_context *ctx, cannon_place place, size_t bytes);

/* Forgets every block, and keeps the memory. */
void cannon_store_clear(cannon_store *store);

void cannon_store_free(cannon_store *store, halo_context *ctx);

#endif
