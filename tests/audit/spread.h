/* Arrays on grids of two axes, with a further axis of levels, in random layouts. */
#ifndef HALO_TESTS_AUDIT_SPREAD_H
#define HALO_TESTS_AUDIT_SPREAD_H

#include "updates/fixture.h"

enum { MOST_BLOCKS = 24 };

typedef struct {
    halo_datatype type;
    int points[2], width, levels;
    bool dense; /* in C's order */
} array_kind;

typedef struct {
    array_kind kind;
    int nblocks, patch[MOST_BLOCKS];
    int64_t first[MOST_BLOCKS][2];
    halo_view views[MOST_BLOCKS];
    buffer memory[MOST_BLOCKS];
} spread;

/* Each byte of it is 0x55. */
spread spread_create(const halo_grid *grid, array_kind kind, uint64_t seed);
void spread_destroy(const spread *array);

typedef struct {
    int block, patch;
    int64_t index[3]; /* global */
    bool is_ghost;
    halo_datatype type;
    void *data;
} element;

/* Visits every element, which it may change. */
void spread_visit(const spread *array, void (*visit)(void *user, const element *each), void *user);

size_t size_of(halo_datatype type);

/* Strips across axis 1 that are dealt out to all ranks but the last, unless that is the only one. */
halo_grid *make_strips(halo_context *ctx, const int64_t cells[2], const int periodic[2]);

void test_splits(halo_context *ctx);
void test_numbers(halo_context *ctx);
void test_stale(halo_context *ctx);
void test_mistakes(halo_context *ctx);

#endif
