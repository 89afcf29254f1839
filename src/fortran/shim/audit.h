/**
 * @file
 * Checksums, sums and the check for stale ghosts. Their arrays are only read, so they may be expressions.
 */
#ifndef HALO_FORTRAN_SHIM_AUDIT_H
#define HALO_FORTRAN_SHIM_AUDIT_H

#include "fortran/shim/gather.h"
#include "fortran/shim/update.h"

#define HALO_F08_PLACE_PARAMETERS                                                                                      \
    HALO_F08_OPTIONAL const halo_f08_descriptor *axes, HALO_F08_OPTIONAL const halo_f08_int *memory,                   \
        HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS
#define HALO_F08_CHECKED_PARAMETERS HALO_F08_48(HALO_F08_OPTIONAL const halo_f08_read_array *array)

/**
 * Sets `checksum`, an integer of 64 bits, from the elements of `array` that the blocks own. It is the same on every
 * split. *Collective.*
 *
 * `array` has the ghosts that `width`, `lo` and `hi`, or the pattern `like` say, and otherwise none. `axes` is as in
 * halo_plan_add_field().
 */
HALO_API void halo_f08_grid_checksum(halo_grid *const *grid, HALO_F08_OPTIONAL const halo_f08_read_array *array,
                                     const halo_f08_variable *checksum, HALO_F08_WIDTH_PARAMETERS,
                                     HALO_F08_PLACE_PARAMETERS);

/** The same as halo_grid_checksum() with `like`. */
HALO_API void halo_f08_grid_checksum_like(halo_grid *const *grid, HALO_F08_OPTIONAL const halo_f08_read_array *array,
                                          const halo_f08_variable *checksum, const halo_f08_field_list *like,
                                          HALO_F08_PLACE_PARAMETERS);

/**
 * Sets `sum` to the exact sum of the elements of `array` that the blocks own, rounded once to its own type and kind.
 * The keywords are those of halo_grid_checksum(). *Collective.*
 */
HALO_API void halo_f08_grid_sum(halo_grid *const *grid, HALO_F08_OPTIONAL const halo_f08_read_array *array,
                                const halo_f08_variable *sum, HALO_F08_WIDTH_PARAMETERS, HALO_F08_PLACE_PARAMETERS);

/** The same as halo_grid_sum() with `like`. */
HALO_API void halo_f08_grid_sum_like(halo_grid *const *grid, HALO_F08_OPTIONAL const halo_f08_read_array *array,
                                     const halo_f08_variable *sum, const halo_f08_field_list *like,
                                     HALO_F08_PLACE_PARAMETERS);

/**
 * Checks that halo_grid_update() with these arguments would change nothing. *Collective.*
 *
 * `stale` receives what was found. Without it, stale ghosts are a failure, whose message names the first one.
 */
HALO_API void halo_f08_grid_check_ghosts(halo_grid *const *grid, HALO_F08_CHECKED_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                                         HALO_F08_OPTIONAL const halo_f08_int *stencil,
                                         HALO_F08_OPTIONAL const halo_f08_int *depth,
                                         HALO_F08_OPTIONAL halo_stale *stale, HALO_F08_PLACE_PARAMETERS);

/** The same as halo_grid_check_ghosts() with `like`. */
HALO_API void halo_f08_grid_check_ghosts_like(halo_grid *const *grid, HALO_F08_CHECKED_PARAMETERS,
                                              const halo_f08_field_list *like,
                                              HALO_F08_OPTIONAL const halo_f08_int *depth,
                                              HALO_F08_OPTIONAL halo_stale *stale, HALO_F08_PLACE_PARAMETERS);

/* For plain_audit.f90. */
void halo_f08_grid_check_one(halo_grid *const *grid, const halo_f08_read_array *array, HALO_F08_WIDTH_PARAMETERS,
                             const halo_f08_int *stencil, const halo_f08_int *depth,
                             HALO_F08_OPTIONAL halo_stale *stale, HALO_F08_PLACE_PARAMETERS);

#endif
