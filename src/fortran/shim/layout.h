/* How two views lie in memory, one against the other. */
#ifndef HALO_FORTRAN_SHIM_LAYOUT_H
#define HALO_FORTRAN_SHIM_LAYOUT_H

#include <halo/view.h>

#include <stdbool.h>

bool halo_f08_layout_empty(const halo_view *view);

/* The same type, extents and strides, at any address. */
bool halo_f08_layout_same(const halo_view *a, const halo_view *b);

/* Whether `part` lies in the memory that `whole` spans. */
bool halo_f08_layout_within(const halo_view *part, const halo_view *whole);

/* Whether it also runs along the axes of `whole`. An array reallocated with another shape may span its old place. */
bool halo_f08_layout_is_section(const halo_view *part, const halo_view *whole);

#endif
