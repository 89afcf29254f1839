/* How the three dimensions are cut into blocks, and the ranks arranged in a grid. */
#ifndef CANNON_LAYOUT_H
#define CANNON_LAYOUT_H

#include "cannon.h"

/*
 * One of M, N and K. Block number b belongs to part b % parts. A dense axis has one block for each part, as even as
 * they can be. A sparse one deals its blocks out in turn, which also balances a banded matrix.
 */
typedef struct {
    int extent, parts;
    int block; /* 0 if dense */
} cannon_axis;

/* M is cut for the rows of ranks, N for their columns, and K into one slice for each step. */
typedef struct {
    cannon_axis m, n, k;
} cannon_layout;

/* `problem->grid` is zeros, or multiplies to `ranks`. */
cannon_layout cannon_layout_of(const cannon_problem *problem, int ranks);

/* The number of the block that holds an index. */
int cannon_axis_number(const cannon_axis *axis, int index);

/* The first index of a block, and how many it has. No block is longer than the first. */
int cannon_axis_first(const cannon_axis *axis, int number);
int cannon_axis_length(const cannon_axis *axis, int number);

/* How long a block is stored: the last block of a sparse axis is padded with zeros. */
int cannon_axis_stored(const cannon_axis *axis, int number);

#endif
