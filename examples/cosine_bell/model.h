/* Advection by finite volumes on this rank's blocks of the cube. */
#ifndef COSINE_BELL_MODEL_H
#define COSINE_BELL_MODEL_H

#include "sphere.h"

#include <halo/halo.h>

enum { WIDTH = 3 };

/* All arrays of a block have one shape, with WIDTH ghosts and axis 0 fastest, and point at its first own cell. */
typedef struct {
    int panel;
    int64_t first[2], count[2];
    int64_t row; /* elements from one row to the next */
    double *memory;
    double *height, *before, *area;
    double *mass;              /* the height times the area, or whatever else is summed over the sphere */
    double *flow[2], *flux[2]; /* through each cell's low side on an axis */
} block;

typedef struct {
    int64_t n;
    point axis;
    halo_grid *grid;
    halo_field *like_height;
    int nblocks, nviews; /* a rank with no block still has a view of each array, for its type */
    block blocks[PANELS];
    halo_view heights[PANELS], masses[PANELS];
} model;

/* Starts from the bell. All three are collective. */
void model_create(halo_context *context, int64_t n, double tilt, model *m);
void model_step(model *m, double dt);
void model_destroy(model *m);

/* The exact height of a block's cell, counted from its first. */
double model_exact(const model *m, const block *b, int64_t i, int64_t j, double time);

#endif
