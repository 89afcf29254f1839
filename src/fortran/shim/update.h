/**
 * @file
 * Patterns, and the updates of a grid. Their arrays are as in the other calls that take arrays.
 */
#ifndef HALO_FORTRAN_SHIM_UPDATE_H
#define HALO_FORTRAN_SHIM_UPDATE_H

#include "fortran/shim/entries.h"

enum { HALO_F08_UPDATE_ARRAYS = 48 };
#define HALO_F08_48(p)                                                                                                 \
    HALO_F08_ARRAYS(p), p##17, p##18, p##19, p##20, p##21, p##22, p##23, p##24, p##25, p##26, p##27, p##28, p##29,     \
        p##30, p##31, p##32, p##33, p##34, p##35, p##36, p##37, p##38, p##39, p##40, p##41, p##42, p##43, p##44,       \
        p##45, p##46, p##47, p##48
#define HALO_F08_UPDATE_PARAMETERS HALO_F08_48(HALO_F08_OPTIONAL const halo_f08_kept_array *array)
#define HALO_F08_LIKE_PARAMETERS                                                                                       \
    const halo_f08_field_list *like, HALO_F08_OPTIONAL const halo_f08_int *depth,                                      \
        HALO_F08_OPTIONAL const halo_f08_name *name, HALO_F08_OPTIONAL const halo_f08_descriptor *axes,                \
        HALO_F08_OPTIONAL const halo_f08_int *memory, HALO_F08_OPTIONAL const halo_f08_descriptor *stream

/**
 * Makes a `pattern`: a field with no array, which takes the calls that set a field's geometry until its first use, and
 * lives as long as the grid. `points` has a `HALO_POINTS_*` for each axis, and is the centres of cells unless given.
 * The other keywords are those of halo_plan_add_field(). The value of a pattern's wall or hole is a `real(real64)`.
 */
HALO_API void halo_f08_grid_add_pattern(halo_grid *const *grid, halo_f08_field *pattern,
                                        HALO_F08_OPTIONAL const halo_f08_descriptor *points,
                                        HALO_F08_OPTIONAL const halo_f08_descriptor *width,
                                        HALO_F08_OPTIONAL const halo_f08_descriptor *lo,
                                        HALO_F08_OPTIONAL const halo_f08_descriptor *hi,
                                        HALO_F08_OPTIONAL const halo_f08_int *stencil, HALO_F08_OUTCOME_PARAMETERS);

/** As halo_plan_add_field(), with all the settings of the pattern `like`. */
HALO_API void halo_f08_plan_add_like(const halo_f08_plan *plan, halo_grid *const *grid,
                                     HALO_F08_OPTIONAL const halo_f08_kept_array *array, const halo_f08_field *like,
                                     HALO_F08_OPTIONAL const halo_f08_descriptor *axes,
                                     HALO_F08_OPTIONAL const halo_f08_int *memory,
                                     HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/**
 * Fills the ghosts of up to 48 arrays, which halo uses for this call only.
 *
 * `like` has a pattern for each array, or is one pattern for all. With it go `depth`, the most layers to fill, and
 * `name`, that of the call site. Without it the arrays are scalars at the centres of cells, and the keywords are those
 * of halo_plan_add_field(). `stream` is as in halo_plan_start().
 *
 * A new combination is committed *collectively*: every rank makes the same updates in the same order. A rank with no
 * cells passes arrays too, of any extents on the grid's axes.
 */
HALO_API void halo_f08_grid_update(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_GHOST_PARAMETERS,
                                   HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS,
                                   HALO_F08_OPTIONAL const halo_f08_field_list *like,
                                   HALO_F08_OPTIONAL const halo_f08_int *depth,
                                   HALO_F08_OPTIONAL const halo_f08_name *name);

/** The same as halo_grid_update() with `like`. */
HALO_API void halo_f08_grid_update_like(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_LIKE_PARAMETERS,
                                        HALO_F08_OUTCOME_PARAMETERS);

/** Combines each ghost into the element that would have filled it, by `op`, which is `HALO_OP_SUM` unless given. */
HALO_API void halo_f08_grid_update_reverse(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_LIKE_PARAMETERS,
                                           HALO_F08_OPTIONAL const halo_f08_int *op, HALO_F08_OUTCOME_PARAMETERS);

/** Begins an `update`, which runs in reverse if `op` is given. halo uses the arrays until halo_update_end(). */
HALO_API void halo_f08_grid_update_begin(halo_grid *const *grid, halo_update **update, HALO_F08_UPDATE_PARAMETERS,
                                         HALO_F08_LIKE_PARAMETERS, HALO_F08_OPTIONAL const halo_f08_int *op,
                                         HALO_F08_OUTCOME_PARAMETERS);

/**
 * Completes an `update`, which is then null. Give it the arrays again, unless they have the `target` attribute: that
 * tells the compiler that they change here.
 */
HALO_API void halo_f08_update_end(halo_f08_pending_update *update, HALO_F08_UPDATE_PARAMETERS,
                                  HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS);

/* The calls above that update. */
typedef enum {
    HALO_F08_UPDATE_PLAIN,
    HALO_F08_UPDATE_LIKE,
    HALO_F08_UPDATE_REVERSE,
    HALO_F08_UPDATE_BEGIN
} halo_f08_form;

/* For plain_update.f90. */
void halo_f08_grid_update_one(halo_f08_form form, halo_grid *const *grid, halo_update **update,
                              const halo_f08_kept_array *array, HALO_F08_GHOST_PARAMETERS,
                              const halo_f08_descriptor *stream, const halo_f08_field_list *like,
                              const halo_f08_int *depth, const halo_f08_name *name, const halo_f08_int *op,
                              HALO_F08_OUTCOME_PARAMETERS);
void halo_f08_update_end_one(halo_f08_pending_update *update, const halo_f08_descriptor *stream,
                             HALO_F08_OUTCOME_PARAMETERS);

#endif
