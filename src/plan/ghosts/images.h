/* An image is a box of points together with the places that they stand for. Places are in half cells. */
#ifndef HALO_PLAN_GHOSTS_IMAGES_H
#define HALO_PLAN_GHOSTS_IMAGES_H

#include "plan/spec/grid_field.h"

/* What the walls on the way make of a value. */
typedef struct {
    const halo_value *constant; /* if not NULL, the points take it, and the places do not matter */
    bool negate;
    bool adds; /* `added`, after the sign */
    halo_value added;
} halo_effect;

/*
 * But for `points`, the arrays go by the axes of the patch in which the places lie. On axis m, the point that is k
 * after the first on axis source[m] is probed at origin[m] + 2 * step[m] * k, and lies at that minus lean[m]. A point
 * between two cells thus counts as inside whatever holds the cell that it leans towards.
 */
typedef struct {
    halo_box points;
    int64_t origin[HALO_MAX_DIMS];
    signed char source[HALO_MAX_DIMS];
    signed char step[HALO_MAX_DIMS]; /* 1, -1, or 0 where one place is repeated */
    signed char lean[HALO_MAX_DIMS]; /* 1, -1 or 0 */
    int patch;
    int component; /* the axis that a vector's or a pair's component has become, or -1 */
    bool crossed;  /* a join or a wall */
    halo_effect effect;
} halo_image;

typedef HALO_ARRAY(halo_image) halo_image_list;
typedef halo_status halo_image_fn(void *user, const halo_image *image);

/* Points of a field, as their own image. */
halo_image halo_image_of(const halo_grid_field *grid, int patch, const halo_box *points);

/* The field's halo_points on an axis of the image's patch. */
static inline int halo_image_points(const halo_grid_field *grid, const halo_image *image, int axis) {
    return grid->staggered[image->source[axis]];
}

/* The axis of the image's patch that an axis of the points has become. */
static inline int halo_image_axis(const halo_image *image, int source) {
    int axis = 0;
    while (image->source[axis] != source) axis++;
    return axis;
}

/* The lowest and the highest probe on an axis. */
int64_t halo_image_low(const halo_image *image, int axis);
int64_t halo_image_high(const halo_image *image, int axis);

/* The numbers of the points of the field at the image's places. */
halo_box halo_image_places(const halo_grid_field *grid, const halo_image *image);

/* The image of a part of the points. */
halo_image halo_image_part(int ndim, halo_image image, const halo_box *points);

/* Keeps the points whose probes on an axis lie from `low` to `high`. False if there are none. */
bool halo_image_clip(halo_image *image, int axis, int64_t low, int64_t high);

void halo_image_lean(halo_image *image, int axis, int lean);

/* Gives each axis the lean of the field's own points. */
void halo_image_settle(const halo_grid_field *grid, halo_image *image);

/* A constant takes only the signs of what was crossed before it was met. */
void halo_image_change_sign(halo_image *image);

/* Takes the places across a join. */
void halo_image_cross(const halo_grid_field *grid, halo_image *image, const halo_join *join);

/* Splits an image at the periodic ends, and moves each part into the grid. */
halo_status halo_image_wrap(const halo_grid_field *grid, const halo_image *image, halo_image_fn *visit, void *user);

/* Where a box of points must be cut in two: before point `at` of `axis`. */
typedef struct {
    int axis;
    int64_t at;
} halo_split;

void halo_split_box(const halo_box *box, halo_split split, halo_box halves[2]);

/* Whether `part`, which is not empty, is all of `whole`. If not, `*split` runs along one of its sides. */
bool halo_split_is_needless(int ndim, const halo_box *whole, const halo_box *part, halo_split *split);

/*
 * Orders two images of the same points by patch, then by place: `*order` is below, at or above 0. False if the points
 * do not all give the same answer; `*split` then brings them nearer to it.
 */
bool halo_image_order(int ndim, const halo_image *a, const halo_image *b, int *order, halo_split *split);

#endif
