/**
 * @file
 * Views: strided arrays, passed by value. A view owns nothing.
 *
 * A bad argument gives an invalid view, which stays invalid through further slices and permutations, and which
 * the call that receives it reports.
 */
#ifndef HALO_VIEW_H
#define HALO_VIEW_H

#include <halo/types.h>

/** A strided array. This layout never changes. `data` and the strides must be aligned for the type. */
typedef struct {
    void *data;                    /**< Element (0, ..., 0). */
    halo_datatype type;            /**< The type of each element. */
    halo_memory memory;            /**< Where the elements live. */
    int ndim;                      /**< From 0, for one element, to ::HALO_MAX_DIMS. */
    int reserved;                  /**< Zero. */
    int64_t extent[HALO_MAX_DIMS]; /**< Elements on each axis. */
    int64_t stride[HALO_MAX_DIMS]; /**< In bytes, of either sign. */
} halo_view;

/** A view of an array with no gaps, in ::HALO_MEMORY_AUTO. */
HALO_API halo_view halo_view_dense(void *data, halo_datatype type, int ndim, const int64_t extent[], halo_order order);

/** Elements `first`, `first + step`, ... of one axis, `count` in all. `step` may be negative, but not zero. */
HALO_API halo_view halo_view_slice(halo_view view, int axis, int64_t first, int64_t count, int64_t step);

/** The same elements, with new axis `i` being old axis `axes[i]`. */
HALO_API halo_view halo_view_permute(halo_view view, const int axes[]);

/**
 * The smallest range of memory that holds every element.
 * @param view   the view
 * @param offset the range's start, in bytes from `data`: zero or negative
 * @param bytes  its length; 0 for an empty view
 */
HALO_API halo_status halo_view_span(const halo_view *view, int64_t *offset, int64_t *bytes);

/** Sets `*contiguous` to 1 if the elements lie side by side in index order, so need no packing; else to 0. */
HALO_API halo_status halo_view_is_contiguous(const halo_view *view, int *contiguous);

#endif
