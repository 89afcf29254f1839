/*
 * Turns two sparse panels into stacks of products, in which each block of C has all its products side by side.
 *
 * A band is a few block rows of A's panel. One with too much work is cut along K into several stacks. A stack pairs
 * each of its blocks of A, the factors, with a row of B's panel, and sorts these products by their column:
 *
 *     A: (0,0) (0,1) (1,1)       as listed   00*00  00*02  01*12  11*12
 *     B: (0,0) (0,2) (1,2)       sorted      C00: 00*00 | C02: 00*02  01*12 | C12: 11*12
 *
 * So the factors stay in cache for the whole stack, a column of B for the rows of the band, and a block of C, the
 * target, for its sum. The cuts depend on the panels alone, and so do the order of each sum and that of C's blocks.
 */
#ifndef CANNON_STACK_H
#define CANNON_STACK_H

#include "ring.h"

/* A full stack has about this much of one of the three. A band takes in rows until it fills `least` of a stack. */
typedef struct {
    double products, flops, factor_bytes;
    double least;
} cannon_stack_limits;

typedef struct {
    const cannon_entry *block;
    const cannon_entry *first, *end; /* the row of B that it meets */
    int row;
    int rows, depth; /* as stored */
    double area;     /* without padding */
    size_t packed;   /* where the host has its copy, in bytes */
} cannon_factor;

typedef struct {
    uint32_t key;   /* for sorting: the block column of B */
    uint32_t index; /* of the factor */
    int64_t offset; /* of the block of B */
} cannon_product;

typedef struct {
    int row, column;
    int count;             /* of its products */
    bool is_new;           /* then it has no values yet */
    int64_t first, offset; /* of its products, and of its values in C */
} cannon_target;

/* Memory that only grows, and is kept for the next stack. */
typedef struct {
    void *data;
    size_t bytes;
} cannon_space;

typedef struct {
    cannon_factor *factors;
    cannon_product *products, *spare;
    cannon_target *targets;
    int64_t factor_count, product_count, target_count;
    bool continues;     /* the band of the stack before it, so the two may have the same targets */
    cannon_stats stats; /* of its products */
    cannon_space space, packed;
} cannon_stack;

/* Where the cutting of two panels stands. */
typedef struct {
    const cannon_panel *a;
    cannon_space rows; /* of B's panel */
    int64_t row_count;
    int range_bits;  /* a range of those rows has 2 to this power numbers */
    int64_t taken;   /* blocks of A, up to the end of this band */
    int64_t count;   /* of `factors` */
    int least, most; /* of their block columns */
    int pieces, pieces_cut;
    cannon_space factors;
} cannon_band;

/* Makes room, aligned to a cache line. What was there may be lost. */
bool cannon_space_reserve(cannon_space *space, size_t bytes);

/* A stable sort by key. The two arrays may trade places. */
void cannon_sort(cannon_product **products, cannon_product **spare, int64_t count);

bool cannon_band_begin(cannon_band *band, const cannon_panel *a, const cannon_panel *b);
bool cannon_band_has_more(const cannon_band *band);

/* A stack is made in three steps. Only the second may run on several stacks at once. */

/* Takes the next factors from the band, and all the memory that their products need. */
bool cannon_stack_cut(cannon *c, cannon_stack *stack);

/* Lists the products that pass the filter, and their targets, and finds those that C has already. */
void cannon_stack_list(const cannon *c, cannon_stack *stack);

/* Adds the other targets to C, and the stack's statistics to the multiply's. */
bool cannon_stack_place(cannon *c, cannon_stack *stack);

#endif
