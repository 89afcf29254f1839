/* The GPU work of main.f90, all on the default stream. A failure ends the program. */
#ifndef HALO_EXAMPLES_FORTRAN_DEVICE_GPU_H
#define HALO_EXAMPLES_FORTRAN_DEVICE_GPU_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void gpu_select(int rank);
void *gpu_alloc(size_t bytes);
void gpu_free(void *data);
void gpu_upload(void *to, const void *from, size_t bytes);
void gpu_download(void *to, const void *from, size_t bytes);

/* to(i, j) = from(i - 1, j - 1) on `nx` by `ny` cells, in Fortran arrays with one ghost layer. */
void gpu_shift(double *to, const double *from, int nx, int ny);

#ifdef __cplusplus
}
#endif

#endif
