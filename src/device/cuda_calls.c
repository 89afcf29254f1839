#include "device/cuda_calls.h"

static const char *const files[] = {"libcuda.so.1", NULL};
static const char *const symbols[] = {FUNCTIONS(HALO_SYMBOL) NULL};

halo_cuda_functions halo_cuda;
halo_loader halo_cuda_loader = {files, NULL, symbols, &halo_cuda, false};

halo_status halo_cuda_check(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS) return HALO_OK;
    const char *reason = result == CUDA_ERROR_STUB_LIBRARY ? "this libcuda is the toolkit's stub, not a driver" : NULL;
    if (!reason) halo_cuda.cuGetErrorName(result, &reason);
    return halo_adapter_fail(call, (int)result, reason, result == CUDA_ERROR_OUT_OF_MEMORY);
}
