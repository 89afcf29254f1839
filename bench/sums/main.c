/* sum_bench: halo_grid_sum() beside a vectorised plain sum with MPI_Allreduce(), on each rank's block of an array. */
#include "cli.h"
#include "plain.h"

#include <halo/mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 2, ROUNDS = 15, PLAIN = 0, EXACT, CHECKSUM, WAYS };

typedef enum { WAVES, WIDE } values;

typedef struct {
    const char *name;
    int64_t cells[3]; /* of a rank; the last are levels */
    halo_datatype type;
    values values;
} problem;

static const problem problems[] = {
    {"doubles", {32, 32, 1}, HALO_TYPE_F64, WAVES},          {"doubles", {128, 128, 1}, HALO_TYPE_F64, WAVES},
    {"doubles", {256, 256, 1}, HALO_TYPE_F64, WAVES},        {"doubles", {30, 30, 75}, HALO_TYPE_F64, WAVES},
    {"doubles", {1000, 1000, 1}, HALO_TYPE_F64, WAVES},      {"doubles", {360, 300, 75}, HALO_TYPE_F64, WAVES},
    {"floats", {256, 256, 1}, HALO_TYPE_F32, WAVES},         {"floats", {360, 300, 75}, HALO_TYPE_F32, WAVES},
    {"integers", {256, 256, 1}, HALO_TYPE_I32, WAVES},       {"integers", {360, 300, 75}, HALO_TYPE_I32, WAVES},
    {"1e-100 to 1e100", {256, 256, 1}, HALO_TYPE_F64, WIDE}, {"1e-100 to 1e100", {360, 300, 75}, HALO_TYPE_F64, WIDE}};

/* Waves of both signs, with noise in every bit; or any size, with no order. */
static void fill(const halo_view *view, values kind) {
    uint64_t seed = 1;
    for (int64_t i = 0; i < view->extent[0] * view->extent[1] * view->extent[2]; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const double noise = (double)(seed >> 11) * 0x1p-53;
        const double value = kind == WIDE ? pow(10, 200 * noise - 100) : 1000 * sin((double)i / 40) * (1 + noise);
        if (view->type == HALO_TYPE_F64) ((double *)view->data)[i] = value;
        if (view->type == HALO_TYPE_F32) ((float *)view->data)[i] = (float)value;
        if (view->type == HALO_TYPE_I32) ((int32_t *)view->data)[i] = (int32_t)value;
    }
}

static double run(int way, halo_grid *grid, const halo_view *view) {
    static const int width[] = {WIDTH, WIDTH};
    double sum = 0;
    if (way == EXACT) cli_check(halo_grid_sum(grid, view, width, NULL, NULL, HALO_TYPE_F64, &sum));
    if (way == CHECKSUM) cli_check(halo_grid_checksum(grid, view, width, NULL, NULL, &(uint64_t){0}));
    if (way != PLAIN) return sum;
    sum = plain_sum(view, WIDTH);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The ways take turns. Gives the median of each, in microseconds. */
static void time_ways(halo_grid *grid, const halo_view *view, double medians[WAYS]) {
    const int repeats = 1 + (int)(2000000 / (view->extent[0] * view->extent[1] * view->extent[2] + 10000));
    double times[WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < WAYS; way++) {
            (void)run(way, grid, view);
            const double begun = MPI_Wtime();
            for (int i = 0; i < repeats; i++) (void)run(way, grid, view);
            times[way][round] = 1e6 * (MPI_Wtime() - begun) / repeats;
        }
    }
    for (int way = 0; way < WAYS; way++) {
        qsort(times[way], ROUNDS, sizeof(double), by_value);
        medians[way] = times[way][ROUNDS / 2];
    }
}

static void measure(halo_context *ctx, int nranks, const problem *given) {
    const int64_t *cells = given->cells, extent[] = {cells[0] + WIDTH + WIDTH, cells[1] + WIDTH + WIDTH, cells[2]};
    halo_grid *grid;
    cli_check(
        halo_grid_create(ctx, 2, (int64_t[]){cells[0], cells[1] * nranks}, (int[]){1, 0}, (int[]){1, nranks}, &grid));
    void *data = malloc((size_t)(extent[0] * extent[1] * extent[2]) * sizeof(double));
    if (!data) cli_abort("out of memory");
    const halo_view view = halo_view_dense(data, given->type, 3, extent, HALO_ORDER_FORTRAN);
    fill(&view, given->values);
    const double plain = run(PLAIN, grid, &view), exact = run(EXACT, grid, &view);
    if (!(fabs(plain - exact) <= 1e-6 * fabs(exact))) cli_fail("the sums differ: %.17g and %.17g", plain, exact);
    double times[WAYS];
    time_ways(grid, &view, times);
    if (cli_is_root())
        printf("%-16s %4d x %4d x %2d %10.1f %10.1f %6.2f %10.1f\n", given->name, (int)cells[0], (int)cells[1],
               (int)cells[2], times[PLAIN], times[EXACT], times[EXACT] / times[PLAIN], times[CHECKSUM]);
    free(data);
    cli_check(halo_grid_destroy(grid));
}

int main(int argc, char **argv) {
    int nranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &nranks);
    cli_parse("sum_bench", "Times exact sums and checksums beside a plain sum.", (const cli_flag[]){{0}}, argc, argv);
    halo_context *ctx;
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));
    if (cli_is_root())
        printf("%-16s %16s %10s %10s %6s %10s\n", "terms", "cells of a rank", "plain, us", "halo, us", "ratio",
               "checksum");
    for (size_t i = 0; i < sizeof problems / sizeof problems[0]; i++) measure(ctx, nranks, &problems[i]);
    cli_check(halo_context_destroy(ctx));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
