/**
 * @file
 * Plans: describe an exchange, commit it, and run it many times.
 *
 * A plan is *building* (add, set) until commit, then *idle* (rebind, start, destroy) or *started* (test, finish).
 * A call in the wrong state returns ::HALO_ERR_STATE and changes nothing. A building plan remembers a failed add
 * or set, and its commit then fails on every rank with that status. After a failed commit, or a transport or
 * device error, a plan can only be destroyed.
 *
 * A plan copies what it needs from a grid, a view or an array of numbers. Only an exchange touches the arrays.
 * No element that a plan writes may be read or written by another of its copies, except for values that are
 * combined; commit refuses such overlaps where it sees them. Interleaved views are legal.
 */
#ifndef HALO_PLAN_H
#define HALO_PLAN_H

#include <halo/view.h>

/** Creates an empty plan, which inherits the context's options. */
HALO_API halo_status halo_plan_create(halo_context *ctx, halo_plan **plan);

/** Names a plan, for messages, statistics and traces. The text is copied. Allowed in any state but started. */
HALO_API halo_status halo_plan_set_name(halo_plan *plan, const char *name);

/**
 * Adds an array whose ghosts are filled from the blocks that own them.
 *
 * A view's first axes are the grid's, in any memory order, and cover exactly `lo + count + hi` cells; further axes
 * travel whole. Every rank adds the same fields in the same order, with the same type and further axes. Widths,
 * stencil, layout and kind of memory are each rank's own. A ghost that no block owns is left untouched.
 *
 * @param plan    a building plan
 * @param grid    a grid of the plan's context
 * @param views   one per local block. An empty block's is ignored, and a rank with no cells may pass NULL.
 *                `data` may be NULL until the first start, if `memory` is named
 * @param lo      ghost layers below the block on each axis
 * @param hi      ghost layers above it; NULL means `lo`
 * @param stencil whether edges and corners are filled
 * @param field   the field's handle; may be NULL
 */
HALO_API halo_status halo_plan_add_field(halo_plan *plan, const halo_grid *grid, const halo_view views[],
                                         const int lo[], const int hi[], halo_stencil stencil, halo_field **field);

/**
 * As halo_plan_add_field(), for values on the faces, edges or nodes of cells.
 *
 * `staggered` holds a ::halo_points for each axis of the grid, the same on every rank. With ::HALO_POINTS_BOTH, which
 * is 1, a block of `count` cells holds `count + 1` points, and the view covers `lo + count + 1 + hi`. Blocks that touch
 * thus share points: see halo_field_set_shared(). With the others, the view has the shape of one for cells.
 */
HALO_API halo_status halo_plan_add_staggered(halo_plan *plan, const halo_grid *grid, const halo_view views[],
                                             const int staggered[], const int lo[], const int hi[],
                                             halo_stencil stencil, halo_field **field);

/**
 * Adds a face to send to `peer`, which may be this rank, or `MPI_PROC_NULL` for nothing.
 *
 * Faces match by peer and tag (any `int` from 0), and repeats in the order added. The two need the same type and
 * number of elements, which pair up in index order, last axis fastest. `field` may be NULL.
 */
HALO_API halo_status halo_plan_add_send(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field);

/** Adds a face to receive from `peer`: see halo_plan_add_send(). */
HALO_API halo_status halo_plan_add_recv(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field);

/**
 * Declares fields of one grid to be the components of a vector: `components[a]` points along axis `a`, and may be
 * NULL. A component changes sign across a fold or a join that reverses its axis. Across a join that turns its axis into
 * another, it takes the values of that component, which must then be there, with the turned staggering and the same
 * type, further axes and rule for shared points, on every rank alike. Walls take their sign from ::halo_wall alone.
 * `count` is at most the grid's number of axes. Refused for types that have no sign.
 */
HALO_API halo_status halo_plan_set_vector(halo_plan *plan, int count, halo_field *const components[]);

/**
 * Reverses the plan, on every rank alike: each ghost is combined into the element that would have filled it, and
 * keeps its own value; faces and lists run from receiver to sender. Constants contribute nothing.
 *
 * Contributions are read as they were at start, and combine in an order fixed by the geometry, so the bits are
 * the same on every run, route and device.
 */
HALO_API halo_status halo_plan_set_reverse(halo_plan *plan, halo_op op);

/**
 * Makes a building plan remember an error of the caller's, so that its commit fails on every rank with `reason`
 * instead of leaving them waiting. It is meant for wrappers that check arguments of their own, and returns
 * ::HALO_ERR_ARGUMENT.
 */
HALO_API halo_status halo_plan_fail(halo_plan *plan, const char *reason);

/**
 * Matches the ranks' descriptions, picks the routes and builds the kernels. *Collective.* `options`, which may be
 * NULL, override the context's. A plan with device fields belongs to the GPU that holds them.
 */
HALO_API halo_status halo_plan_commit(halo_plan *plan, const char *options);

/**
 * A committed plan's peers, bytes, routes and the reasons for them, as text for people. It is valid as long as the
 * plan. The wording may change between releases.
 */
HALO_API halo_status halo_plan_describe(const halo_plan *plan, const char **text);

/** The number of fields, faces and lists that were added. */
HALO_API halo_status halo_plan_field_count(const halo_plan *plan, int *count);

/** The handle of the field, face or list that was added as number `index`, from 0. */
HALO_API halo_status halo_plan_field(const halo_plan *plan, int index, halo_field **field);

/**
 * Moves every field, face and list of an idle plan that lies within the span of `from` to the same place in the
 * array whose element (0, ..., 0) is at `to`. A face for `MPI_PROC_NULL` counts as lying there.
 *
 * It is an error if one lies there in part, or if none does, unless `from` is empty or the plan has nothing to exchange
 * on this rank. So is a span into which a rebind since the last exchange has brought some of them, beside others: that
 * is what the first of two calls does when two arrays trade places. halo_plan_rebind_arrays() does that in one.
 */
HALO_API halo_status halo_plan_rebind_array(halo_plan *plan, const halo_view *from, void *to);

/**
 * As halo_plan_rebind_array() for `count` arrays at once, so that they may trade places: what lies within `from[i]`
 * before the call moves to `to[i]`. Nothing may lie within two of them. On failure nothing has moved.
 */
HALO_API halo_status halo_plan_rebind_arrays(halo_plan *plan, int count, const halo_view from[], void *const to[]);

/**
 * Starts an exchange, and returns without waiting for any peer.
 *
 * Until finish, the program may read what the plan does not write, and write what it neither reads nor writes.
 * Any number of plans may be in flight, started and finished in orders that differ between ranks. A rank with
 * nothing to exchange need not call.
 *
 * `stream` is a `cudaStream_t` or `hipStream_t`, NULL for the default one. Device fields are read and written only
 * after what is on the stream now. Host fields ignore it, except on a GPU whose kernels can use the memory of malloc:
 * there start first waits for a stream that is not NULL.
 */
HALO_API halo_status halo_plan_start(halo_plan *plan, void *stream);

/** Makes progress, and sets `*done` to 1 if finish would not wait for a peer, else to 0. Finish is still due. */
HALO_API halo_status halo_plan_test(halo_plan *plan, int *done);

/**
 * Completes an exchange. Host ghosts are filled on return; what is put on `stream` afterwards sees device ghosts.
 *
 * It moves all started plans while it waits, and may wait until a peer next calls halo. So between start and
 * finish do not block, outside halo, on something that a peer does only after its own finish.
 *
 * After ::HALO_ERR_TIMEOUT the plan is still started: finish again, or end the job.
 */
HALO_API halo_status halo_plan_finish(halo_plan *plan, void *stream);

/** Start, then finish. */
HALO_API halo_status halo_plan_exchange(halo_plan *plan, void *stream);

/** One figure of a committed plan, on this rank. */
HALO_API halo_status halo_plan_stat(const halo_plan *plan, halo_stat stat, double *value);

/** One figure of a committed plan over all ranks, so that imbalance shows. *Collective.* Outputs may be NULL. */
HALO_API halo_status halo_plan_stat_summary(const halo_plan *plan, halo_stat stat, double *min, double *mean,
                                            double *max);

/** Destroys a plan that is not started, with its fields. In host-free mode, its queued exchanges run first. */
HALO_API halo_status halo_plan_destroy(halo_plan *plan);

#endif
