#include "gpu_blas.h"

#include "gpu_driver.h"

/* CUBLAS_OP_N and HIPBLAS_OP_N. In both libraries the next value asks for the transpose. */
enum { CUBLAS_PLAIN = 0, HIPBLAS_PLAIN = 111 };

/* The two libraries, and the four types, differ only in what these pointers point at. */
static struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    int (*gemm[4])(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a, int lda,
                   const void *b, int ldb, const void *beta, void *c, int ldc);
    int (*batch[4])(void *handle, int op_a, int op_b, int m, int n, int k, const void *alpha, const void *a, int lda,
                    const void *b, int ldb, const void *beta, void *c, int ldc, int count);
} blas;

static bool load(void) {
    static const char *const cuda[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", NULL};
    static const char *const hip[] = {"libhipblas.so.3", "libhipblas.so.2", "libhipblas.so.1", "libhipblas.so.0", NULL};
    static const gpu_symbol symbols[] = {
        {&blas.destroy, "cublasDestroy_v2", "hipblasDestroy"},
        {&blas.set_stream, "cublasSetStream_v2", "hipblasSetStream"},
        {&blas.gemm[0], "cublasSgemm_v2", "hipblasSgemm"},
        {&blas.gemm[1], "cublasDgemm_v2", "hipblasDgemm"},
        {&blas.gemm[2], "cublasCgemm_v2", "hipblasCgemm"},
        {&blas.gemm[3], "cublasZgemm_v2", "hipblasZgemm"},
        {&blas.batch[0], "cublasSgemmBatched", "hipblasSgemmBatched"},
        {&blas.batch[1], "cublasDgemmBatched", "hipblasDgemmBatched"},
        {&blas.batch[2], "cublasCgemmBatched", "hipblasCgemmBatched"},
        {&blas.batch[3], "cublasZgemmBatched", "hipblasZgemmBatched"},
        {&blas.create, "cublasCreate_v2", "hipblasCreate"},
    };
    const gpu_vendor vendor = gpu_vendor_in_use();
    return blas.create || gpu_load(vendor, vendor == GPU_CUDA ? cuda : hip, symbols, sizeof symbols / sizeof *symbols);
}

static bool check(int status, const char *action) {
    return status == 0 ||
           gpu_fail("%s cannot %s: status %d", gpu_vendor_in_use() == GPU_CUDA ? "cuBLAS" : "hipBLAS", action, status);
}

bool cannon_blas_create(void *stream, void **handle) {
    return load() && check(blas.create(handle), "start") && check(blas.set_stream(*handle, stream), "use a stream");
}

void cannon_blas_destroy(void *handle) {
    if (handle) blas.destroy(handle);
}

static int routine(halo_datatype type) {
    return 2 * cannon_is_complex(type) + !cannon_is_single(type);
}

static int operation(bool transposed) {
    return (gpu_vendor_in_use() == GPU_CUDA ? CUBLAS_PLAIN : HIPBLAS_PLAIN) + transposed;
}

bool cannon_blas_gemm(void *handle, const cannon_gemm *gemm, const void *a, const void *b, void *c) {
    return check(blas.gemm[routine(gemm->type)](handle, operation(false), operation(gemm->b_transposed), gemm->m,
                                                gemm->n, gemm->k, gemm->alpha, a, gemm->m, b,
                                                gemm->b_transposed ? gemm->n : gemm->k, gemm->beta, c, gemm->m),
                 "multiply");
}

bool cannon_blas_gemm_batch(void *handle, const cannon_gemm *gemm, const void *a, const void *b, void *c, int count) {
    return check(blas.batch[routine(gemm->type)](handle, operation(false), operation(gemm->b_transposed), gemm->m,
                                                 gemm->n, gemm->k, gemm->alpha, a, gemm->m, b,
                                                 gemm->b_transposed ? gemm->n : gemm->k, gemm->beta, c, gemm->m, count),
                 "multiply a batch");
}
