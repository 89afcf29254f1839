/**
 * @file
 * Fields: the arrays and faces of a plan. Unless it says otherwise, a `set` or `add` call needs a building plan
 * and a field on a grid, and is each rank's own choice.
 */
#ifndef HALO_FIELD_H
#define HALO_FIELD_H

#include <halo/view.h>

/** Names any field, face or list, for messages. The text is copied. Allowed in any state but started. */
HALO_API halo_status halo_field_set_name(halo_field *field, const char *name);

/**
 * Points a field, face or list of an idle plan at other arrays, whatever the peers do. The views need the type,
 * extents, strides and kind of memory that it was added with, and any address aligned for the type. An idle plan's
 * arrays may be freed, if it is rebound before its next start.
 */
HALO_API halo_status halo_field_rebind(halo_field *field, const halo_view views[]);

/**
 * The part of a block that reads no ghost, for a stencil that reaches as far as the field is exchanged: what the
 * program may compute while the plan is in flight. `first` is an index into the view, ghosts included. The box may
 * be empty. Allowed in any state.
 */
HALO_API halo_status halo_field_interior(const halo_field *field, int block, int64_t first[], int64_t count[]);

/**
 * The rest of the block, to compute after finish, as `*nboxes` disjoint boxes that are not empty. For a grid of
 * `ndim` axes there are at most `2 * ndim`, each with `ndim` numbers in `first` and in `count`.
 */
HALO_API halo_status halo_field_rim(const halo_field *field, int block, int *nboxes, int64_t first[], int64_t count[]);

/** Fills only the `lo` and `hi` layers nearest the block, of those that the view has. `hi` NULL means `lo`. */
HALO_API halo_status halo_field_set_depth(halo_field *field, const int lo[], const int hi[]);

/**
 * Fills the ghosts in one direction. The first such call replaces the stencil: only the directions that are added
 * are filled, each at most once.
 *
 * @param field       the field
 * @param direction   for each axis, -1 for the ghosts below the block, 1 for those above, 0 for the block's own
 *                    range; not all 0
 * @param ncomponents the length of `components`
 * @param components  distinct indices on the view's first further axis, such as the populations that cross this
 *                    face; NULL means all
 */
HALO_API halo_status halo_field_add_direction(halo_field *field, const int direction[], int ncomponents,
                                              const int components[]);

/**
 * Says what the ghosts beyond one end of an axis receive. The end must be neither periodic nor folded.
 *
 * A mirror stands on the grid's edge: cell -1 - k is the image of cell k, and on a staggered axis point -k is the
 * image of point k, and the point on the wall is no ghost. An image beyond the opposite end follows that end's
 * rule. In a corner, a ghost beyond any end that is left alone is left alone; otherwise the walls apply in axis
 * order, a later one seeing the result of the earlier ones.
 *
 * A mirror through the centres needs 2 cells on the axis. It makes cell -k the image of cell k, and on a staggered axis
 * point -k the image of point k + 1. No wall writes a point within the grid. With ::HALO_POINTS_HIGH or
 * ::HALO_POINTS_LOW, the point on one of the walls is a ghost; a mirror on that wall leaves it alone.
 *
 * `value` points at one element of the field's type for ::HALO_WALL_CONSTANT and ::HALO_WALL_MIRROR_VALUE, and is
 * otherwise ignored. The latter and the odd mirrors are refused for types that have no sign, and the latter for F16.
 * On patches, the wall stands at that end of every patch, wherever the face is not joined.
 */
HALO_API halo_status halo_field_set_wall(halo_field *field, int axis, halo_side side, halo_wall wall,
                                         const void *value);

/**
 * Gives the ghosts that lie over a hole, directly or through a wall or a fold, the one element at `value`. No sign
 * is applied to it.
 */
HALO_API halo_status halo_field_set_hole(halo_field *field, const void *value);

/**
 * A wall of ::HALO_WALL_CONSTANT for a field of records, such as structures: its type is ::HALO_TYPE_BYTE, and its last
 * axis is a further axis of extent `bytes`. Each ghost receives those `bytes` bytes of `record`, which are copied.
 */
HALO_API halo_status halo_field_set_wall_record(halo_field *field, int axis, halo_side side, size_t bytes,
                                                const void *record);

/** As halo_field_set_hole(), for a field of records: see halo_field_set_wall_record(). */
HALO_API halo_status halo_field_set_hole_record(halo_field *field, size_t bytes, const void *record);

/**
 * Says what happens to shared points, on every rank alike. The default is ::HALO_SHARED_KEEP.
 *
 * A point's owner is the block of the first cell around it that a block owns. Cell i comes before cell i - 1, and
 * earlier axes change slowest: in two dimensions (i, j), (i, j - 1), (i - 1, j), (i - 1, j - 1). The two ends of a
 * periodic axis are the same point, also within one block. With ::HALO_SHARED_OWNER_BELOW, cell i - 1 comes before
 * cell i. On a join, the patch with the first such cell owns the point, and of several the one with the lowest number.
 * A block's own shared points are updated whatever the stencil, depth and directions.
 */
HALO_API halo_status halo_field_set_shared(halo_field *field, halo_shared shared);

/**
 * Declares the field to be the component along `axis` of a vector, on its own: it changes sign wherever a fold or a
 * join reverses that axis. Refused for types that have no sign. See also halo_plan_set_vector().
 */
HALO_API halo_status halo_field_set_component(halo_field *field, int axis);

/**
 * Makes the field change sign each time that it wraps round a periodic axis, on every rank alike. Refused for types
 * that have no sign, and for an axis along which a fold runs.
 */
HALO_API halo_status halo_field_set_antiperiodic(halo_field *field, int axis);

/**
 * Sets to zero the points that folds or joins turn onto themselves, and their ghosts, on every rank alike: the pivots
 * of a fold, and the corners of a cube. A vector has no direction there. Without this call such a point keeps its
 * value.
 */
HALO_API halo_status halo_field_set_zero_pivots(halo_field *field);

/**
 * Sends only the first `count` elements of a face from now on; the receiver's other elements stay as they are.
 *
 * A first call while the plan is building makes the face variable; later calls need an idle plan. Both ends of a
 * variable face must be contiguous, and its plan neither reversed nor host-free. If a rank sends one to itself,
 * both ends must be in the same kind of memory.
 */
HALO_API halo_status halo_field_set_count(halo_field *field, int64_t count);

/**
 * For a face of an idle plan: the elements that it sends, or that it received in the last exchange (0 before the
 * first, and from `MPI_PROC_NULL`).
 */
HALO_API halo_status halo_field_count(const halo_field *field, int64_t *count);

#endif
