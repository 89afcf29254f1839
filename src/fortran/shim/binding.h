/* What Fortran must remember of a plan's fields, in order to recognise their arrays in later calls. */
#ifndef HALO_FORTRAN_SHIM_BINDING_H
#define HALO_FORTRAN_SHIM_BINDING_H

#include "fortran/shim/array.h"

typedef struct halo_f08_binding {
    struct halo_f08_binding *next;
    halo_plan *plan;
    halo_field *field;
    halo_f08_arrangement arrangement;
    int grid_axes; /* 0 for a face or a list */
    bool vacant;   /* this rank has no element of the field */
    int nviews;
    halo_view *offered;             /* `nviews` views that the current call may bind it to */
    bool is_offered, accounted_for; /* by the current call */
    halo_view views[];              /* where it is bound */
} halo_f08_binding;

typedef struct {
    halo_f08_binding *first, *last;
} halo_f08_bindings;

/* type(halo_plan) and type(halo_field). A context and a grid are just their C handles. */
typedef struct {
    halo_plan *handle;
    halo_f08_bindings *bindings;
} halo_f08_plan;

typedef struct {
    halo_field *handle;
    halo_f08_binding *binding;
} halo_f08_field;

/* A binding that is not yet the plan's; NULL, with a note, on failure. */
halo_f08_binding *halo_f08_binding_create(const halo_f08_plan *plan, int nviews);

/*
 * Ends an add whose C call gave `status`: the plan keeps the binding, or it is freed. A fault that was noted instead
 * makes the plan's commit fail. `binding` and `field` may be NULL.
 */
halo_status halo_f08_binding_adopt(const halo_f08_plan *plan, halo_f08_binding *binding, halo_status status,
                                   halo_f08_field *field);

/* Makes a building plan remember the fault that was noted, so that its commit fails on every rank. */
halo_status halo_f08_fail_commit(halo_plan *plan);

/* Rebinds the field to the views on offer. */
halo_status halo_f08_binding_move(halo_f08_binding *binding);

#endif
