#include "layout.h"

#include "failure.h"

#include <math.h>
#include <stdlib.h>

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
    const int side = smaller(block, extent > 0 ? extent : 1);
    const int count = side ? extent / side + (extent % side > 0) : parts;
    return (cannon_axis){.extent = extent, .parts = parts, .block = side, .count = count};
}

cannon_layout cannon_layout_of(const cannon_problem *problem, int ranks) {
    const int rows = problem->grid[0] ? problem->grid[0] : rows_that_move_least(problem, ranks);
    const int columns = ranks / rows;
    return (cannon_layout){axis_of(problem->m, rows, problem->block), axis_of(problem->n, columns, problem->block),
                           axis_of(problem->k, least_common_multiple(rows, columns), problem->block)};
}

bool cannon_sizes_are_valid(cannon_sizes list, const char *name, int extent) {
    if (list.count < 0 || (list.count > 0 && !list.sizes))
        return cannon_fail("the list of blocks along %s has a count of %d%s", name, list.count,
                           list.sizes ? "" : ", and no sizes");
    long long sum = 0;
    for (int i = 0; i < list.count; i++) {
        if (list.sizes[i] < 1)
            return cannon_fail("block %d along %s has a size of %d, but needs at least 1", i, name, list.sizes[i]);
        sum += list.sizes[i];
    }
    return list.count == 0 || sum == extent ||
           cannon_fail("the sizes of the blocks along %s add up to %lld, but %s is %d", name, sum, name, extent);
}

bool cannon_axis_cut(cannon_axis *axis, cannon_sizes list) {
    if (list.count == 0) return true;
    axis->sizes = malloc(3 * sizeof(int) * list.count);
    if (!axis->sizes) return cannon_fail("no memory for a list of %d block sizes", list.count);
    axis->firsts = axis->sizes + list.count;
    axis->part_of = axis->firsts + list.count;
    axis->count = list.count;
    axis->block = 1;
    enum { KINDS = 1021 }; /* sizes that differ by this much share their turns, which does little harm */
    int next[KINDS] = {0}; /* 1 + the part that had the last block of a size, or 0 */
    for (int i = 0, first = 0; i < list.count; first += list.sizes[i++]) {
        int *turn = &next[list.sizes[i] % KINDS];
        axis->sizes[i] = list.sizes[i];
        axis->firsts[i] = first;
        axis->part_of[i] = (*turn ? *turn : i) % axis->parts;
        *turn = axis->part_of[i] + 1;
        if (list.sizes[i] > axis->block) axis->block = list.sizes[i];
    }
    return true;
}

void cannon_axis_free(cannon_axis *axis) {
    free(axis->sizes);
}

static int number_in_list(const cannon_axis *axis, int index) {
    int low = 0;
    for (int high = axis->count; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        *(axis->firsts[middle] <= index ? &low : &high) = middle;
    }
    return low;
}

int cannon_axis_number(const cannon_axis *axis, int index) {
    if (axis->sizes) return number_in_list(axis, index);
    if (axis->block) return index / axis->block;
    const int length = axis->extent / axis->parts;
    const int longer = axis->extent % axis->parts;
    return index < longer * (length + 1L) ? index / (length + 1) : (index - longer) / length;
}

int cannon_axis_first(const cannon_axis *axis, int number) {
    if (axis->sizes) return axis->firsts[number];
    if (axis->block) return number * axis->block;
    return number * (axis->extent / axis->parts) + smaller(number, axis->extent % axis->parts);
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
