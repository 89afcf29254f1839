/* GEMM by cuBLAS or hipBLAS, whichever suits the open GPU, loaded at run time. Failures are gpu_error()'s. */
#ifndef CANNON_GPU_BLAS_H
#define CANNON_GPU_BLAS_H

#include "scalar.h"

/* C = alpha A B + beta C, or with B's transpose. No matrix has gaps between its columns. The scalars are the host's. */
typedef struct {
    halo_datatype type;
    int m, n, k;
    bool b_transposed;
    const void *alpha, *beta;
} cannon_gemm;

/* A handle whose work goes on `stream`. */
bool cannon_blas_create(void *stream, void **handle);
void cannon_blas_destroy(void *handle);

bool cannon_blas_gemm(void *handle, const cannon_gemm *gemm, const void *a, const void *b, void *c);

/* `a`, `b` and `c` are lists of `count` addresses, themselves on the GPU. No two of `c` may be the same. */
bool cannon_blas_gemm_batch(void *handle, const cannon_gemm *gemm, const void *a, const void *b, void *c, int count);

#endif
