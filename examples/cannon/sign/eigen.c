#include "eigen.h"

#include "failure.h"

#ifdef CANNON_WITH_LAPACK

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

const bool eigen_is_built = true;

/* Not every LAPACK installs a header. The last two are the lengths of the texts. */
void dsyevd_(const char *job, const char *triangle, const int *n, double *a, const int *lda, double *values,
             double *work, const int *work_size, int *integers, const int *integers_size, int *info, size_t, size_t);

/* Overwrites a symmetric matrix with its eigenvectors. The eigenvalues ascend. */
static bool decompose(int n, double *matrix, double *values) {
    const int work_size = 1 + 6 * n + 2 * n * n;
    const int integers_size = 3 + 5 * n;
    double *work = malloc(work_size * sizeof *work);
    int *integers = malloc(integers_size * sizeof *integers);
    const bool has_memory = work && integers;
    int info = 0;
    if (has_memory) dsyevd_("V", "L", &n, matrix, &n, values, work, &work_size, integers, &integers_size, &info, 1, 1);
    free(work);
    free(integers);
    return has_memory ? info == 0 || cannon_fail("LAPACK's dsyevd failed with info = %d", info)
                      : cannon_fail("no memory for LAPACK's workspace");
}

/* With the eigenvectors V of the negative eigenvalues, sign(H) = I - 2 V V'. Takes that from `difference`. */
static bool subtract_exact_sign(const banded_matrix *h, double *difference, eigen_result *result) {
    const int n = h->size;
    double *vectors = malloc((n + 1L) * n * sizeof *vectors);
    if (!vectors) return cannon_fail("no memory for the eigenvectors");
    double *values = vectors + n * n;
    for (int i = 0; i < n * n; i++) vectors[i] = banded_element(h, i % n, i / n);
    const bool ok = decompose(n, vectors, values);
    for (int i = 0; ok && i < n; i++) {
        *(values[i] < 0 ? &result->negative : &result->positive) += 1;
        result->magnitudes += fabs(values[i]);
        difference[i + i * n] -= 1;
    }
    if (ok)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, result->negative, 2, vectors, n, vectors, n, 1,
                    difference, n);
    free(vectors);
    return ok;
}

bool eigen_compare(const banded_matrix *h, const cannon *c, eigen_result *result) {
    const int n = h->size;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double *whole = calloc((size_t)n * n, sizeof *whole);
    if (!cannon_agree(MPI_COMM_WORLD, whole || cannon_fail("no memory for the dense matrix of the check")) || !whole) {
        free(whole);
        return false;
    }
    for (int64_t index = 0; index < cannon_block_count(c, CANNON_C); index++) {
        const cannon_block block = cannon_block_at(c, CANNON_C, index);
        for (int j = 0; j < block.columns; j++)
            for (int i = 0; i < block.rows; i++)
                whole[block.row + i + (block.column + j) * n] = ((const double *)block.data)[i + j * block.stride];
    }
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : whole, whole, n * n, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    *result = (eigen_result){0};
    const bool ok = cannon_agree(MPI_COMM_WORLD, rank != 0 || subtract_exact_sign(h, whole, result));
    for (int i = 0; rank == 0 && i < n * n; i++)
        result->error = fmax(result->error, isnan(whole[i]) ? INFINITY : fabs(whole[i]));
    free(whole);
    MPI_Bcast(result, sizeof *result, MPI_BYTE, 0, MPI_COMM_WORLD);
    return ok;
}

#else

const bool eigen_is_built = false;

bool eigen_compare(const banded_matrix *h, const cannon *c, eigen_result *result) {
    (void)h, (void)c, (void)result;
    return cannon_fail("this build has no LAPACK");
}

#endif
