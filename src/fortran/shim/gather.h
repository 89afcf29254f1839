/**
 * @file
 * Gather and scatter. Their arrays are as in the other calls that take arrays.
 */
#ifndef HALO_FORTRAN_SHIM_GATHER_H
#define HALO_FORTRAN_SHIM_GATHER_H

#include "fortran/shim/entries.h"

#define HALO_F08_WHOLE_PARAMETERS                                                                                      \
    HALO_F08_OPTIONAL const halo_f08_kept_array *array, HALO_F08_OPTIONAL const halo_f08_kept_array *whole
#define HALO_F08_WIDTH_PARAMETERS                                                                                      \
    HALO_F08_OPTIONAL const halo_f08_descriptor *width, HALO_F08_OPTIONAL const halo_f08_descriptor *lo,               \
        HALO_F08_OPTIONAL const halo_f08_descriptor *hi, HALO_F08_OPTIONAL const halo_f08_field_list *like
#define HALO_F08_ROOT_PARAMETERS                                                                                       \
    HALO_F08_OPTIONAL const halo_f08_int *root, HALO_F08_OPTIONAL const halo_f08_descriptor *axes,                     \
        HALO_F08_OPTIONAL const halo_f08_int *memory, HALO_F08_OPTIONAL const halo_f08_descriptor *stream

/**
 * Copies the cells of each rank's `array` into `whole` on the rank `root`, which is 0 unless given. *Collective.*
 *
 * `whole` has all the grid's cells and no ghosts; on patches it is a list of views. On other ranks it may be anything,
 * absent or not allocated. `array` has the ghosts that `width`, `lo` and `hi`, or the pattern `like` say, and otherwise
 * none. `axes` is as in halo_plan_add_field(), for both arrays, and `memory` is that of `array`.
 */
HALO_API void halo_f08_grid_gather(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                                   HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS);

/** The other way: fills each rank's `array`, with its ghosts, from `whole`. *Collective.* */
HALO_API void halo_f08_grid_scatter(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS, HALO_F08_WIDTH_PARAMETERS,
                                    HALO_F08_ROOT_PARAMETERS, HALO_F08_OUTCOME_PARAMETERS);

/** The same as halo_grid_gather() with `like`. */
HALO_API void halo_f08_grid_gather_like(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS,
                                        const halo_f08_field_list *like, HALO_F08_ROOT_PARAMETERS,
                                        HALO_F08_OUTCOME_PARAMETERS);

/** The same as halo_grid_scatter() with `like`. */
HALO_API void halo_f08_grid_scatter_like(halo_grid *const *grid, HALO_F08_WHOLE_PARAMETERS,
                                         const halo_f08_field_list *like, HALO_F08_ROOT_PARAMETERS,
                                         HALO_F08_OUTCOME_PARAMETERS);

#endif
