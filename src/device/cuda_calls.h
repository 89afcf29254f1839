/* The functions of CUDA's driver API that the adapter loads, and how it calls them. */
#ifndef HALO_DEVICE_CUDA_CALLS_H
#define HALO_DEVICE_CUDA_CALLS_H

#include "device/adapter.h"

#include <cuda.h>

/* clang-format off */
#if CUDA_VERSION >= 12000
#define FUNCTIONS_OF_12(X) X(cuCtxGetId)
#else
#define FUNCTIONS_OF_12(X)
#endif

#define FUNCTIONS(X)                                                                                                   \
    X(cuInit) X(cuGetErrorName) X(cuPointerGetAttributes) X(cuThreadExchangeStreamCaptureMode)                         \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceGetPCIBusId)               \
    X(cuDevicePrimaryCtxRetain) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent)           \
    X(cuCtxGetDevice) X(cuCtxGetStreamPriorityRange) X(cuCtxSynchronize)                                               \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyAsync)                                     \
    X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamIsCapturing) X(cuStreamWaitEvent)                       \
    X(cuMemHostRegister) X(cuMemHostUnregister) X(cuMemHostGetDevicePointer)                                           \
    X(cuStreamWriteValue32) X(cuStreamWaitValue32) X(cuStreamBatchMemOp) X(cuStreamQuery)                              \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery)                                                \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel)                                     \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle) X(cuIpcCloseMemHandle) FUNCTIONS_OF_12(X)

typedef struct { FUNCTIONS(HALO_MEMBER) } halo_cuda_functions;
/* clang-format on */

/* Filled once the loader is ready. */
extern halo_cuda_functions halo_cuda;
extern halo_loader halo_cuda_loader;

extern const halo_device_ops halo_cuda_ops;

halo_status halo_cuda_check(CUresult result, const char *call);

#define CALL(function, ...) halo_cuda_check(halo_cuda.function(__VA_ARGS__), #function)

static inline CUdeviceptr address(const void *data) {
    return (CUdeviceptr)(uintptr_t)data;
}

#endif
