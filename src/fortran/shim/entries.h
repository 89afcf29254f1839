/*
 * What Fortran calls. scripts/fortran-interfaces writes its interfaces from these prototypes: see parameters.h.
 *
 * A HALO_API function is a whole public call, whose comment and parameter names are Fortran's. Programs reach it
 * through its interface with no Fortran procedure between, because gfortran would hand such a procedure a temporary
 * copy of a section like `cells%rho`. The other functions serve the module's own procedures, which settle.
 */

/**
 * @file
 * The calls that take arrays: of any type, kind, rank and bounds, or a `type(halo_view)`. Nothing is copied.
 *
 * An array is `intent(inout)` even where halo only reads it, so that the compiler refuses an expression or a vector
 * subscript, whose address would be that of a temporary.
 *
 * With gfortran, write a component of an allocatable or pointer array as `cells(:, :)%rho`: given `cells%rho`, it
 * shifts the program's own array.
 */
#ifndef HALO_FORTRAN_SHIM_ENTRIES_H
#define HALO_FORTRAN_SHIM_ENTRIES_H

#include "fortran/shim/binding.h"

#define HALO_F08_RUN_PARAMETERS                                                                                        \
    HALO_F08_ARRAY_PARAMETERS, HALO_F08_OPTIONAL const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS
#define HALO_F08_GHOST_PARAMETERS                                                                                      \
    HALO_F08_OPTIONAL const halo_f08_descriptor *width, HALO_F08_OPTIONAL const halo_f08_descriptor *lo,               \
        HALO_F08_OPTIONAL const halo_f08_descriptor *hi, HALO_F08_OPTIONAL const halo_f08_int *stencil,                \
        HALO_F08_OPTIONAL const halo_f08_descriptor *axes, HALO_F08_OPTIONAL const halo_f08_int *memory

/** A view of an array or section, which needs the `target` attribute for as long as the view is used. */
HALO_API halo_f08_view halo_f08_view_of(const halo_f08_kept_array *array, HALO_F08_OPTIONAL const halo_f08_int *memory,
                                        HALO_F08_OUTCOME_PARAMETERS);

/**
 * Adds an array whose ghosts are filled from the blocks that own them.
 *
 * @param plan    a building plan
 * @param grid    a grid of the plan's context
 * @param array   covers exactly the block and its ghosts on the grid's axes; other axes travel whole. A rank
 *                with several blocks passes a list of views, and one with no cells anything or nothing
 * @param width   ghost layers on both sides: one number, or one for each axis of the grid
 * @param lo      instead of `width`, the layers below the block
 * @param hi      the layers above it; `lo` unless given
 * @param stencil `HALO_STENCIL_BOX`, with edges and corners, unless given
 * @param axes    the array's axis for each axis of the grid; the first ones unless given
 * @param memory  where the array lives; `HALO_MEMORY_AUTO` unless given
 * @param field   the field's handle
 * @param stat    `HALO_OK` or the failure. Without it, a failure stops the program
 * @param errmsg  on failure, the error message
 */
HALO_API void halo_f08_plan_add_field(const halo_f08_plan *plan, halo_grid *const *grid,
                                      HALO_F08_OPTIONAL const halo_f08_kept_array *array, HALO_F08_GHOST_PARAMETERS,
                                      HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/**
 * As halo_plan_add_field(), for values on faces, edges or nodes. `staggered` holds a `HALO_POINTS_*` for each axis of
 * the grid, or a logical: if it is true, point `i` is the low side of cell `i`, and a block has one more point than
 * cells.
 */
HALO_API void halo_f08_plan_add_staggered(const halo_f08_plan *plan, halo_grid *const *grid,
                                          HALO_F08_OPTIONAL const halo_f08_kept_array *array,
                                          const halo_f08_descriptor *staggered, HALO_F08_GHOST_PARAMETERS,
                                          HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/**
 * Adds a `face` to send to the rank `peer`. Faces match by peer and `tag`, which is 0 unless given, and their elements
 * pair up in array element order.
 */
HALO_API void halo_f08_plan_add_send(const halo_f08_plan *plan, const halo_f08_kept_array *face,
                                     const halo_f08_int *peer, HALO_F08_OPTIONAL const halo_f08_int *tag,
                                     HALO_F08_OPTIONAL const halo_f08_int *memory,
                                     HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/** Adds a `face` to receive from `peer`: see halo_plan_add_send(). */
HALO_API void halo_f08_plan_add_recv(const halo_f08_plan *plan, const halo_f08_kept_array *face,
                                     const halo_f08_int *peer, HALO_F08_OPTIONAL const halo_f08_int *tag,
                                     HALO_F08_OPTIONAL const halo_f08_int *memory,
                                     HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/**
 * Adds an array whose entries are sent and received by halo_field_add_send() and halo_field_add_recv(). `axes` is the
 * one axis that numbers the entries, the first unless given.
 */
HALO_API void halo_f08_plan_add_list(const halo_f08_plan *plan, const halo_f08_kept_array *array, halo_f08_field *field,
                                     HALO_F08_OPTIONAL const halo_f08_descriptor *axes,
                                     HALO_F08_OPTIONAL const halo_f08_int *memory, HALO_F08_OUTCOME_PARAMETERS);

/**
 * Adds an array that holds the entries with the global numbers `owned`, then those with the numbers `ghosts`; commit
 * finds their owners. The numbers are labels, 0 or more. `axes` is as in halo_plan_add_list().
 */
HALO_API void halo_f08_plan_add_numbered(const halo_f08_plan *plan, const halo_f08_kept_array *array,
                                         const halo_f08_descriptor *owned, const halo_f08_descriptor *ghosts,
                                         HALO_F08_OPTIONAL const halo_f08_descriptor *axes,
                                         HALO_F08_OPTIONAL const halo_f08_int *memory,
                                         HALO_F08_OPTIONAL halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);

/** Points a field of an idle plan at another array of the same type, shape, strides and kind of memory. */
HALO_API void halo_f08_field_rebind(const halo_f08_field *field, HALO_F08_OPTIONAL const halo_f08_kept_array *array,
                                    HALO_F08_OUTCOME_PARAMETERS);

/** Moves every field, face and list that lies in the array `from` to the same place in `to`. */
HALO_API void halo_f08_plan_rebind_array(const halo_f08_plan *plan, const halo_f08_kept_array *from,
                                         const halo_f08_kept_array *to, HALO_F08_OUTCOME_PARAMETERS);

/** The same for several arrays at once, which may trade places. `from` and `to` are lists of `type(halo_view)`. */
HALO_API void halo_f08_plan_rebind_arrays(const halo_f08_plan *plan, const halo_f08_descriptor *from,
                                          const halo_f08_descriptor *to, HALO_F08_OUTCOME_PARAMETERS);

/**
 * Starts an exchange, and returns without waiting for any peer.
 *
 * Give no arrays, or all of the plan's in the order that they were added. The plan is then rebound to them, and they
 * need no `target` attribute. A whole array can stand for the sections of it that were added, if it has not moved.
 * `stream` is a `type(c_ptr)` or an integer.
 */
HALO_API void halo_f08_plan_start(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);

/** Completes an exchange. Give it the arrays that start was given. */
HALO_API void halo_f08_plan_finish(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);

/** Start, then finish. */
HALO_API void halo_f08_plan_exchange(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);

/* `wanted` is HALO_F08_INTEGER, or HALO_F08_LOGICAL for values that are 0 or 1. */
void halo_f08_integers_read(const char *name, halo_f08_class wanted, const halo_f08_descriptor *given, int dense,
                            int64_t count, int64_t values[]);
void halo_f08_integers_store(const char *name, halo_f08_class wanted, const int64_t values[], int64_t count,
                             const halo_f08_variable *variable, int dense);

halo_status halo_f08_context_create(int comm, const char *options, halo_context **ctx);

void halo_f08_view_dense(void *data, int type, int rank, const int64_t extent[], int order, int memory,
                         halo_f08_view *result);
void halo_f08_view_slice(halo_f08_view *view, int axis, int64_t first, int64_t count, int64_t step);
void halo_f08_view_permute(halo_f08_view *view, int count, const int axes[]);
halo_status halo_f08_view_span(const halo_f08_view *view, int64_t *offset, int64_t *bytes);
halo_status halo_f08_view_is_contiguous(const halo_f08_view *view, int *contiguous);

halo_status halo_f08_plan_create(halo_f08_plan *plan, halo_context *ctx);
halo_status halo_f08_plan_destroy(halo_f08_plan *plan);
halo_status halo_f08_plan_field(const halo_f08_plan *plan, int index, halo_f08_field *field);

/* The axes of a field's grid; 0, with a note, if it has none. */
int halo_f08_field_axes(const halo_f08_field *field);

/* A field's type; 0 if this rank has none of its elements. */
int halo_f08_field_datatype(const halo_f08_field *field);

/* Makes the commit of a field's plan fail, if a fault was noted. */
halo_status halo_f08_field_fail_commit(const halo_f08_field *field);

#endif
