#include "problem.h"

#include "cli.h"
#include "heat.h"
#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each spot starts as a point of heat would look after the time `age`. The last one lies across the cube's edge. */
static const struct {
    double centre[3], age;
} spots[] = {{{0.5, 0.35, 0.35}, 0.002}, {{0.5, 0.62, 0.55}, 0.001}, {{0.5, 0.8, 0.97}, 0.0015}};

/* A Gaussian and its periodic images, out to where they vanish in double precision. */
static double spread(double distance, double age, double time) {
    const int images = 1 + (int)(12 * sqrt(age + time));
    double sum = 0;
    for (int m = -images; m <= images; m++) sum += exp(-(distance + m) * (distance + m) / (4 * (age + time)));
    return sum * sqrt(age / (age + time));
}

static double exact(const problem *block, const int64_t cell[3], double time) {
    double sum = 0;
    for (size_t s = 0; s < sizeof spots / sizeof spots[0]; s++) {
        double product = 1;
        for (int axis = 0; axis < 3; axis++)
            product *= spread((double)cell[axis] / (double)block->cells - spots[s].centre[axis], spots[s].age, time);
        sum += product;
    }
    return sum;
}

static int64_t size_of(const problem *block) {
    return block->count[0] * block->count[1] * block->count[2];
}

/* Where the block's cell number `n` lies in the cube, and in the array. */
static int64_t locate(const problem *block, int64_t n, int64_t cell[3]) {
    int64_t at = 0, stride = 1;
    for (int axis = 2; axis >= 0; axis--) {
        cell[axis] = block->first[axis] + n % block->count[axis];
        at += (1 + n % block->count[axis]) * stride;
        stride *= block->count[axis] + 2;
        n /= block->count[axis];
    }
    return at;
}

void problem_start(const problem *block, double *u) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (cli_is_root()) printf("%" PRId64 "^3 cells on %d rank%s\n", block->cells, ranks, ranks == 1 ? "" : "s");
    for (int64_t n = 0, cell[3]; n < size_of(block); n++) {
        const int64_t at = locate(block, n, cell);
        u[at] = exact(block, cell, 0);
    }
}

void problem_progress(int step, int steps) {
    if (step * INT64_C(5) / steps == (step - 1) * INT64_C(5) / steps || !cli_is_root()) return;
    printf("step %d of %d\n", step, steps);
    fflush(stdout);
}

static uint64_t hash(const int64_t cell[3], double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    for (int axis = 0; axis < 3; axis++) bits = (bits ^ (bits >> 31) ^ (uint64_t)cell[axis]) * 0x9e3779b97f4a7c15U;
    return bits;
}

static void reduce(void *values, int64_t count, MPI_Datatype type, MPI_Op op) {
    MPI_Reduce(cli_is_root() ? MPI_IN_PLACE : values, values, (int)count, type, op, 0, MPI_COMM_WORLD);
}

/* The middle slice is a grid of its own, in which only the ranks that it cuts have a block. */
static void draw(const problem *block, const double *u, const char *picture) {
    const int64_t side = block->cells, cells[] = {side, side}, layer = side / 2 - block->first[0];
    const int64_t extent[] = {block->count[1] + 2, block->count[2] + 2};
    const bool is_cut = layer >= 0 && layer < block->count[0];
    double *slice = cli_is_root() ? malloc((size_t)(side * side) * sizeof *slice) : NULL;
    if (cli_is_root() && !slice) cli_abort("no memory for the picture");
    const double *own = is_cut ? u + (layer + 1) * extent[0] * extent[1] : NULL;
    const halo_view part = halo_view_dense((void *)own, HALO_TYPE_F64, 2, extent, HALO_ORDER_C);
    const halo_view whole = halo_view_dense(slice, HALO_TYPE_F64, 2, cells, HALO_ORDER_C);
    halo_grid *grid;
    cli_check(halo_grid_create_blocks(block->ctx, 2, cells, (int[]){0, 0}, is_cut, block->first + 1, block->count + 1,
                                      &grid));
    cli_check(halo_grid_gather(grid, &part, (int[]){1, 1}, NULL, &whole, 0, NULL));
    cli_check(halo_grid_destroy(grid));
    if (cli_is_root()) {
        picture_write(picture, slice, (int)side, (int)side);
        printf("picture: %s\n", picture);
    }
    free(slice);
}

void problem_report(const problem *block, const double *u, int steps, const char *picture) {
    const double time = steps * HEAT_DT / (double)(block->cells * block->cells);
    double error = 0;
    uint64_t checksum = 0;
    for (int64_t n = 0, cell[3]; n < size_of(block); n++) {
        const double value = u[locate(block, n, cell)];
        error = isnan(value) ? INFINITY : fmax(error, fabs(value - exact(block, cell, time)));
        checksum += hash(cell, value);
    }
    reduce(&error, 1, MPI_DOUBLE, MPI_MAX);
    reduce(&checksum, 1, MPI_UINT64_T, MPI_SUM);
    if (cli_is_root()) printf("largest error: %.3e at time %.3g\nchecksum: %016" PRIx64 "\n", error, time, checksum);
    if (*picture) draw(block, u, picture);
}
