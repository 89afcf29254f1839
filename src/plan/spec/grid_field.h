/* The settings of a field on a grid, and where its points lie. Places are in half cells, as in domain/joins.h. */
#ifndef HALO_PLAN_SPEC_GRID_FIELD_H
#define HALO_PLAN_SPEC_GRID_FIELD_H

#include "plan/domain/domain.h"
#include "plan/spec/value.h"

/* The ghosts on one side of a block, for a run of indices on the first further axis. */
typedef struct {
    int side[HALO_MAX_DIMS]; /* -1, 0 or 1 */
    int64_t first, count;    /* a count of -1 means all */
} halo_direction;

/* The wall of one face, in the place of the field's wall for that end of all patches. */
typedef struct {
    halo_patch_face face;
    halo_wall wall;
    halo_value value;
} halo_patch_wall;

/* Index 0 of a pair is the low end of an axis, and 1 the high end. */
typedef struct {
    halo_domain *domain;
    const halo_domain *holders; /* unless NULL, the values come from its blocks, and not from those of `domain` */
    int64_t id;
    int ndim;
    int staggered[HALO_MAX_DIMS]; /* a halo_points */
    int width[2][HALO_MAX_DIMS], depth[2][HALO_MAX_DIMS];
    halo_stencil stencil; /* unless there are directions */
    HALO_ARRAY(halo_direction) directions;
    halo_wall wall[2][HALO_MAX_DIMS];
    halo_value wall_value[2][HALO_MAX_DIMS];
    HALO_ARRAY(halo_patch_wall) patch_walls; /* in the order of their faces */
    bool fills_holes;
    halo_value hole_value;
    halo_shared shared;
    bool zero_pivots;
    unsigned char antiperiodic;    /* a bit for each axis */
    int vector_axis;               /* -1 for a scalar */
    bool is_pair;                  /* it trades places as a component does, but keeps its sign */
    int partners[HALO_PATCH_DIMS]; /* by axis, the fields that are the other components, or -1 */
} halo_grid_field;

/* Copies the settings, but for partners and holders. Records stay in the spec of `from`. On failure nothing is held. */
halo_status halo_grid_field_copy(halo_grid_field *to, const halo_grid_field *from);
void halo_grid_field_clear(halo_grid_field *grid);

/* Point i lies at place 2i plus this. */
static inline int halo_points_offset(int points) {
    return points == HALO_POINTS_CENTER ? 1 : points == HALO_POINTS_HIGH ? 2 : 0;
}

/* From a point to the centre of the one cell that it belongs to; 0 if it is a centre, or belongs to two. */
static inline int halo_points_lean(int points) {
    return points == HALO_POINTS_HIGH ? -1 : points == HALO_POINTS_LOW ? 1 : 0;
}

/* The wall of a face, wherever that is not joined. `*value` points into `grid`. */
halo_wall halo_grid_field_wall(const halo_grid_field *grid, halo_patch_face face, const halo_value **value);

/* Where the wall of this face is, or would be, among `patch_walls`; and whether it is there. */
bool halo_grid_field_find_wall(const halo_grid_field *grid, halo_patch_face face, size_t *place);

static inline bool halo_wall_is_mirror(halo_wall wall) {
    return wall >= HALO_WALL_MIRROR;
}

static inline bool halo_wall_is_odd(halo_wall wall) {
    return wall == HALO_WALL_MIRROR_ODD || wall == HALO_WALL_MIRROR_CENTER_ODD || wall == HALO_WALL_MIRROR_VALUE;
}

static inline bool halo_wall_is_inset(halo_wall wall) {
    return wall == HALO_WALL_MIRROR_CENTER || wall == HALO_WALL_MIRROR_CENTER_ODD;
}

static inline bool halo_wall_has_value(halo_wall wall) {
    return wall == HALO_WALL_CONSTANT || wall == HALO_WALL_MIRROR_VALUE;
}

/* Refuses widths that would break a block's ghosts into too many images of the grid. */
halo_status halo_grid_field_check_images(const halo_grid_field *grid, bool reverse);

/* Whether the field may have shared points, and changes them. */
bool halo_grid_field_shares(const halo_grid_field *grid);

/* The points of a block, in its patch's coordinates; and those of them that no exchange writes. */
halo_box halo_grid_field_points(const halo_grid_field *grid, int block);
halo_box halo_grid_field_core(const halo_grid_field *grid, int block);

#endif
