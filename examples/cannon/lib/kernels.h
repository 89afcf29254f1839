/* The two GPU kernels, each one text for CUDA and HIP, and the host's twin of the norm. Failures are gpu_error()'s. */
#ifndef CANNON_KERNELS_H
#define CANNON_KERNELS_H

#include "scalar.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const char cannon_norm_source[], cannon_transpose_source[];

/* Each compiles its kernel, once in the process. */
bool cannon_build_norm(void);
bool cannon_build_transpose(void);

/* The Frobenius norm of a block. It is scaled, so that squares neither overflow nor vanish. */
double cannon_norm_on_host(halo_datatype type, const void *block, size_t bytes);

/* Where a block lies, in elements. */
typedef struct {
    long long offset, rows, columns;
} cannon_shape;

/* Blocks on the GPU. Without `shapes`, which is on the GPU too, all have the largest shape and lie side by side. */
typedef struct {
    const void *values;
    const cannon_shape *shapes;
    long long count, rows, columns; /* the most that any has */
} cannon_blocks;

/* The doubles for each block that `norms` needs. The first `count` of them get the results. */
enum { CANNON_NORM_ROOM = 1 + 4 + 32 };

/* The same for each of the blocks. `norms` is on the GPU. */
bool cannon_norms_on_gpu(halo_datatype type, cannon_blocks blocks, double *norms, void *stream);

/* Writes the transpose of each block at the same offset of `to`. */
bool cannon_transpose_on_gpu(halo_datatype type, cannon_blocks blocks, void *to, void *stream);

#ifdef __cplusplus
}
#endif

#endif
