/**
 * @file
 * Grids of patches: boxes of cells with axes of their own, joined face to face, as in multi-block meshes and on the
 * cubed sphere. Fields, updates and reverse plans work on them as on any grid.
 *
 * Cells and blocks count within their patch. halo_grid_shape() and halo_grid_owner() answer for patch 0. An ordinary
 * grid counts as one patch in the calls that only ask.
 */
#ifndef HALO_PATCHES_H
#define HALO_PATCHES_H

#include <halo/types.h>

/**
 * Splits patches among the ranks. *Collective.*
 *
 * A rank may get any number of blocks, none included, but at most one of each patch, in the patches' order. Where each
 * rank has 10,000 cells or more, their loads are within 10% of even.
 *
 * @param ctx      the context
 * @param ndim     from 1 to 3. Levels and tracers that no join turns are a field's further axes
 * @param npatches 1 or more
 * @param cells    `ndim` numbers for each patch, each 1 or more
 * @param grid     the new grid
 */
HALO_API halo_status halo_grid_create_patches(halo_context *ctx, int ndim, int npatches, const int64_t cells[],
                                              halo_grid **grid);

/**
 * Describes patches that the program has split. *Collective.* Each rank names its own 0 or more blocks, with one number
 * each in `patch`, and `ndim` in `first` and `count`. Blocks may be empty and may leave holes, but may not overlap.
 */
HALO_API halo_status halo_grid_create_patch_blocks(halo_context *ctx, int ndim, int npatches, const int64_t cells[],
                                                   int nblocks, const int patch[], const int64_t first[],
                                                   const int64_t count[], halo_grid **grid);

/**
 * Joins a piece of a face to a piece of the donor's, both ways, as a one-to-one interface of CGNS does. The donor may
 * be the patch itself. Every rank makes the same calls in the same order, before it adds fields on the grid; commit
 * checks that. A call that fails changes nothing. Error messages number the joins in the order in which they were
 * accepted.
 *
 * Ghosts go on through further joins where the donor is thin. A ghost beyond several faces is filled if all the orders
 * of crossing them that reach a cell reach the same one, and is otherwise left alone.
 *
 * @param grid        a grid of patches
 * @param patch       from 0
 * @param range       two nodes, with `ndim` numbers each, ascending or not, that span all or part of one face.
 *                    Node i is the low side of cell i
 * @param donor       the other patch
 * @param donor_range where those two nodes lie in the donor
 * @param transform   for each axis, m + 1 if it runs along the donor's axis m, and -(m + 1) if against it. That holds
 *                    for the axis that crosses the face too
 */
HALO_API halo_status halo_grid_add_join(halo_grid *grid, int patch, const int64_t range[], int donor,
                                        const int64_t donor_range[], const int transform[]);

/** Six patches of `n` by `n` cells, split by halo and joined by halo_grid_join_cube(). *Collective.* */
HALO_API halo_status halo_grid_create_cube(halo_context *ctx, int64_t n, halo_grid **grid);

/**
 * Adds the twelve joins of FV3's cubed sphere to six patches that are square and alike. They may have a third axis,
 * which no join turns.
 *
 * Axis 0 runs east and axis 1 north. An even panel p meets p + 1 to the east, and p + 2 to the north with a quarter
 * turn. An odd one meets p + 1 to the north, and p + 2 to the east with a quarter turn. Panels count modulo 6.
 */
HALO_API halo_status halo_grid_join_cube(halo_grid *grid);

/** The number of patches. */
HALO_API halo_status halo_grid_patch_count(const halo_grid *grid, int *npatches);

/** The cells of a patch on each axis. */
HALO_API halo_status halo_grid_patch_cells(const halo_grid *grid, int patch, int64_t cells[]);

/** The patch in which this rank's block number `block` lies. */
HALO_API halo_status halo_grid_block_patch(const halo_grid *grid, int block, int *patch);

/** The rank that owns a cell of a patch, or `MPI_PROC_NULL` in a hole or outside the patch. */
HALO_API halo_status halo_grid_patch_owner(const halo_grid *grid, int patch, const int64_t cell[], int *rank);

/**
 * The `*nblocks` blocks that halo_grid_create_patches() would give to `rank`, among `nranks` ranks that fill the nodes
 * in rank order. `patch`, `first` and `count` have room for `npatches` blocks. It needs neither a context nor MPI.
 */
HALO_API halo_status halo_grid_preview_patches(int ndim, int npatches, const int64_t cells[], int nranks, int rank,
                                               int *nblocks, int patch[], int64_t first[], int64_t count[]);

/**
 * As halo_plan_set_vector(), for fields that trade places where a join turns their axes but never change sign, such as
 * the widths of cells.
 */
HALO_API halo_status halo_plan_set_pair(halo_plan *plan, int count, halo_field *const components[]);

/**
 * As halo_field_set_component(), for one field of a pair. It is meant for patterns: in an update, arrays that follow
 * one another form a pair as they would form a vector.
 */
HALO_API halo_status halo_field_set_pair_component(halo_field *field, int axis);

/**
 * As halo_field_set_wall(), which sets that end of every patch, for one patch; whichever call comes first, this one
 * counts there. A wall stands wherever its face is not joined. Ghosts also meet the walls of other ranks' patches, so
 * set those too.
 */
HALO_API halo_status halo_field_set_patch_wall(halo_field *field, int patch, int axis, halo_side side, halo_wall wall,
                                               const void *value);

#endif
