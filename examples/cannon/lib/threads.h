/* OpenMP, if the compiler was asked for it. */
#ifndef CANNON_THREADS_H
#define CANNON_THREADS_H

#ifdef _OPENMP
#include <omp.h>
#define CANNON_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define CANNON_OMP(...) CANNON_PRAGMA(omp __VA_ARGS__)
#else
#define CANNON_OMP(...)
#endif

/* The threads that a multiply gets if it asks for so many, or with 0 for the default. */
static inline int cannon_threads(int wanted) {
#ifdef _OPENMP
    return wanted > 0 ? wanted : omp_get_max_threads();
#else
    (void)wanted;
    return 1;
#endif
}

#endif
