/*
 * C = alpha A B + beta C over the ranks of a communicator, by Cannon's algorithm, with every shift a halo plan.
 *
 *     cannon_create(comm, &(cannon_problem){.m = m, .n = n, .k = k, .type = HALO_TYPE_F64}, &c);
 *     ... fill the blocks of A, B and C that this rank holds ...
 *     cannon_commit(c);
 *     cannon_multiply(c, alpha, beta, &stats);      as often as needed; A and B keep their values
 *     cannon_destroy(c);
 *
 * A rank's share of a matrix is a set of blocks in host memory, which start as zeros. A dense matrix has a few large
 * ones from the start. A block-sparse one has those that were touched, and C gains those that a product reaches.
 *
 * A call returns false on failure, and cannon_error() then says why.
 */
#ifndef CANNON_H
#define CANNON_H

#include "scalar.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cannon cannon;

typedef enum { CANNON_A, CANNON_B, CANNON_C } cannon_matrix;

/* Whether a GPU transposes B's blocks after the upload. AUTO does for sparse matrices. */
typedef enum { CANNON_TRANSPOSE_AUTO, CANNON_TRANSPOSE_YES, CANNON_TRANSPOSE_NO } cannon_transposing;

/* The sizes of the sparse blocks along M, N or K, in order. They must add up to it. cannon_create copies them. */
typedef struct {
    int count;
    const int *sizes;
} cannon_sizes;

/*
 * Every rank gives the same problem, except for `most_bytes`, `progress`, `argument` and `threads`. After `type`, zero
 * is each member's default.
 */
typedef struct {
    int m, n, k;        /* A is m by k, and B is k by n */
    halo_datatype type; /* F32, F64, C64 or C128 */
    int grid[2];        /* rows and columns of ranks; zeros choose the grid that moves the least */
    int block;          /* the side of a sparse matrix's blocks, where no list says otherwise; 0 is dense */
    double filter;      /* two sparse blocks are not multiplied if the product of their Frobenius norms is less */
    double most_bytes;  /* that a rank's blocks may take, so that a C that fills in fails cleanly; 0 is no limit */
    bool on_gpu;        /* multiply on the GPU that the caller has opened with gpu_open() */
    cannon_transposing transpose;
    void (*progress)(double fraction, void *argument); /* called often during a multiply */
    void *argument;
    cannon_sizes m_blocks, n_blocks, k_blocks; /* with all three, `block` may be 0, and becomes the largest size */
    int threads; /* for sparse matrices; 0 is OpenMP's number. Only the calling thread uses MPI. */
} cannon_problem;

typedef struct {
    int row, column; /* of its first element, in the whole matrix */
    int rows, columns;
    int owner;      /* the rank that holds it */
    int64_t stride; /* element (i, j) is number i + j * stride of `data` */
    void *data;     /* valid until the next touch, copy, commit, multiply or drop */
} cannon_block;

/* Of one multiply, on this rank. */
typedef struct {
    double seconds;
    double wait_seconds; /* for the skew and the shifts: inside halo on the host, or with the stream idle on a GPU */
    double flops;
    double dropped;            /* the sum of the norm products that the filter skipped */
    int64_t products, skipped; /* pairs of sparse blocks */
    int64_t bytes_sent;
    double device_seconds; /* on a GPU, from the end of the upload to the start of the download */
} cannon_stats;

/* Collective, and fails on every rank or on none. */
bool cannon_create(MPI_Comm comm, const cannon_problem *problem, cannon **created);

/* The problem, with the grid that was chosen. */
const cannon_problem *cannon_problem_of(const cannon *c);

/* The blocks that this rank holds, in no particular order. */
int64_t cannon_block_count(const cannon *c, cannon_matrix matrix);
cannon_block cannon_block_at(const cannon *c, cannon_matrix matrix, int64_t index);

/* The block around an element. Its `data` is NULL if it is another rank's, or does not exist. */
cannon_block cannon_block_find(const cannon *c, cannon_matrix matrix, int row, int column);

/* The same, but a block that is this rank's is made if need be. A and B gain no blocks after commit. */
bool cannon_block_touch(cannon *c, cannon_matrix matrix, int row, int column, cannon_block *block);

/* Allocates the shift buffers and commits the plans. Collective, and fails on every rank or on none: destroy then. */
bool cannon_commit(cannon *c);

/* Collective. With beta = 0, C is not read. A failure is this rank's alone, and the caller must end the job. */
bool cannon_multiply(cannon *c, cannon_scalar alpha, cannon_scalar beta, cannon_stats *stats);

/*
 * The same, but each shift ends before the local multiply begins, and `seconds` counts only the local multiplies:
 * the time that cannon_multiply() would take if communication were free.
 */
bool cannon_multiply_apart(cannon *c, cannon_scalar alpha, cannon_scalar beta, cannon_stats *stats);

/* What cannon_drop() took from this rank. */
typedef struct {
    int64_t blocks;
    double norms; /* their sum */
} cannon_loss;

/* Removes this rank's blocks of a sparse C whose Frobenius norm is less than `least`. `loss` may be NULL. */
bool cannon_drop(cannon *c, double least, cannon_loss *loss);

/*
 * Copies the blocks of one sparse matrix into another with the same type and block sizes, so that one product can be
 * a factor of the next. Other blocks of the target stay. Both multiplies have the same ranks, on any grids.
 * Collective, and fails on every rank or on none.
 */
bool cannon_copy(const cannon *from, cannon_matrix source, cannon *to, cannon_matrix target);

/* What multiplies this problem's small blocks on the host, such as "LIBXSMM 1.17"; NULL if the BLAS does. */
const char *cannon_small_kernels(const cannon *c);

/* The bytes that this rank holds in shift buffers, halo's own included. */
int64_t cannon_buffer_bytes(const cannon *c);

/* About the host memory that one of `ranks` ranks needs, if these fractions of A, B and C exist. */
double cannon_estimate_bytes(const cannon_problem *problem, int ranks, const double occupancy[3]);

/* Collective. Takes NULL. */
void cannon_destroy(cannon *c);

/* The same, but false if halo could not write its trace; halo_last_error() then says why. */
bool cannon_close(cannon *c);

const char *cannon_error(void);

#ifdef __cplusplus
}
#endif

#endif
