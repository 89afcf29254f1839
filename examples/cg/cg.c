/*
 * Conjugate gradients on a sparse matrix whose rows are dealt out to the ranks.
 *
 * Each rank tells halo the global numbers of the entries that it owns and of those that its rows refer to; halo
 * finds their owners. A product multiplies by the owned entries while the others are on their way.
 *
 * The matrix is Poisson's equation on the unit square, but only row_of() and problem_at() know that.
 */
#include "cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW_LENGTH = 5 };

/* Compressed rows. */
typedef struct {
    int64_t *start, *column;
    double *value;
} sparse;

typedef struct {
    int64_t first, rows;
    int64_t *ghosts, ghost_count; /* global numbers, rising */
    sparse near, far;             /* the columns of owned entries, and of ghosts */
} matrix;

static void *allocate(int64_t count, size_t size) {
    void *data = calloc(count + 1, size);
    if (!data) cli_abort("no memory for %lld items of %zu bytes", (long long)count, size);
    return data;
}

/* The diagonal comes first. Returns the number of entries. */
static int row_of(int64_t n, int64_t row, int64_t columns[], double values[]) {
    const int64_t all[ROW_LENGTH] = {row, row - 1, row + 1, row - n, row + n};
    const bool inside[ROW_LENGTH] = {true, row % n > 0, row % n < n - 1, row >= n, row < n * (n - 1)};
    int count = 0;
    for (int i = 0; i < ROW_LENGTH; i++) {
        if (!inside[i]) continue;
        columns[count] = all[i];
        values[count++] = i == 0 ? 4 : -1;
    }
    return count;
}

/* The solution is x (1 - x) y (1 - y), which these differences reproduce exactly. */
static void problem_at(int64_t n, int64_t row, double *solution, double *right_side) {
    const int64_t i = row % n + 1, j = row / n + 1;
    const double h = 1.0 / (double)(n + 1), x = (double)i * h, y = (double)j * h;
    *solution = x * (1 - x) * y * (1 - y);
    *right_side = 2 * h * h * (x * (1 - x) + y * (1 - y));
}

static int by_number(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* Lists each ghost once, and turns the far columns into places in a vector, where ghosts follow the owned entries. */
static void number_ghosts(matrix *a) {
    const int64_t count = a->far.start[a->rows];
    a->ghosts = allocate(count, sizeof *a->ghosts);
    for (int64_t i = 0; i < count; i++) a->ghosts[i] = a->far.column[i];
    qsort(a->ghosts, count, sizeof *a->ghosts, by_number);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || a->ghosts[i] != a->ghosts[i - 1]) a->ghosts[a->ghost_count++] = a->ghosts[i];
    for (int64_t i = 0; i < count; i++) {
        const int64_t *found = bsearch(&a->far.column[i], a->ghosts, a->ghost_count, sizeof *a->ghosts, by_number);
        a->far.column[i] = a->rows + (found - a->ghosts);
    }
}

static sparse sparse_create(int64_t rows) {
    return (sparse){allocate(rows + 1, sizeof(int64_t)), allocate(rows * ROW_LENGTH, sizeof(int64_t)),
                    allocate(rows * ROW_LENGTH, sizeof(double))};
}

static matrix assemble(int64_t n, int rank, int size) {
    matrix a = {.first = n * n * rank / size};
    a.rows = n * n * (rank + 1) / size - a.first;
    a.near = sparse_create(a.rows);
    a.far = sparse_create(a.rows);
    for (int64_t row = 0; row < a.rows; row++) {
        int64_t columns[ROW_LENGTH];
        double values[ROW_LENGTH];
        a.near.start[row + 1] = a.near.start[row];
        a.far.start[row + 1] = a.far.start[row];
        for (int i = 0, count = row_of(n, a.first + row, columns, values); i < count; i++) {
            const bool owned = columns[i] >= a.first && columns[i] < a.first + a.rows;
            const sparse *part = owned ? &a.near : &a.far;
            const int64_t at = part->start[row + 1]++;
            part->column[at] = owned ? columns[i] - a.first : columns[i];
            part->value[at] = values[i];
        }
    }
    number_ghosts(&a);
    return a;
}

static halo_plan *plan_ghosts(halo_context *ctx, const matrix *a, double *vector) {
    int64_t *owned = allocate(a->rows, sizeof *owned);
    for (int64_t i = 0; i < a->rows; i++) owned[i] = a->first + i;
    const halo_view view =
        halo_view_dense(vector, HALO_TYPE_F64, 1, (int64_t[]){a->rows + a->ghost_count}, HALO_ORDER_C);
    halo_plan *plan;
    cli_check(halo_plan_create(ctx, &plan));
    cli_check(halo_plan_add_numbered(plan, &view, HALO_TYPE_I64, a->rows, owned, a->ghost_count, a->ghosts, NULL));
    cli_check(halo_plan_commit(plan, NULL));
    free(owned);
    return plan;
}

static double row_times(const sparse *part, int64_t row, const double *vector) {
    double sum = 0;
    for (int64_t i = part->start[row]; i < part->start[row + 1]; i++) sum += part->value[i] * vector[part->column[i]];
    return sum;
}

/* `plan` fills the ghosts of `vector`. */
static void multiply(const matrix *a, halo_plan *plan, const double *vector, double *product) {
    cli_check(halo_plan_start(plan, NULL));
    for (int64_t row = 0; row < a->rows; row++) product[row] = row_times(&a->near, row, vector);
    cli_check(halo_plan_finish(plan, NULL));
    for (int64_t row = 0; row < a->rows; row++) product[row] += row_times(&a->far, row, vector);
}

static double dot(int64_t count, const double *x, const double *y) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += x[i] * y[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

/* `x` starts at zero and `r` as the right side. Returns the iterations, or -1 if `limit` of them were too few. */
static int solve(halo_context *ctx, const matrix *a, double *x, double *r, double tolerance, int limit) {
    double *p = allocate(a->rows + a->ghost_count, sizeof *p), *q = allocate(a->rows, sizeof *q);
    halo_plan *plan = plan_ghosts(ctx, a, p);
    double rr = dot(a->rows, r, r), beta = 0;
    const double goal = tolerance * tolerance * rr;
    int iterations = 0;
    for (; rr > goal && iterations < limit; iterations++) {
        for (int64_t i = 0; i < a->rows; i++) p[i] = r[i] + beta * p[i];
        multiply(a, plan, p, q);
        const double alpha = rr / dot(a->rows, p, q), before = rr;
        for (int64_t i = 0; i < a->rows; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        rr = dot(a->rows, r, r);
        beta = rr / before;
    }
    cli_check(halo_plan_destroy(plan));
    free(p);
    free(q);
    return rr <= goal ? iterations : -1;
}

int main(int argc, char **argv) {
    int n = 256, limit = 10000, rank, size;
    double tolerance = 1e-10;
    const cli_flag flags[] = {cli_int("size", &n, 1, 1 << 20, "points on each side of the square"),
                              cli_real("tolerance", &tolerance, 1e-100, 1, "the residual to reach, over the first"),
                              cli_int("iterations", &limit, 1, INT_MAX, "the most to try"),
                              {0}};
    MPI_Init(&argc, &argv);
    cli_parse("halo-cg", "Solves a sparse linear system by conjugate gradients.", flags, argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    halo_context *ctx;
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));

    const matrix a = assemble(n, rank, size);
    double *x = allocate(a.rows, sizeof *x), *r = allocate(a.rows, sizeof *r), *exact = allocate(a.rows, sizeof *exact);
    for (int64_t i = 0; i < a.rows; i++) problem_at(n, a.first + i, &exact[i], &r[i]);
    const int iterations = solve(ctx, &a, x, r, tolerance, limit);
    for (int64_t i = 0; i < a.rows; i++) x[i] -= exact[i];
    const double error = sqrt(dot(a.rows, x, x) / dot(a.rows, exact, exact));
    if (rank == 0 && iterations < 0) (void)fprintf(stderr, "halo-cg: no convergence in %d iterations\n", limit);
    if (rank == 0 && iterations >= 0)
        printf("%lld unknowns: %d iterations, relative error %.1e\n", (long long)n * n, iterations, error);

    void *arrays[] = {
        x, r, exact, a.ghosts, a.near.start, a.near.column, a.near.value, a.far.start, a.far.column, a.far.value};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    cli_check(halo_context_destroy(ctx));
    MPI_Finalize();
    return iterations < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
