/* The threads and buffers of OpenBLAS. With any other BLAS these calls do next to nothing. */
#ifndef CANNON_BLAS_H
#define CANNON_BLAS_H

#include <stdbool.h>

/*
 * Gives this rank at most `cores` threads, unless the environment names a number. Under a limit on address space it
 * also makes OpenBLAS take its buffers now, and fails if there is no room for one.
 */
bool blas_start(int cores);

/* The BLAS, with the kernels that it chose, where it tells. */
const char *blas_describe(void);

#endif
