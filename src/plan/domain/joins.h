/*
 * A join says where the places beyond a piece of a face lie. A fold is a join of a patch with itself.
 *
 * Places are counted in half cells, so that every kind of point has a whole number: the low side of cell i lies at 2i,
 * and its centre at 2i + 1.
 */
#ifndef HALO_PLAN_DOMAIN_JOINS_H
#define HALO_PLAN_DOMAIN_JOINS_H

#include "plan/domain/box.h"

enum { HALO_PATCH_DIMS = 3 }; /* the most axes that patches have */

/* Places from `low` to `high`, both included, on the first axes. Later axes have no bounds. */
typedef struct {
    int64_t low[HALO_PATCH_DIMS], high[HALO_PATCH_DIMS];
} halo_bounds;

halo_bounds halo_bounds_all(void);

/* The low (0) or high (1) end of an axis of a patch. */
typedef struct {
    int patch, axis, end;
} halo_patch_face;

/* Place x on axis k is place sign[k] * x + shift[k] on the donor's axis to[k]. */
typedef struct {
    halo_patch_face face;
    int donor;
    int number;       /* of the interface that made it */
    halo_pivot pivot; /* 0 unless it is a fold, */
    int along;        /* which runs along this axis */
    int64_t line;     /* where it is crossed: on the face, or for some folds half a cell inside */
    halo_bounds span;
    int64_t shift[HALO_MAX_DIMS];
    signed char to[HALO_MAX_DIMS], sign[HALO_MAX_DIMS];
    unsigned char negated; /* a bit for each axis whose component of a vector changes sign */
} halo_join;

/* A join that moves nothing, to be filled in. */
halo_join halo_join_identity(halo_patch_face face);

/* The arguments of halo_grid_add_join(), as facts that the ranks can compare. Unused axes are 0. */
typedef struct {
    int64_t patch, range[2][HALO_PATCH_DIMS], donor, donor_range[2][HALO_PATCH_DIMS], transform[HALO_PATCH_DIMS];
} halo_interface;

/* The joins of a grid. It starts zeroed, but for `ndim` and `npatches`. */
typedef struct {
    int ndim, npatches;
    HALO_ARRAY(struct halo_join_node) nodes;
    int *roots;             /* by face; NULL until there is a join */
    HALO_ARRAY(int) unlike; /* the first join of each orientation */
    HALO_ARRAY(halo_interface) interfaces;
    uint64_t digest;      /* of the interfaces */
    halo_failure refusal; /* of the first interface that was refused: commit passes it on if this rank lacks a join */
} halo_joins;

void halo_joins_clear(halo_joins *joins);

/* `to` must be cleared also after a failure. */
halo_status halo_joins_copy(halo_joins *to, const halo_joins *from);

/* Adds all or nothing. `interface` is NULL for a fold. */
halo_status halo_joins_add(halo_joins *joins, const halo_join added[], int count, const halo_interface *interface);

/* Some join of a face, or NULL. */
const halo_join *halo_joins_any(const halo_joins *joins, halo_patch_face face);

/* One join for each of the `joins->unlike.count` orientations, which are by face and transform. */
const halo_join *halo_joins_example(const halo_joins *joins, size_t orientation);

typedef halo_status halo_join_fn(void *user, const halo_join *join);

/* Visits the joins of a face whose spans meet `span`, in an order that is the same on every rank. */
halo_status halo_joins_search(const halo_joins *joins, halo_patch_face face, const halo_bounds *span,
                              halo_join_fn *visit, void *user);

#endif
