/* Poisson's equation on a periodic grid of unit cells, with the seven-point Laplacian, solved by Fourier transforms. */
#ifndef POISSON_H
#define POISSON_H

#include "cli.h"

#include <complex.h>
#include <math.h>

enum { X, Y, Z, AXES };

/* This rank's pencil along x, which is the fastest axis of its arrays. */
typedef struct {
    halo_context *ctx;
    halo_grid *grid;
    int ranks[2];
    int64_t cells[AXES], first[AXES], count[AXES];
    halo_view f, u; /* the right side, and the solution. Both have one layer of ghosts */
} problem;

/* A way to solve it. Each call is collective, and only `solve` is timed. */
typedef struct {
    const char *name;
    void *(*create)(const problem *p); /* may overwrite `f` and `u` */
    void (*load)(void *solver);        /* takes `f`; may be NULL */
    void (*solve)(void *solver);
    void (*store)(void *solver); /* gives `u` its cells; may be NULL */
    void (*destroy)(void *solver);
} method;

extern const method on_pencils, on_slabs;

static inline double *cell_of(const halo_view *array, int64_t x, int64_t y, int64_t z) {
    return (double *)((char *)array->data + (x + 1) * array->stride[X] + (y + 1) * array->stride[Y] +
                      (z + 1) * array->stride[Z]);
}

/* What the second difference along an axis of `n` cells multiplies wave `k` by. */
static inline double eigenvalue(int64_t k, int64_t n) {
    return -4 * pow(sin(M_PI * (double)k / (double)n), 2);
}

/* Divides a row of waves by their eigenvalues, and by the factor that two transforms leave. The mean becomes 0. */
static inline void divide_row(double complex row[], int64_t count, const double along[], double across, double cells) {
    for (int64_t k = 0; k < count; k++) {
        const double factor = (along[k] + across) * cells;
        row[k] *= factor == 0 ? 0 : 1 / factor;
    }
}

/* From halo, so that the ranks of a node read one another's arrays directly. */
static inline void *allocate(const problem *p, int64_t count, size_t size) {
    void *data;
    cli_check(halo_memory_alloc(p->ctx, (size_t)(count > 0 ? count : 1) * size, HALO_MEMORY_HOST, &data));
    return data;
}

static inline double *list_eigenvalues(const problem *p, int axis) {
    double *values = allocate(p, p->cells[axis], sizeof *values);
    for (int64_t k = 0; k < p->cells[axis]; k++) values[k] = eigenvalue(k, p->cells[axis]);
    return values;
}

#endif
