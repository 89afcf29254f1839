/* The threads and buffers of OpenBLAS. With any other BLAS these calls do next to nothing. */
#ifndef CANNON_BLAS_H
#define CANNON_BLAS_H

#include <stdbool.h>

/*
 * Gives this rank at most `cores` threads, unless the environment names a number. Under a limit on address space it
 * also makes OpenBLAS take its buffers now, and fails if there is no room for one.
 */
bool blas_start(int cores);

/*
 * The OpenMP threads of a sparse multiply: as many as the BLAS has, unless OMP_NUM_THREADS names a number. Under a
 * limit on address space it is one, because each thread that calls OpenBLAS would take another buffer.
 */
int blas_team(void);

/* While such a team multiplies, the BLAS has no threads of its own: they would compete, and could change bits. */
void blas_yield_to_team(bool yields);

/* The BLAS, with the kernels that it chose, where it tells. */
const char *blas_describe(void);

#endif
