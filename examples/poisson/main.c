/*
 * Solves Poisson's equation, as a flow solver does for its pressure. The right side is the Laplacian of a known
 * function, so the solution is known too, but for its mean. pencils.c is the solver.
 */
#include "poisson.h"

#include <stdio.h>
#include <stdlib.h>

static const double TOLERANCE = 1e-9;

#define FOR_EACH_CELL(p)                                                                                               \
    for (int64_t z = 0; z < (p)->count[Z]; z++)                                                                        \
        for (int64_t y = 0; y < (p)->count[Y]; y++)                                                                    \
            for (int64_t x = 0; x < (p)->count[X]; x++)

static double exact(const problem *p, int64_t x, int64_t y, int64_t z) {
    const int64_t at[] = {x, y, z};
    double angle[AXES];
    for (int axis = 0; axis < AXES; axis++)
        angle[axis] = 2 * M_PI * (double)(p->first[axis] + at[axis]) / (double)p->cells[axis];
    return exp(sin(angle[X] + angle[Z]) + cos(angle[Y] - 1)) * (2 + sin(2 * angle[Z]));
}

static double over_ranks(double value, MPI_Op op) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
    return value;
}

static void make_right_side(const problem *p) {
    const halo_view *u = &p->u;
    FOR_EACH_CELL(p) {
        *cell_of(u, x, y, z) = exact(p, x, y, z);
    }
    cli_check(halo_grid_update(p->grid, 1, u, (const int[]){1, 1, 1}, NULL, HALO_STENCIL_STAR, NULL));
    FOR_EACH_CELL(p) {
        *cell_of(&p->f, x, y, z) = *cell_of(u, x - 1, y, z) + *cell_of(u, x + 1, y, z) + *cell_of(u, x, y - 1, z) +
                                   *cell_of(u, x, y + 1, z) + *cell_of(u, x, y, z - 1) + *cell_of(u, x, y, z + 1) -
                                   6 * *cell_of(u, x, y, z);
    }
    FOR_EACH_CELL(p) {
        *cell_of(u, x, y, z) = 0;
    }
}

/* The root of the mean square. */
static double error_of(const problem *p) {
    const double cells = (double)(p->cells[X] * p->cells[Y] * p->cells[Z]);
    double sum = 0, squares = 0;
    FOR_EACH_CELL(p) sum += exact(p, x, y, z);
    const double mean = over_ranks(sum, MPI_SUM) / cells;
    FOR_EACH_CELL(p) squares += pow(*cell_of(&p->u, x, y, z) - (exact(p, x, y, z) - mean), 2);
    return sqrt(over_ranks(squares, MPI_SUM) / cells);
}

/* Says whether the solution is right. */
static bool run(const problem *p, const method *way, int repeat) {
    void *solver = way->create(p);
    make_right_side(p);
    double fastest = INFINITY;
    for (int i = 0; i < repeat; i++) {
        if (way->load) way->load(solver);
        MPI_Barrier(MPI_COMM_WORLD);
        const double begun = MPI_Wtime();
        way->solve(solver);
        fastest = fmin(fastest, over_ranks(MPI_Wtime() - begun, MPI_MAX));
    }
    if (way->store) way->store(solver);
    way->destroy(solver);
    const double error = error_of(p);
    if (cli_is_root()) printf("%-22s %9.3f ms, error %.1e\n", way->name, 1e3 * fastest, error);
    return error < TOLERANCE;
}

static void open_problem(problem *p) {
    halo_grid *pencils[AXES];
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &p->ctx));
    cli_check(halo_grid_create_pencils(p->ctx, p->cells, (const int[]){1, 1, 1}, p->ranks, pencils));
    p->grid = pencils[X];
    cli_check(halo_grid_destroy(pencils[Y]));
    cli_check(halo_grid_destroy(pencils[Z]));
    cli_check(halo_grid_block(p->grid, 0, p->first, p->count));
    const int64_t extent[] = {p->count[X] + 2, p->count[Y] + 2, p->count[Z] + 2};
    p->f = p->u = halo_view_dense(NULL, HALO_TYPE_F64, AXES, extent, HALO_ORDER_FORTRAN);
    p->f.data = allocate(p, extent[X] * extent[Y] * extent[Z], sizeof(double));
    p->u.data = allocate(p, extent[X] * extent[Y] * extent[Z], sizeof(double));
}

int main(int argc, char **argv) {
    cli_numbers given = {1, {128}};
    int rows = 0, repeat = 10, cells[AXES], size;
    const cli_flag flags[] = {cli_list("cells", &given, 3, 1 << 16, "cells on each axis, such as 128x64x64"),
                              cli_int("rows", &rows, 1, INT_MAX, "rows of ranks; by default, about as many as columns"),
                              cli_int("repeat", &repeat, 1, INT_MAX, "solutions, of which the fastest is reported"),
                              {0}};
    MPI_Init(&argc, &argv);
    cli_parse("halo-poisson", "Solves Poisson's equation by Fourier transforms on pencils.", flags, argc, argv);
    cli_by_axis("cells", &given, AXES, cells);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rows > 0 && size % rows != 0) cli_refuse("--rows is %d, which does not divide the %d ranks", rows, size);
    problem p = {.ranks = {rows, 0}, .cells = {cells[X], cells[Y], cells[Z]}};
    open_problem(&p);

    bool right = run(&p, &on_pencils, repeat);
#ifdef POISSON_WITH_FFTW_MPI
    right = run(&p, &on_slabs, repeat) && right;
#endif
    cli_check(halo_memory_free(p.ctx, p.f.data));
    cli_check(halo_memory_free(p.ctx, p.u.data));
    cli_check(halo_grid_destroy(p.grid));
    cli_check(halo_context_destroy(p.ctx));
    if (!right) cli_fail("the solution is further than %g from the exact one", TOLERANCE);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
