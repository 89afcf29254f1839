/**
 * @file
 * Grids: which rank owns which cells. Cells are numbered from 0.
 */
#ifndef HALO_GRID_H
#define HALO_GRID_H

#include <halo/view.h>

/**
 * Splits a grid into one block per rank. *Collective.*
 *
 * The first blocks of an axis get the extra cells; blocks may be empty. With `ranks` given in full, ranks lie as
 * in `MPI_Cart_create` without reordering. Otherwise halo places them to keep the surface between nodes small,
 * then that between NUMA domains, and where splits tie it avoids cutting the last axis.
 *
 * @param ctx      the context
 * @param ndim     from 1 to ::HALO_MAX_DIMS
 * @param cells    cells on each axis, 1 or more
 * @param periodic 0 or 1 for each axis
 * @param ranks    blocks on each axis; NULL, or 0 on an axis, lets halo choose
 * @param grid     the new grid
 */
HALO_API halo_status halo_grid_create(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                                      const int ranks[], halo_grid **grid);

/**
 * As halo_grid_create(), for arrays in the given memory order: it names the axis that halo avoids cutting.
 * *Collective.*
 */
HALO_API halo_status halo_grid_create_ordered(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                                              const int ranks[], halo_order order, halo_grid **grid);

/**
 * Describes a grid that the program has split. *Collective.* Each rank names its own 0 or more blocks, with
 * `ndim` numbers each in `first` and `count`. Blocks may be empty and may leave holes, but may not overlap.
 */
HALO_API halo_status halo_grid_create_blocks(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                                             int nblocks, const int64_t first[], const int64_t count[],
                                             halo_grid **grid);

/**
 * Folds one end of an axis onto itself, as the tripolar grids of ocean models do. Every rank makes the same call
 * before it adds fields on the grid; commit checks that.
 *
 * `axis` must not be periodic. `along` must be periodic, with an even number of cells N. With M cells on `axis`,
 * cell (i, j), where i lies on `along`, is the same place as:
 *
 * | Pivot  | High side                       | Low side                    |
 * |--------|---------------------------------|-----------------------------|
 * | CORNER | (N - 1 - i, 2M - 1 - j)         | (N - 1 - i, -1 - j)         |
 * | CENTER | ((N - i) mod N, 2M - 2 - j)     | ((N - i) mod N, -j)         |
 * | SIDE   | (N - 1 - i, 2M - 2 - j)         | (N - 1 - i, -j)             |
 * | POLE   | ((i + N / 2) mod N, 2M - 1 - j) | ((i + N / 2) mod N, -1 - j) |
 *
 * Staggered points turn about the same pivot. Whatever lies beyond the line through the pivot is a ghost. Two
 * places on that line that the fold lays on one another are a shared point (halo_field_set_shared()), owned by the
 * one with the lower array index. The components of a vector along `axis` and `along` change sign across a fold, and
 * also across a pole: see halo_plan_set_vector().
 */
HALO_API halo_status halo_grid_add_fold(halo_grid *grid, int axis, halo_side side, int along, halo_pivot pivot);

/** The grid's axes, cells and periodicity, as they were given. Any output may be NULL. */
HALO_API halo_status halo_grid_shape(const halo_grid *grid, int *ndim, int64_t cells[], int periodic[]);

/** The number of blocks on this rank, empty ones included. */
HALO_API halo_status halo_grid_block_count(const halo_grid *grid, int *nblocks);

/** The first cell and the size of this rank's block number `block`, from 0. Either output may be NULL. */
HALO_API halo_status halo_grid_block(const halo_grid *grid, int block, int64_t first[], int64_t count[]);

/** The rank that owns a cell, or `MPI_PROC_NULL` in a hole or beyond an end. Periodic axes wrap. */
HALO_API halo_status halo_grid_owner(const halo_grid *grid, const int64_t cell[], int *rank);

/**
 * The block that halo_grid_create_ordered() would give to `rank`, among `nranks` ranks that fill nodes of
 * `ranks_per_node` in rank order. It needs neither a context nor MPI.
 */
HALO_API halo_status halo_grid_preview(int ndim, const int64_t cells[], const int periodic[], const int ranks[],
                                       halo_order order, int nranks, int ranks_per_node, int rank, int64_t first[],
                                       int64_t count[]);

/**
 * Fills the ghosts of one or more arrays, which halo uses for this call only. *Collective.*
 *
 * Every rank makes the same updates in the same order, with the same number of arrays, types, further axes, widths
 * and stencil. Addresses, layouts and kinds of memory are each rank's own, and may change at any call.
 *
 * It is halo_grid_update_like() for scalars at the centres of cells, and pattern.h has the rules that they share.
 * Across a fold, vectors and staggered points need that call.
 *
 * @param grid    the grid
 * @param narrays the number of arrays, 1 or more
 * @param views   for each array in turn, one view per local block. A rank with no blocks passes one view per
 *                array; of that view and of an empty block's, only the type and the further axes count
 * @param lo      ghost layers below the block on each axis
 * @param hi      ghost layers above it; NULL means `lo`
 * @param stencil whether edges and corners are filled
 * @param stream  as in halo_plan_exchange()
 */
HALO_API halo_status halo_grid_update(halo_grid *grid, int narrays, const halo_view views[], const int lo[],
                                      const int hi[], halo_stencil stencil, void *stream);

/** Destroys a grid with no update in flight, and its patterns. Plans that were built on it are not affected. */
HALO_API halo_status halo_grid_destroy(halo_grid *grid);

#endif
