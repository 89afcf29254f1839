/* For nvcc and for hipcc. */
#include "gpu.h"

#include "../common/gpu_runtime.h"

#include <stdio.h>
#include <stdlib.h>

static void check(GPU(Error_t) error) {
    if (error == GPU(Success)) return;
    fprintf(stderr, "fortran_device: the GPU runtime failed: %s\n", GPU(GetErrorString)(error));
    exit(EXIT_FAILURE);
}

void gpu_select(int rank) {
    int devices = 0;
    check(GPU(GetDeviceCount)(&devices));
    check(GPU(SetDevice)(devices > 0 ? rank % devices : 0));
}

void *gpu_alloc(size_t bytes) {
    void *data = NULL;
    check(GPU(Malloc)(&data, bytes));
    return data;
}

void gpu_free(void *data) {
    check(GPU(Free)(data));
}

void gpu_upload(void *to, const void *from, size_t bytes) {
    check(GPU(Memcpy)(to, from, bytes, GPU(MemcpyHostToDevice)));
}

void gpu_download(void *to, const void *from, size_t bytes) {
    check(GPU(Memcpy)(to, from, bytes, GPU(MemcpyDeviceToHost)));
}

__global__ static void shift(double *to, const double *from, int nx) {
    const int row = nx + 2, j = blockIdx.x + 1;
    for (int i = threadIdx.x + 1; i <= nx; i += blockDim.x) to[i + j * row] = from[i - 1 + (j - 1) * row];
}

void gpu_shift(double *to, const double *from, int nx, int ny) {
    if (ny > 0) shift<<<ny, 128>>>(to, from, nx);
    check(GPU(GetLastError)());
}
