/* For a source that both nvcc and hipcc compile: GPU(Malloc) is cudaMalloc or hipMalloc. */
#ifndef HALO_EXAMPLES_GPU_RUNTIME_H
#define HALO_EXAMPLES_GPU_RUNTIME_H

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

#endif
