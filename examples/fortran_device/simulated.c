/* gpu.cu for the simulated GPU of the tests, which cannot run a compiled kernel. */
#include "gpu.h"

#include <sim/gpu.h>

void gpu_select(int rank) {
    (void)rank;
    test_gpu_require();
}

void *gpu_alloc(size_t bytes) {
    return test_gpu_alloc(TEST_GPU_PLAIN, bytes);
}

void gpu_free(void *data) {
    test_gpu_free(TEST_GPU_PLAIN, data);
}

void gpu_upload(void *to, const void *from, size_t bytes) {
    test_gpu_upload(to, from, bytes, NULL);
}

void gpu_download(void *to, const void *from, size_t bytes) {
    test_gpu_download(to, from, bytes, NULL);
}

void gpu_shift(double *to, const double *from, int nx, int ny) {
    const size_t row = (size_t)nx + 2;
    for (size_t j = 1; j <= (size_t)ny; j++)
        test_gpu_copy(to + 1 + j * row, from + (j - 1) * row, (size_t)nx * sizeof *to, NULL);
}
