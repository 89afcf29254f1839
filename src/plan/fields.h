/* The inside of a spec. */
#ifndef HALO_PLAN_FIELDS_H
#define HALO_PLAN_FIELDS_H

#include "core/copy.h"
#include "plan/owners.h"
#include "plan/spec.h"

typedef struct {
    unsigned char bytes[HALO_MAX_TYPE_BYTES];
} halo_value;

/* The ghosts on one side of a block, for a run of indices on the first further axis. */
typedef struct {
    int side[HALO_MAX_DIMS]; /* -1, 0 or 1 */
    int64_t first, count;    /* a count of -1 means all */
} halo_direction;

/* Index 0 of a pair is the low end of an axis, and 1 the high end. */
typedef struct {
    halo_domain *domain;
    int64_t id;
    int ndim;
    int staggered[HALO_MAX_DIMS];
    int width[2][HALO_MAX_DIMS], depth[2][HALO_MAX_DIMS];
    halo_stencil stencil; /* unless there are directions */
    HALO_ARRAY(halo_direction) directions;
    halo_wall wall[2][HALO_MAX_DIMS];
    halo_value wall_value[2][HALO_MAX_DIMS];
    bool fills_holes;
    halo_value hole_value;
    halo_shared shared;
    int vector_axis; /* -1 for a scalar */
} halo_grid_field;

typedef struct {
    int64_t nowned, nghosts;
    const int64_t *owned, *ghosts;
} halo_numbering;

typedef struct {
    halo_field_info info;
    char number_label[24], *name_label;
    halo_datatype type; /* 0 if this rank has no view to tell */
    int nfurther;
    int64_t further[HALO_MAX_DIMS];
    halo_grid_field *grid;
    halo_numbering numbering;
} halo_spec_entry;

/* A face, or one list of a list field. */
typedef struct {
    int field, peer, tag;
    const int64_t *index; /* NULL for a face */
    int64_t count;        /* of indices */
} halo_face;

typedef HALO_ARRAY(halo_face) halo_face_list;

struct halo_spec {
    int rank, nranks;
    halo_op reverse; /* 0 for a forward plan */
    HALO_ARRAY(halo_spec_entry *) fields;
    HALO_ARRAY(halo_array) arrays;
    halo_face_list faces[2]; /* by flow; none for HALO_PEER_NONE */
    halo_pool pool;
};

static inline const char *halo_op_name(halo_op op) {
    return op == HALO_OP_SUM ? "SUM" : op == HALO_OP_MIN ? "MIN" : "MAX";
}

/* On failure, puts the field's label before the sentence. The field may be the one that is being added. */
halo_status halo_spec_blame(const halo_spec *spec, int field, halo_status status);

/* Checks a view that will be used. */
halo_status halo_spec_check_view(const halo_view *view);

/* Notes the type of a view, and its axes after the first `leading`. */
void halo_spec_note_element(halo_spec_entry *entry, const halo_view *view, int leading);

/* Appends a field, with `entry->info.narrays` arrays that are still ignored, or changes nothing. */
halo_status halo_spec_append(halo_spec *spec, const halo_spec_entry *entry, halo_array **arrays);

/* Refuses a field of another kind. `wanted` describes the right one. */
halo_status halo_spec_find(const halo_spec *spec, int field, halo_field_kind kind, const char *wanted,
                           halo_spec_entry **entry);

/* A view as a box of indices. One without axes counts as one axis of one element. */
int halo_view_box(const halo_view *view, halo_box *box);

/* Refuses widths that would break a block's ghosts into too many images of the grid. */
halo_status halo_grid_field_check_images(const halo_grid_field *grid, bool reverse);

/* Whether the field has shared points, and changes them. */
bool halo_grid_field_shares(const halo_grid_field *grid);

/* The points of a block, in the grid's coordinates; and those of them that no exchange writes. */
halo_box halo_grid_field_points(const halo_grid_field *grid, int block);
halo_box halo_grid_field_core(const halo_grid_field *grid, int block);

/* An end reflects point p of the field onto point `sum` - p, through the grid's edge or a fold's pivot. */
int64_t halo_grid_field_reflection(const halo_grid_field *grid, int axis, int end);

/* The last point before the ghosts beyond an end. */
int64_t halo_grid_field_limit(const halo_grid_field *grid, int axis, int end);

/* The fold on whose line the last point lies, or NULL. */
const halo_fold *halo_grid_field_line(const halo_grid_field *grid, int axis, int end);

#endif
