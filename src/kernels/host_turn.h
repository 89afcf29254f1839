/* Copies whose source and destination have different fastest axes. */
#ifndef HALO_KERNELS_HOST_TURN_H
#define HALO_KERNELS_HOST_TURN_H

#include "kernels/host_loop.h"

/*
 * The last source's fastest axis, among the first `naxes` of a simplified copy, if that is not the last of them and
 * rows of `row` bytes share cache lines on both. Otherwise -1.
 */
int halo_turn_axis(const halo_copy *copy, int naxes, int64_t row);

/*
 * For a sweep whose outer axis is the source's fastest, and whose `ahead` leads to the ends of the next sweep.
 * With `streams`, whole lines bypass the caches. NULL if the rows must be negated and are not single, dense elements.
 */
halo_loop *halo_loop_for_turn(const halo_sweep *sweep, bool streams);

/* For such a sweep of dense elements, if one of its axes is as short as ghosts are wide; or NULL. */
halo_loop *halo_loop_for_face(const halo_sweep *sweep);

#endif
