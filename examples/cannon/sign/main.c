/*
 * halo-cannon-sign: the sign function of a banded matrix, as linear-scaling electronic structure codes need it.
 *
 * The Newton-Schulz iteration X = 1.5 X - 0.5 X X^2 drives each eigenvalue to 1 or -1, by products alone. Each product
 * widens the band, so X stays sparse only because its negligible blocks are dropped.
 */
#include "banded.h"
#include "blas.h"
#include "cli.h"
#include "eigen.h"
#include "failure.h"
#include "layout.h"
#include "machine.h"
#include "sizes.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_STEPS = 50, MOST_TO_CHECK = 8192 };

typedef struct {
    cannon_problem problem;
    banded_matrix h;
    sizes_pattern pattern;
    int device;
    bool check;
    double flops, seconds; /* of the multiplies so far, on this rank */
} job;

static double total(double x) {
    MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return x;
}

static void require(bool ok) {
    if (!ok) cli_fail("%s", cannon_error());
}

/* The matrices of the iteration are the Cs of their multiplies. Returns alpha a b + beta a. */
static cannon *multiply(job *j, double alpha, const cannon *a, const cannon *b, double beta) {
    cannon *c = NULL;
    require(cannon_create(MPI_COMM_WORLD, &j->problem, &c) && cannon_copy(a, CANNON_C, c, CANNON_A) &&
            cannon_copy(b, CANNON_C, c, CANNON_B) && (beta == 0 || cannon_copy(a, CANNON_C, c, CANNON_C)) &&
            cannon_commit(c));
    cannon_stats stats;
    if (!cannon_multiply(c, (cannon_scalar){alpha, 0}, (cannon_scalar){beta, 0}, &stats) ||
        !cannon_drop(c, j->problem.filter, NULL))
        cli_abort("%s", cannon_error());
    j->flops += stats.flops;
    j->seconds += stats.seconds;
    return c;
}

/* Sums over a matrix X. */
typedef struct {
    double trace, trace_with_h;
    double distance; /* the Frobenius norm of X - I, over that of I */
} measures;

static measures measure(const job *j, const cannon *x) {
    measures own = {0};
    double diagonal = 0; /* its elements that exist */
    for (int64_t index = 0; index < cannon_block_count(x, CANNON_C); index++) {
        const cannon_block block = cannon_block_at(x, CANNON_C, index);
        for (int column = block.column; column < block.column + block.columns; column++) {
            const double *value = (const double *)block.data + (column - block.column) * block.stride;
            for (int row = block.row; row < block.row + block.rows; row++, value++) {
                if (row == column) own.trace += *value, diagonal++;
                own.trace_with_h += *value * banded_element(&j->h, row, column);
                own.distance += (*value - (row == column)) * (*value - (row == column));
            }
        }
    }
    const double missing = j->h.size - total(diagonal);
    const double distance = sqrt((total(own.distance) + missing) / j->h.size);
    const double trace = total(own.trace);
    return (measures){trace, total(own.trace_with_h), distance};
}

/* A step squares the distance of X^2 from I, so the one that starts below the root of the filter is the last. */
static cannon *iterate(job *j, cannon *x) {
    const double near = sqrt(fmax(j->problem.filter, DBL_EPSILON));
    const double side = cannon_row_axis(x, CANNON_C)->count;
    if (cli_is_root()) printf("step  |X^2 - I| / |I|  blocks of X  occupancy\n");
    for (int step = 1; step <= MOST_STEPS; step++) {
        cannon *square = multiply(j, 1, x, x, 0);
        cannon *next = multiply(j, -0.5, x, square, 1.5);
        const double distance = measure(j, square).distance;
        const double blocks = total((double)cannon_block_count(next, CANNON_C));
        if (cli_is_root()) printf("%4d  %15.2e  %11.0f  %9.4f\n", step, distance, blocks, blocks / side / side);
        fflush(stdout);
        cannon_destroy(square);
        cannon_destroy(x);
        x = next;
        if (distance < near && blocks > 0) return x;
        if (blocks == 0) break;
    }
    cli_fail("the iteration does not converge with a filter of %g: try a smaller one", j->problem.filter);
}

/* The worst element is off by about the filter. The tolerance is a margin over that and over rounding, and no bound. */
static void check(const job *j, const cannon *x, measures found) {
    eigen_result exact;
    require(eigen_compare(&j->h, x, &exact));
    const double tolerance = 100 * j->problem.filter + 100 * DBL_EPSILON * j->h.size;
    if (cli_is_root())
        printf("LAPACK     %d positive and %d negative eigenvalues, whose magnitudes add up to %.12g\n", exact.positive,
               exact.negative, exact.magnitudes);
    if (!(exact.error <= tolerance) || !(fabs(found.trace - (exact.positive - exact.negative)) < 0.5) ||
        !(fabs(found.trace_with_h - exact.magnitudes) <= tolerance * exact.magnitudes))
        cli_fail("the check failed: the traces must be %d and %.12g, and the worst element is off by %.2g, where the "
                 "tolerance is %.2g",
                 exact.positive - exact.negative, exact.magnitudes, exact.error, tolerance);
    if (cli_is_root())
        printf("check      passed: the worst element is off by %.2g, tolerance %.2g\n", exact.error, tolerance);
}

static void read_flags(int argc, char *argv[], job *j) {
    const char *blocks = "13,5,5";
    *j = (job){.h = {.size = 2300, .band = 30, .seed = 1}, .problem = {.type = HALO_TYPE_F64, .filter = 1e-7}};
    const cli_flag flags[] = {
        cli_int("size", &j->h.size, 1, INT_MAX, "the rows of the matrix"),
        cli_int("band", &j->h.band, 0, INT_MAX, "its elements to either side of the diagonal"),
        cli_int64("seed", &j->h.seed, 0, INT64_MAX, "of its elements"),
        cli_text("blocks", &blocks, "LIST", "the sizes of the blocks, repeated along the rows"),
        cli_real("filter", &j->problem.filter, 0, DBL_MAX, "skip products, and drop blocks, whose norms are less"),
        cli_choice("device", &j->device, "host|gpu|cuda|hip", "where to multiply; gpu is either vendor's"),
        cli_switch("check", &j->check, "compare with LAPACK's eigenvalues and eigenvectors, up to 8192 rows"),
        {0}};
    cli_parse("halo-cannon-sign", "Computes the sign function of a banded matrix by a chain of sparse products.", flags,
              argc, argv);
    j->pattern = sizes_parse("blocks", blocks);
    sizes_require_fit(&j->pattern, "--size", j->h.size);
    if (j->check && !eigen_is_built) cli_refuse("--check needs a build with LAPACK (liblapack-dev, HALO_WITH_LAPACK)");
    if (j->check && j->h.size > MOST_TO_CHECK)
        cli_refuse("--check is dense, and takes up to %d rows, but --size is %d", MOST_TO_CHECK, j->h.size);
}

static cannon *create_first(job *j) {
    cannon_problem *problem = &j->problem;
    const double band_bytes =
        sizeof(double) * (double)j->h.size * fmin(j->h.size, 2.0 * j->h.band + j->pattern.largest);
    const double list_bytes = 10 * sizeof(int) * sizes_count(&j->pattern, j->h.size, 1);
    require(machine_start() && machine_open(j->device) &&
            machine_has_memory(9 * band_bytes / total(1) + list_bytes, "this matrix") &&
            sizes_repeat(&j->pattern, j->h.size, &problem->m_blocks));
    problem->m = problem->n = problem->k = j->h.size;
    problem->n_blocks = problem->k_blocks = problem->m_blocks;
    problem->on_gpu = j->device != DEVICE_HOST;
    problem->threads = blas_team();
    problem->most_bytes = machine_memory_per_rank() / 4; /* three multiplies live at once, with their buffers */
    cannon *x = NULL;
    require(cannon_create(MPI_COMM_WORLD, problem, &x) && cannon_agree(MPI_COMM_WORLD, banded_fill(&j->h, x)));
    return x;
}

int main(int argc, char *argv[]) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    static job j; /* its lists are never freed */
    read_flags(argc, argv, &j);
    cannon *x = create_first(&j);
    blas_yield_to_team(true);
    const double since = MPI_Wtime();
    x = iterate(&j, x);
    const double seconds = MPI_Wtime() - since;
    blas_yield_to_team(false);

    const measures found = measure(&j, x);
    const double flops = total(j.flops);
    if (cli_is_root()) {
        printf("time       %.3g s, of which the multiplies take %.3g s at %.3g GFLOP/s\n", seconds, j.seconds,
               1e-9 * flops / j.seconds);
        printf("traces     %.6f of sign(H), and %.12g of H sign(H)\n", found.trace, found.trace_with_h);
    }
    if (j.check) check(&j, x, found);
    require(cannon_agree(MPI_COMM_WORLD, cannon_close(x) || cannon_fail("%s", halo_last_error())));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
