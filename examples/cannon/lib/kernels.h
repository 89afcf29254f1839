/* The two GPU kernels, each one text for CUDA and HIP, and the host's twin of the norm. Failures are gpu_error()'s. */
#ifndef CANNON_KERNELS_H
#define CANNON_KERNELS_H

#include "store.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const char cannon_norm_source[], cannon_transpose_source[];

/* Each compiles its kernel, once in the process. */
bool cannon_build_norm(void);
bool cannon_build_transpose(void);

/* The Frobenius norm of a block. It is scaled, so that squares neither overflow nor vanish. */
double cannon_norm_on_host(halo_datatype type, const void *block, size_t bytes);

/* The same for each block at `values`, which lie as in `store`. Both addresses are on the GPU. */
bool cannon_norms_on_gpu(halo_datatype type, const cannon_store *store, const void *values, double *norms,
                         void *stream);

/* Transposes each block at `from`, which lie as in `store`. */
bool cannon_transpose_on_gpu(halo_datatype type, const cannon_store *store, const void *from, void *to, void *stream);

#ifdef __cplusplus
}
#endif

#endif
