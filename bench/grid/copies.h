/* The copies of a hand-written exchange, for one field, and the host loops that run them. */
#ifndef BENCH_GRID_COPIES_H
#define BENCH_GRID_COPIES_H

#include "grid/layout.h"

typedef struct {
    strip from, to; /* of the same counts and row */
    /* A second copy of the same shape, which shares cache lines with the first, lies this far from it. */
    bool is_paired;
    int64_t pair_from, pair_to;
    bool prefetches;
} copy;

typedef struct {
    copy *at;
    int64_t count;
    int64_t bytes;
} copies;

typedef enum { COPY_PACK, COPY_UNPACK, COPY_LOCAL } copy_kind;

/* The copies of pieces `first` to `end` - 1. In a buffer they lie side by side. Free `at`. */
copies copies_create(const layout *block, const pieces *list, int first, int end, copy_kind kind);
/*
 * Joins rows that touch. With `tune` it also pairs the faces at the two ends of axis 0, and prefetches short rows of
 * arrays that outgrow the cache; in smaller ones that costs time.
 */
void copies_optimise(copies *list, const layout *block, copy_kind kind, bool tune);
void copies_run(const copies *list, char *to, const char *from);

#endif
