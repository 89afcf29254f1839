/* How the three dimensions are cut into blocks, and the ranks arranged in a grid. */
#ifndef CANNON_LAYOUT_H
#define CANNON_LAYOUT_H

#include "cannon.h"

/*
 * One of M, N and K, whose blocks are dealt out to parts. A dense axis has one block for each part, as even as they
 * can be. A sparse one deals its blocks in turn, which also balances a banded matrix. Listed blocks take turns with
 * those of their own size, or else 13, 5, 13, 5 would give one of two parts every large block.
 */
typedef struct {
    int extent, parts;
    int block;                     /* the longest; 0 if dense */
    int count;                     /* of blocks */
    int *sizes, *firsts, *part_of; /* by block, or NULL without a list */
} cannon_axis;

/* M is cut for the rows of ranks, N for their columns, and K into one slice for each step. */
typedef struct {
    cannon_axis m, n, k;
} cannon_layout;

/* `problem->grid` is zeros, or multiplies to `ranks`. The problem's lists are not looked at. */
cannon_layout cannon_layout_of(const cannon_problem *problem, int ranks);

/* Whether a list is empty or fits the dimension that has this name and extent. */
bool cannon_sizes_are_valid(cannon_sizes list, const char *name, int extent);

/* Cuts an axis by a valid list, unless that is empty. */
bool cannon_axis_cut(cannon_axis *axis, cannon_sizes list);
void cannon_axis_free(cannon_axis *axis);

const cannon_axis *cannon_row_axis(const cannon *c, cannon_matrix matrix);
const cannon_axis *cannon_column_axis(const cannon *c, cannon_matrix matrix);

/* The number of the block that holds an index. */
int cannon_axis_number(const cannon_axis *axis, int index);

/* The first index of a block. */
int cannon_axis_first(const cannon_axis *axis, int number);

static inline int cannon_axis_part(const cannon_axis *axis, int number) {
    return axis->sizes ? axis->part_of[number] : number % axis->parts;
}

/* No block of a dense axis is longer than the first. */
static inline int cannon_axis_length(const cannon_axis *axis, int number) {
    if (axis->sizes) return axis->sizes[number];
    if (axis->block) return number < axis->count - 1 ? axis->block : axis->extent - number * axis->block;
    return axis->extent / axis->parts + (number < axis->extent % axis->parts);
}

/* How long a block is stored: without a list, the last block of a sparse axis is padded with zeros. */
static inline int cannon_axis_stored(const cannon_axis *axis, int number) {
    return axis->block && !axis->sizes ? axis->block : cannon_axis_length(axis, number);
}

#endif
