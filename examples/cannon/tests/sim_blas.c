/*
 * A stand-in for cuBLAS or hipBLAS on the simulated GPU: each call puts plain loops on the handle's stream. Where
 * cuBLAS's header is installed, the compiler holds these definitions to its prototypes.
 */
#include "scalar.h"
#include "sim/gpu.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef SIM_HIPBLAS
#define PLAIN_NAME(name) hipblas##name
#define VERSIONED_NAME(name) hipblas##name
enum { OP_N = 111, OP_T = 112 };
#else
#define PLAIN_NAME(name) cublas##name
#define VERSIONED_NAME(name) cublas##name##_v2
enum { OP_N = 0, OP_T = 1 };
#endif

#if !defined(SIM_HIPBLAS) && __has_include(<cublas_v2.h>)
#define CUBLASAPI
#include <cublas_api.h>
_Static_assert((int)CUBLAS_OP_N == OP_N && (int)CUBLAS_OP_T == OP_T, "cuBLAS numbers its operations otherwise");
typedef cublasStatus_t status;
typedef cublasHandle_t handle;
typedef cublasOperation_t operation;
typedef cudaStream_t stream;
typedef cuComplex c64;
typedef cuDoubleComplex c128;
#else
typedef int status, operation;
typedef void *handle, *stream;
typedef void c64, c128;
#endif

enum { SUCCESS = 0, INVALID = 7 };

typedef struct {
    halo_datatype type;
    int op_b, m, n, k;
    cannon_scalar alpha, beta;
    const void *a, *b, *c;
    int lda, ldb, ldc;
    int batch; /* 0, or the length of the lists of addresses that a, b and c are */
} job;

static void *reach(const job *g, const void *matrix, int rows, int columns, int stride) {
    return test_gpu_translate(matrix, ((size_t)(columns - 1) * stride + rows) * halo_datatype_size(g->type));
}

static void multiply(const job *g, const void *device_a, const void *device_b, const void *device_c) {
    const bool turned = g->op_b == OP_T;
    const void *a = reach(g, device_a, g->m, g->k, g->lda);
    const void *b = reach(g, device_b, turned ? g->n : g->k, turned ? g->k : g->n, g->ldb);
    void *c = reach(g, device_c, g->m, g->n, g->ldc);
    for (int64_t j = 0; j < g->n; j++) {
        for (int64_t i = 0; i < g->m; i++) {
            cannon_scalar sum = {0, 0};
            for (int64_t l = 0; l < g->k; l++)
                sum = cannon_plus(sum, cannon_times(cannon_get(g->type, a, i + l * g->lda),
                                                    cannon_get(g->type, b, turned ? j + l * g->ldb : l + j * g->ldb)));
            const cannon_scalar old = cannon_times(g->beta, cannon_get(g->type, c, i + j * g->ldc));
            cannon_set(g->type, c, i + j * g->ldc, cannon_plus(cannon_times(g->alpha, sum), old));
        }
    }
}

static void run(void *argument) {
    const job *g = argument;
    if (g->batch == 0) {
        multiply(g, g->a, g->b, g->c);
        return;
    }
    const size_t bytes = g->batch * sizeof(void *);
    void *const *a = test_gpu_translate(g->a, bytes);
    void *const *b = test_gpu_translate(g->b, bytes);
    void *const *c = test_gpu_translate(g->c, bytes);
    for (int i = 0; i < g->batch; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
            if (c[earlier] != c[i]) continue;
            fprintf(stderr, "simulated BLAS: products %d and %d of a batch write the same matrix\n", earlier, i);
            abort();
        }
        multiply(g, a[i], b[i], c[i]);
    }
}

static status enqueue(handle blas, int op_a, job g) {
    if (op_a != OP_N || (g.op_b != OP_N && g.op_b != OP_T) || g.m < 1 || g.n < 1 || g.k < 1 || g.lda < g.m ||
        g.ldb < (g.op_b == OP_T ? g.n : g.k) || g.ldc < g.m)
        return (status)INVALID;
    test_gpu_task(*(void **)blas, run, &g, sizeof g);
    return (status)SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
status VERSIONED_NAME(Create)(handle *blas) {
    void **current_stream = calloc(1, sizeof *current_stream);
    *blas = (handle)current_stream;
    return *blas ? (status)SUCCESS : (status)INVALID;
}

status VERSIONED_NAME(Destroy)(handle blas) {
    free(blas);
    return (status)SUCCESS;
}

status VERSIONED_NAME(SetStream)(handle blas, stream chosen) {
    *(void **)blas = chosen;
    return (status)SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define ENQUEUE(type, count)                                                                                           \
    enqueue(blas, op_a,                                                                                                \
            (job){type, op_b, m, n, k, cannon_get(type, alpha, 0), cannon_get(type, beta, 0), a, b, c, lda, ldb, ldc,  \
                  count})

#define DEFINE_GEMM(single, batched, T, type)                                                                          \
    status VERSIONED_NAME(single)(handle blas, operation op_a, operation op_b, int m, int n, int k, const T *alpha,    \
                                  const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {            \
        return ENQUEUE(type, 0);                                                                                       \
    }                                                                                                                  \
    status PLAIN_NAME(batched)(handle blas, operation op_a, operation op_b, int m, int n, int k, const T *alpha,       \
                               const T *const a[], int lda, const T *const b[], int ldb, const T *beta, T *const c[],  \
                               int ldc, int count) {                                                                   \
        return count > 0 ? ENQUEUE(type, count) : (status)INVALID;                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_GEMM(Sgemm, SgemmBatched, float, HALO_TYPE_F32)
DEFINE_GEMM(Dgemm, DgemmBatched, double, HALO_TYPE_F64)
DEFINE_GEMM(Cgemm, CgemmBatched, c64, HALO_TYPE_C64)
DEFINE_GEMM(Zgemm, ZgemmBatched, c128, HALO_TYPE_C128)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
