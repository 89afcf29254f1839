/**
 * @file
 * Checksums and sums that are the same on every split, and a check for stale ghosts.
 *
 * These calls are *collective*, give every rank the result, and never write an array. Device arrays are read after what
 * is on `stream`, and the host waits for that, so the stream cannot be one that is being captured.
 *
 * A checksum or a sum takes the elements that the blocks own, with all their further axes, and no ghost. A point that
 * has several copies counts once, with the value and the index of its owner: see halo_field_set_shared().
 */
#ifndef HALO_AUDIT_H
#define HALO_AUDIT_H

#include <halo/view.h>

/**
 * A checksum of the bits of an array's elements and of their global indices. *Collective.*
 *
 * It does not depend on the split, the widths, the layouts or the kinds of memory. It changes if values change or trade
 * places, but for a chance of about 2^-64; -0 is not +0. Elements whose bits are all zero add nothing, so a hole counts
 * as cells of zeros.
 *
 * @param grid     the grid
 * @param views    this rank's blocks, as in halo_plan_add_field()
 * @param lo       ghost layers below the block on each axis; NULL means none on either side
 * @param hi       ghost layers above it; NULL means `lo`
 * @param stream   as in halo_plan_exchange()
 * @param checksum the result
 */
HALO_API halo_status halo_grid_checksum(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                                        void *stream, uint64_t *checksum);

/** As halo_grid_checksum(), for blocks with the points and widths of a pattern. *Collective.* */
HALO_API halo_status halo_grid_checksum_like(halo_grid *grid, const halo_view views[], halo_field *pattern,
                                             void *stream, uint64_t *checksum);

/**
 * The exact sum of an array's elements, rounded once, and so with the same bits on every split. *Collective.*
 *
 * It rounds to nearest, with ties to even, whatever the program's rounding mode, keeps subnormal numbers, and raises no
 * floating-point exception. Terms that cancel give +0, and only a total beyond the range of `type` overflows. It is NaN
 * if a term is, or if there are infinities of both signs, and otherwise infinite if a term is.
 *
 * @param grid   the grid
 * @param views  as in halo_grid_checksum(), of any type but ::HALO_TYPE_BYTE
 * @param lo     as there
 * @param hi     as there
 * @param stream as in halo_plan_exchange()
 * @param type   that of the result, on every rank alike. It must be complex if the array is. It may be an integer type
 *               only if the array's is one, and a sum that it cannot hold is then ::HALO_ERR_ARGUMENT
 * @param sum    one element of `type`, in host memory
 */
HALO_API halo_status halo_grid_sum(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                                   void *stream, halo_datatype type, void *sum);

/** As halo_grid_sum(), for blocks with the points and widths of a pattern. *Collective.* */
HALO_API halo_status halo_grid_sum_like(halo_grid *grid, const halo_view views[], halo_field *pattern, void *stream,
                                        halo_datatype type, void *sum);

/**
 * The stale elements of some arrays, and the first of them: that with the lowest `array`, then `patch`, then `index`
 * from axis 0 on, then `rank`. If there is none, all members are 0. This layout never changes.
 */
typedef struct {
    int64_t count;   /**< Stale elements, over all arrays and ranks. */
    int array;       /**< Which of the call's arrays holds the first. */
    int rank;        /**< The rank that holds it. */
    int block;       /**< Which of that rank's blocks. */
    int patch;       /**< That block's patch. */
    int owner;       /**< The rank that owns its value; `MPI_PROC_NULL` if it takes a constant. */
    int owner_patch; /**< The patch in which the owner has it. */
    /** Its global index, then that on the further axes. Beyond an end of the patch, the numbers go on. */
    int64_t index[HALO_MAX_DIMS];
    /** The index of the element that it should have its value from; for a constant, `index` again. */
    int64_t owner_index[HALO_MAX_DIMS];
} halo_stale;

/**
 * Says whether ghosts are current: whether halo_grid_update() with these arguments would change nothing.
 * *Collective.*
 *
 * Zeros of either sign count as equal, and so do all NaNs. Each call copies the arrays to host memory, and commits and
 * runs a plan on the copies.
 *
 * `stale` receives what was found, and the call succeeds either way. If it is NULL, on every rank alike, stale ghosts
 * fail the call with ::HALO_ERR_STATE, and the error message names the first one, its owner and both values.
 */
HALO_API halo_status halo_grid_check_ghosts(halo_grid *grid, int narrays, const halo_view views[], const int lo[],
                                            const int hi[], halo_stencil stencil, void *stream, halo_stale *stale);

/**
 * As halo_grid_check_ghosts(), for all that halo_grid_update_like() would write: also shared points, and the ghosts of
 * walls and holes. Points of ::HALO_SHARED_SUM are current if all their copies agree. *Collective.*
 */
HALO_API halo_status halo_grid_check_ghosts_like(halo_grid *grid, int narrays, const halo_view views[],
                                                 halo_field *const like[], int depth, void *stream, halo_stale *stale);

#endif
