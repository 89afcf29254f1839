/**
 * @file
 * Patterns, and the updates that use them: one call for each place at which a model fills ghosts.
 *
 * Every rank makes the same updates on a grid in the same order, with the same *combination*: the number of arrays,
 * their patterns, types and further axes, the depth, the operation and the name. Addresses, layouts and kinds of memory
 * are each rank's own, and may change at any call.
 *
 * A new combination is committed by all ranks together, and a mistake then fails it on all of them. A known one
 * involves only the neighbours. A rank's bad argument then fails the update there and on those that it sends to. Ranks
 * that disagree get ::HALO_ERR_MISMATCH or wait for each other; they never take one update's ghosts for another's.
 * After such a mismatch, a timeout or a failure in transit, that combination is refused with ::HALO_ERR_STATE. The
 * others go on, except in the cases that the manual lists under "After a failure".
 */
#ifndef HALO_PATTERN_H
#define HALO_PATTERN_H

#include <halo/view.h>

/** As a depth: all the layers that each pattern has. */
#define HALO_DEPTH_ALL (-1)

typedef struct halo_update halo_update; /**< An update that has begun. It lives until its end. */

/**
 * Makes a pattern: a field with no array, which lives as long as the grid. Every rank makes the same patterns in the
 * same order.
 *
 * Until its first use it takes the `halo_field_set_*` and halo_field_add_direction() calls that describe geometry. One
 * that fails makes every use of the pattern fail. A pattern has no type, so the value of a wall or a hole is a
 * `double`. It is converted to each array's type, which must hold it exactly unless it is made of floats or doubles.
 *
 * @param grid    the grid
 * @param points  a `halo_points` for each axis, as in halo_plan_add_staggered(); NULL means the centres of cells
 * @param lo      ghost layers below the block on each axis
 * @param hi      ghost layers above it; NULL means `lo`
 * @param stencil whether edges and corners are filled
 * @param pattern the new pattern
 */
HALO_API halo_status halo_grid_add_pattern(halo_grid *grid, const int points[], const int lo[], const int hi[],
                                           halo_stencil stencil, halo_field **pattern);

/**
 * As halo_plan_add_field(), with all the settings of a pattern of `grid`. The new field can be changed further. `field`
 * may be NULL.
 */
HALO_API halo_status halo_plan_add_like(halo_plan *plan, const halo_grid *grid, const halo_view views[],
                                        halo_field *pattern, halo_field **field);

/**
 * Fills the ghosts of arrays, each as its pattern says, in one message to each peer. halo uses the arrays for this call
 * only. *Collective.*
 *
 * Arrays that follow one another are one vector if they have the same type and further axes, and their patterns are
 * components along ascending axes, as in (u, v).
 *
 * @param grid    the grid
 * @param narrays the number of arrays, 1 or more
 * @param views   as in halo_grid_update()
 * @param like    for each array, a pattern of this grid
 * @param depth   fills no more layers than this on any side; or ::HALO_DEPTH_ALL. It is an error if a pattern has fewer
 *                layers on every side
 * @param name    of the call site, for messages, statistics and traces; or NULL
 * @param stream  as in halo_plan_exchange()
 */
HALO_API halo_status halo_grid_update_like(halo_grid *grid, int narrays, const halo_view views[],
                                           halo_field *const like[], int depth, const char *name, void *stream);

/**
 * The reverse of halo_grid_update_like(), as in halo_plan_set_reverse(): each ghost is combined by `op` into the
 * element that would have filled it, and keeps its own value. *Collective.*
 */
HALO_API halo_status halo_grid_update_reverse(halo_grid *grid, int narrays, const halo_view views[],
                                              halo_field *const like[], int depth, halo_op op, const char *name,
                                              void *stream);

/**
 * Begins an update, forward with ::HALO_OP_NONE and otherwise in reverse. *Collective.* Only a new combination, and
 * any under `check=on`, waits for other ranks.
 *
 * Until its end the arrays must stay, and the rules of halo_plan_start() hold for them. Any number of updates may be
 * in flight, also of one combination. They may end in any order, but whenever an update begins, the same ones must be
 * in flight on every rank. So that they are, the failure of a known combination is reported only by the end.
 */
HALO_API halo_status halo_grid_update_begin(halo_grid *grid, int narrays, const halo_view views[],
                                            halo_field *const like[], int depth, halo_op op, const char *name,
                                            void *stream, halo_update **update);

/** Makes progress, and sets `*done` to 1 if the end would not wait for a peer, else to 0. The end is still due. */
HALO_API halo_status halo_update_test(halo_update *update, int *done);

/**
 * Completes an update, as halo_plan_finish() does. The update is then over, also after a failure, except that after
 * ::HALO_ERR_TIMEOUT, or ::HALO_ERR_UNSUPPORTED for a stream that is being captured, it is still in flight.
 */
HALO_API halo_status halo_update_end(halo_update *update, void *stream);

#endif
