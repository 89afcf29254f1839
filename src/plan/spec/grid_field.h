/* The settings of a field on a grid, and where its points lie. */
#ifndef HALO_PLAN_SPEC_GRID_FIELD_H
#define HALO_PLAN_SPEC_GRID_FIELD_H

#include "core/copy.h"
#include "plan/domain/domain.h"

typedef struct {
    unsigned char bytes[HALO_MAX_TYPE_BYTES];
    const unsigned char *record; /* unless NULL, it replaces `bytes`: one for each index on the view's last axis */
} halo_value;

/* The ghosts on one side of a block, for a run of indices on the first further axis. */
typedef struct {
    int side[HALO_MAX_DIMS]; /* -1, 0 or 1 */
    int64_t first, count;    /* a count of -1 means all */
} halo_direction;

/* Index 0 of a pair is the low end of an axis, and 1 the high end. */
typedef struct {
    halo_domain *domain;
    const halo_domain *holders; /* the domain of its source, which keeps that alive; or NULL */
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
