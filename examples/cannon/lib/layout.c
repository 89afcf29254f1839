#include "layout.h"

#include <math.h>

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int least_common_multiple(int a, int b) {
    int multiple = a;
    while (multiple % b != 0) multiple += a;
    return multiple;
}

/* Each element of A visits the other ranks of its row, and each of B those of its column. */
static int rows_that_move_least(const cannon_problem *problem, int ranks) {
    int best = 1;
    double least = INFINITY;
    for (int rows = 1; rows <= ranks; rows++) {
        const int columns = ranks / rows;
        const double moved = (double)problem->m * (columns - 1) + (double)problem->n * (rows - 1);
        if (rows * columns != ranks || moved >= least) continue;
        best = rows;
        least = moved;
    }
    return best;
}

static cannon_axis axis_of(int extent, int parts, int block) {
    return (cannon_axis){extent, parts, smaller(block, extent > 0 ? extent : 1)};
}

cannon_layout cannon_layout_of(const cannon_problem *problem, int ranks) {
    const int rows = problem->grid[0] ? problem->grid[0] : rows_that_move_least(problem, ranks);
    const int columns = ranks / rows;
    return (cannon_layout){axis_of(problem->m, rows, problem->block), axis_of(problem->n, columns, problem->block),
                           axis_of(problem->k, least_common_multiple(rows, columns), problem->block)};
}

int cannon_axis_number(const cannon_axis *axis, int index) {
    if (axis->block) return index / axis->block;
    const int length = axis->extent / axis->parts;
    const int longer = axis->extent % axis->parts;
    return index < longer * (length + 1L) ? index / (length + 1) : (index - longer) / length;
}

int cannon_axis_first(const cannon_axis *axis, int number) {
    if (axis->block) return number * axis->block;
    return number * (axis->extent / axis->parts) + smaller(number, axis->extent % axis->parts);
}

int cannon_axis_length(const cannon_axis *axis, int number) {
    if (axis->block) return smaller(axis->block, axis->extent - number * axis->block);
    return axis->extent / axis->parts + (number < axis->extent % axis->parts);
}

int cannon_axis_stored(const cannon_axis *axis, int number) {
    return axis->block ? axis->block : cannon_axis_length(axis, number);
}

/* A share, and at most the buffers of its ring: one panel more than the share has. */
static double with_buffers(double share, int ring_size, int steps) {
    return ring_size == 1 ? share : share * (2 + (double)ring_size / steps);
}

double cannon_estimate_bytes(const cannon_problem *problem, int ranks, const double occupancy[3]) {
    const cannon_layout layout = cannon_layout_of(problem, ranks);
    const double size = (double)halo_datatype_size(problem->type) / ranks;
    const double a = size * problem->m * problem->k * occupancy[CANNON_A];
    const double b = size * problem->k * problem->n * occupancy[CANNON_B];
    const double c = size * problem->m * problem->n * occupancy[CANNON_C];
    if (problem->on_gpu) return a + b + c;
    return with_buffers(a, layout.n.parts, layout.k.parts) + with_buffers(b, layout.m.parts, layout.k.parts) + c;
}
