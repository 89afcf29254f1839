/*
 * What Fortran calls. A function that returns nothing and takes `stat` is a whole public call: programs reach it
 * through a bind(C) interface with no Fortran procedure between, because gfortran would hand such a procedure a
 * temporary copy of a section like `cells%rho`. The other functions serve the module's own procedures, which settle.
 */
#ifndef HALO_FORTRAN_SHIM_ENTRIES_H
#define HALO_FORTRAN_SHIM_ENTRIES_H

#include "fortran/shim/binding.h"

#define HALO_F08_OUTCOME_PARAMETERS int *stat, const halo_f08_descriptor *errmsg
#define HALO_F08_RUN_PARAMETERS                                                                                        \
    HALO_F08_ARRAY_PARAMETERS, const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS
#define HALO_F08_GHOST_PARAMETERS                                                                                      \
    const halo_f08_descriptor *width, const halo_f08_descriptor *lo, const halo_f08_descriptor *hi,                    \
        const int *stencil, const halo_f08_descriptor *axes, const int *memory

HALO_API halo_f08_view halo_f08_view_of(const halo_f08_descriptor *argument, const int *memory,
                                        HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_field(const halo_f08_plan *plan, halo_grid *const *grid,
                                      const halo_f08_descriptor *array, HALO_F08_GHOST_PARAMETERS,
                                      halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_staggered(const halo_f08_plan *plan, halo_grid *const *grid,
                                          const halo_f08_descriptor *array, const halo_f08_descriptor *staggered,
                                          HALO_F08_GHOST_PARAMETERS, halo_f08_field *field,
                                          HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_grid_update(halo_grid *const *grid, HALO_F08_ARRAY_PARAMETERS, HALO_F08_GHOST_PARAMETERS,
                                   const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_send(const halo_f08_plan *plan, const halo_f08_descriptor *face, const int *peer,
                                     const int *tag, const int *memory, halo_f08_field *field,
                                     HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_recv(const halo_f08_plan *plan, const halo_f08_descriptor *face, const int *peer,
                                     const int *tag, const int *memory, halo_f08_field *field,
                                     HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_list(const halo_f08_plan *plan, const halo_f08_descriptor *array, halo_f08_field *field,
                                     const halo_f08_descriptor *axes, const int *memory, HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_add_numbered(const halo_f08_plan *plan, const halo_f08_descriptor *array,
                                         const halo_f08_descriptor *owned, const halo_f08_descriptor *ghosts,
                                         const halo_f08_descriptor *axes, const int *memory, halo_f08_field *field,
                                         HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_field_rebind(const halo_f08_field *field, const halo_f08_descriptor *array,
                                    HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_rebind_array(const halo_f08_plan *plan, const halo_f08_descriptor *from,
                                         const halo_f08_descriptor *to, HALO_F08_OUTCOME_PARAMETERS);
HALO_API void halo_f08_plan_start(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);
HALO_API void halo_f08_plan_finish(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);
HALO_API void halo_f08_plan_exchange(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS);

/* For plain.f90. */
void halo_f08_grid_update_one(halo_grid *const *grid, const halo_f08_descriptor *array, HALO_F08_GHOST_PARAMETERS,
                              const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS);

void halo_f08_integers_read(const char *name, const halo_f08_descriptor *given, int64_t count, int64_t values[]);
void halo_f08_integers_store(const char *name, const int64_t values[], int64_t count,
                             const halo_f08_descriptor *variable);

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
halo_status halo_f08_field_spoil(const halo_f08_field *field);

#endif
