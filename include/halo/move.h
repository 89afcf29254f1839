/**
 * @file
 * Moving whole arrays from one split to another: transposes, gather and scatter.
 */
#ifndef HALO_MOVE_H
#define HALO_MOVE_H

#include <halo/view.h>

/**
 * Fills all of `field`, its cells as well as its ghosts, from the own cells of `source`. Every rank makes the same
 * call while the plan is building.
 *
 * Both fields are in one plan, with the same type and further axes. They lie on grids of the same cells and are
 * staggered alike, or both are numbered. Their blocks, widths, layouts and kinds of memory are their own, so a
 * transposition in memory is only other strides. Commit refuses fields that do not fit, and arrays that overlap.
 *
 * The source is only read, and its own ghosts are not filled. It may serve several fields, but can have no source
 * itself. The field's ghosts follow its own grid, walls and stencil. Whatever no block of the source owns, and numbers
 * that it lacks, are left alone. A point that blocks of the source share comes from the one that comes first in the
 * order of halo_field_set_shared(); ::HALO_SHARED_SUM is refused for `field`.
 *
 * A reverse plan is the adjoint: it combines the cells and ghosts of `field` into `source`.
 */
HALO_API halo_status halo_field_set_source(halo_field *field, halo_field *source);

/**
 * Copies the cells of all blocks into one array on the rank `root`. *Collective.*
 *
 * Each call commits a plan, runs it and destroys it. To gather often, to several ranks, or while the program computes,
 * keep a plan with halo_field_set_source().
 *
 * @param grid   the grid
 * @param views  this rank's blocks, as in halo_plan_add_field(). They are only read
 * @param lo     ghost layers below the block on each axis; NULL means none on either side
 * @param hi     ghost layers above it; NULL means `lo`
 * @param whole  on `root`, a view of all the grid's cells, with no ghosts; one for each patch, if the grid has several.
 *               Holes are left alone. Other ranks may pass anything
 * @param root   the same on every rank
 * @param stream as in halo_plan_exchange()
 */
HALO_API halo_status halo_grid_gather(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                                      const halo_view whole[], int root, void *stream);

/**
 * The other way: fills each block, with its ghosts and their corners, from `whole`, which is only read. *Collective.*
 */
HALO_API halo_status halo_grid_scatter(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                                       const halo_view whole[], int root, void *stream);

/**
 * As halo_grid_gather(), for blocks with the points and widths of a pattern. On an axis of ::HALO_POINTS_BOTH, `whole`
 * has one more point than cells. *Collective.*
 */
HALO_API halo_status halo_grid_gather_like(halo_grid *grid, const halo_view views[], halo_field *pattern,
                                           const halo_view whole[], int root, void *stream);

/**
 * As halo_grid_scatter(), with the ghosts that a pattern asks for. Each of a block's own points gets its value from
 * `whole` as it is. On patches, a component, or a field that is not staggered alike on all axes, gets no ghosts, since
 * those may come from its partner: update them together afterwards. *Collective.*
 */
HALO_API halo_status halo_grid_scatter_like(halo_grid *grid, const halo_view views[], halo_field *pattern,
                                            const halo_view whole[], int root, void *stream);

/**
 * Makes three grids of the same cells, whose blocks are pencils along axis 0, 1 and 2. *Collective.*
 *
 * The split is 2DECOMP's. The ranks form `ranks[0]` rows of `ranks[1]` columns, and rank r lies in row `r / ranks[1]`.
 * Of the two axes that a pencil does not span, the rows cut the earlier one and the columns the later one. The last
 * blocks of an axis get the extra cells.
 *
 * @param ctx      the context
 * @param cells    cells on each of the three axes
 * @param periodic 0 or 1 for each of them
 * @param ranks    rows and columns. 0 stands for what the other leaves. With both 0, or NULL, there are as many rows as
 *                 there can be without outnumbering the columns
 * @param pencils  the three new grids
 */
HALO_API halo_status halo_grid_create_pencils(halo_context *ctx, const int64_t cells[], const int periodic[],
                                              const int ranks[], halo_grid *pencils[]);

#endif
