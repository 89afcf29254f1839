/* The step that every contestant makes: diffusion by a star, on doubles in three dimensions. */
#ifndef BENCH_STEP_STENCIL_H
#define BENCH_STEP_STENCIL_H

#include "grid/arrays.h"

enum { STENCIL_WIDEST = 2 };

/* Indices into an array, ghosts included. */
typedef struct {
    int64_t first[3], count[3];
} cell_box;

/* One layer on axis 2 of a box, for one field. */
void stencil_advance(const layout *block, const cell_box *box, int64_t layer, const char *old, char *next);

/* Gives the cells a wave, which each step only damps, and the ghosts a wrong value. */
void stencil_fill(const grid_arrays *arrays);

/* The cells that differ from the wave after `steps`, among those at least `margin` from the block's sides. */
int64_t stencil_count_wrong(const grid_arrays *arrays, int steps, int margin);

#endif
