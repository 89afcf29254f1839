#include "check.h"

#include "failure.h"
#include "generate.h"
#include "layout.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* An element of a vector, and a size that its rounding error is proportional to. */
typedef struct {
    cannon_scalar value;
    double size;
    double largest; /* of the terms that were added to `size` */
} term;

struct check {
    double alpha_size;
    term *x, *bx, *expected, *cx;
};

static double magnitude(cannon_scalar x) {
    return fabs(x.re) + fabs(x.im);
}

/* sums += this rank's share of a matrix times `vector`. */
static void apply(const cannon *c, cannon_matrix matrix, const term *vector, term *sums) {
    const halo_datatype type = cannon_problem_of(c)->type;
    const int64_t count = cannon_block_count(c, matrix);
    for (int64_t index = 0; index < count; index++) {
        const cannon_block block = cannon_block_at(c, matrix, index);
        for (int j = 0; j < block.columns; j++) {
            const term factor = vector[block.column + j];
            for (int i = 0; i < block.rows; i++) {
                const cannon_scalar element = cannon_get(type, block.data, i + j * block.stride);
                const double size = magnitude(element) * factor.size;
                term *sum = &sums[block.row + i];
                sum->value = cannon_plus(sum->value, cannon_times(element, factor.value));
                sum->size += size;
                if (size > sum->largest) sum->largest = size;
            }
        }
    }
}

/* Errors meet x's random signs, so they add up as a row's 2-norm does. This bounds it without squaring anything. */
static double two_norm(const term *row) {
    return sqrt(row->size) * sqrt(row->largest);
}

static void sum_over_ranks(term *vector, int length) {
    const int piece = 1 << 16;
    for (int64_t first = 0; first < length; first += piece) {
        const int count = length - first < piece ? (int)(length - first) : piece;
        MPI_Allreduce(MPI_IN_PLACE, vector + first, count * (int)(sizeof(term) / sizeof(double)), MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
    }
}

static size_t term_count(const cannon_problem *problem) {
    return (size_t)problem->n + problem->k + 2 * (size_t)problem->m;
}

double check_bytes(const cannon_problem *problem) {
    return (double)(term_count(problem) * sizeof(term));
}

/* The size of x's elements: a power of two so small that a row of finite elements has a finite product with x. */
static double scale_of_x(const cannon_problem *problem) {
    return ldexp(1, -2 - ilogb(problem->n + 1.0));
}

/* Leaves this rank's part of alpha A (B x) + beta C0 x in `expected`. */
static void predict(check *test, const cannon *c, cannon_scalar alpha, cannon_scalar beta) {
    const cannon_problem *problem = cannon_problem_of(c);
    const double scale = scale_of_x(problem);
    for (int j = 0; j < problem->n; j++) {
        const double random = generate_random(0, j, 0) - 0.5;
        test->x[j] = (term){.value.re = scale * (random + copysign(0.5, random)), .size = scale};
    }
    apply(c, CANNON_B, test->x, test->bx);
    /* What underflows in B x is lost, however large the elements of A that it meets. */
    for (int k = 0; k < problem->k; k++) test->bx[k].size = two_norm(&test->bx[k]) + DBL_MIN / DBL_EPSILON;
    sum_over_ranks(test->bx, problem->k);
    apply(c, CANNON_A, test->bx, test->expected);
    if (!cannon_is_zero(beta)) apply(c, CANNON_C, test->x, test->cx);
    for (int i = 0; i < problem->m; i++) {
        term *row = &test->expected[i];
        row->value = cannon_plus(cannon_times(alpha, row->value), cannon_times(beta, test->cx[i].value));
        row->size = magnitude(alpha) * row->size + magnitude(beta) * two_norm(&test->cx[i]);
        test->cx[i] = (term){0};
    }
}

bool check_begin(const cannon *c, cannon_scalar alpha, cannon_scalar beta, check **begun) {
    const cannon_problem *problem = cannon_problem_of(c);
    check *test = calloc(1, sizeof *test + term_count(problem) * sizeof(term));
    if (!cannon_agree(MPI_COMM_WORLD, test || cannon_fail("no memory for the vectors of the check")) || !test) {
        free(test);
        return false;
    }
    test->alpha_size = magnitude(alpha);
    test->x = (term *)(test + 1);
    test->bx = test->x + problem->n;
    test->expected = test->bx + problem->k;
    test->cx = test->expected + problem->m;
    predict(test, c, alpha, beta);
    *begun = test;
    return true;
}

/* The worst case for a sum of K terms, which a long sum stays far below, and the check's own sums of N. */
static double rounding_bound(const cannon_problem *problem) {
    const double epsilon = cannon_is_single(problem->type) ? FLT_EPSILON : DBL_EPSILON;
    return (16 + fmin(problem->k, 64 * sqrt(problem->k))) * epsilon + 8 * sqrt(problem->n) * DBL_EPSILON;
}

/* What one element of C x may lose, if each block of C loses up to `filters` times EPS, and all of them `total`. */
static double filter_bound(const cannon *c, double filters, double total) {
    const cannon_axis *columns = cannon_column_axis(c, CANNON_C);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double likely = 8 * sqrt(columns->count) * filters * cannon_problem_of(c)->filter;
    return fmin(total * sqrt(columns->block), likely);
}

check_result check_end(check *test, const cannon *c, double skipped, double lost) {
    const cannon_problem *problem = cannon_problem_of(c);
    apply(c, CANNON_C, test->x, test->cx);
    for (int i = 0; i < problem->m; i++)
        test->expected[i].value =
            cannon_plus(test->expected[i].value, cannon_times((cannon_scalar){-1, 0}, test->cx[i].value));
    sum_over_ranks(test->expected, problem->m);

    const double rounding = rounding_bound(problem);
    double filtered =
        test->alpha_size * scale_of_x(problem) * filter_bound(c, cannon_row_axis(c, CANNON_B)->count, skipped);
    filtered += scale_of_x(problem) * filter_bound(c, 1, lost);
    const double smallest = cannon_is_single(problem->type) ? FLT_MIN * scale_of_x(problem) : DBL_MIN;
    const double underflow = smallest * (1 + test->alpha_size) * sqrt((problem->n + 1.0) * (problem->k + 1.0));
    check_result worst = {.passed = true, .tolerance = rounding};
    for (int i = 0; i < problem->m && worst.passed; i++) {
        const double size = test->expected[i].size + underflow;
        const double residual = magnitude(test->expected[i].value) / size;
        const double tolerance = rounding + filtered / size;
        if (!(residual / tolerance <= worst.residual / worst.tolerance))
            worst = (check_result){residual <= tolerance, i, residual, tolerance};
    }
    free(test);
    MPI_Bcast(&worst, sizeof worst, MPI_BYTE, 0, MPI_COMM_WORLD);
    return worst;
}
