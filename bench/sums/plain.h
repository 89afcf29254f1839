/* The baseline of the exact sum. */
#ifndef BENCH_SUMS_PLAIN_H
#define BENCH_SUMS_PLAIN_H

#include <halo/view.h>

/*
 * Of a dense array of three axes in Fortran's order, without `width` ghosts on the first two. Floats are summed as
 * doubles, and I32 as I64.
 */
double plain_sum(const halo_view *view, int width);

#endif
