#include "step/stencil.h"

#include <math.h>
#include <stdlib.h>

/* The weights of the neighbours at distance 1 and 2. */
static const double NEAR = 0.1, FAR = 0.02;

/* A program is built for its machine. A slow stencil would make every exchange look cheap. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
__attribute__((target_clones("avx2", "default")))
#endif
static void
advance_rows(double *restrict next, const double *restrict u, int64_t length, int64_t rows, int64_t row, int64_t plane,
             int width) {
    for (; rows > 0; rows--, next += row, u += row) {
        if (width == 1)
            for (int64_t i = 0; i < length; i++)
                next[i] = (1 - 6 * NEAR) * u[i] +
                          NEAR * ((u[i - 1] + u[i + 1]) + (u[i - row] + u[i + row]) + (u[i - plane] + u[i + plane]));
        else
            for (int64_t i = 0; i < length; i++)
                next[i] = (1 - 6 * NEAR - 6 * FAR) * u[i] +
                          NEAR * ((u[i - 1] + u[i + 1]) + (u[i - row] + u[i + row]) + (u[i - plane] + u[i + plane])) +
                          FAR * ((u[i - 2] + u[i + 2]) + (u[i - 2 * row] + u[i + 2 * row]) +
                                 (u[i - 2 * plane] + u[i + 2 * plane]));
    }
}

void stencil_advance(const layout *block, const cell_box *box, int64_t layer, const char *old, char *next) {
    const int64_t row = block->extent[0], plane = row * block->extent[1];
    const int64_t at = box->first[0] + box->first[1] * row + layer * plane;
    advance_rows((double *)next + at, (const double *)old + at, box->count[0], box->count[1], row, plane,
                 block->shape.width[0]);
}

static double angle(const grid_shape *shape, int axis) {
    return 2 * M_PI / (double)shape->cells[axis];
}

static double damping(const grid_shape *shape) {
    double factor = 1;
    for (int axis = 0; axis < 3; axis++)
        factor += 2 * NEAR * (cos(angle(shape, axis)) - 1) +
                  (shape->width[0] > 1 ? 2 * FAR * (cos(2 * angle(shape, axis)) - 1) : 0);
    return factor;
}

/* The wave is a product of one of these for each axis. */
static double *sample(const layout *block, int axis, int field) {
    double *values = job_alloc(block->extent[axis], sizeof *values);
    for (int64_t i = 0; i < block->extent[axis]; i++)
        values[i] = cos(angle(&block->shape, axis) * (double)(block->first[axis] + i) + field + axis);
    return values;
}

static bool is_inside(const layout *block, int axis, int64_t index, int margin) {
    return index >= block->shape.width[0] + margin && index < block->shape.width[0] + block->count[axis] - margin;
}

/* Writes the wave if `steps` is 0, and otherwise counts the cells that differ from it. */
static int64_t visit(const grid_arrays *arrays, int field, int steps, int margin) {
    const layout *block = arrays->block;
    double *x = sample(block, 0, field), *y = sample(block, 1, field), *z = sample(block, 2, field);
    double *cell = (double *)arrays->field[field];
    const double height = pow(damping(&block->shape), steps);
    int64_t wrong = 0;
    for (int64_t k = 0; k < block->extent[2]; k++)
        for (int64_t j = 0; j < block->extent[1]; j++) {
            const bool row_inside = is_inside(block, 1, j, margin) && is_inside(block, 2, k, margin);
            for (int64_t i = 0; i < block->extent[0]; i++, cell++) {
                const bool inside = row_inside && is_inside(block, 0, i, margin);
                const double wave = 2 + height * x[i] * y[j] * z[k];
                if (steps == 0) *cell = inside ? wave : 5;
                wrong += inside && !(fabs(*cell - wave) < 1e-12);
            }
        }
    free(x), free(y), free(z);
    return wrong;
}

void stencil_fill(const grid_arrays *arrays) {
    for (int field = 0; field < arrays->block->shape.fields; field++) (void)visit(arrays, field, 0, 0);
}

int64_t stencil_count_wrong(const grid_arrays *arrays, int steps, int margin) {
    int64_t wrong = 0;
    for (int field = 0; field < arrays->block->shape.fields; field++) wrong += visit(arrays, field, steps, margin);
    return wrong;
}
