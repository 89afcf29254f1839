/* From the points of a view, through walls, folds and periodic ends, to the blocks that hold their values. */
#ifndef HALO_PLAN_GHOSTS_IMAGES_H
#define HALO_PLAN_GHOSTS_IMAGES_H

#include "plan/spec/grid_field.h"

/* A box of points and the places that they stand for: point first + k is an image of origin + k * step. */
typedef struct {
    halo_box points;
    int64_t origin[HALO_MAX_DIMS];
    int step[HALO_MAX_DIMS]; /* 1, -1, or 0 where one place is repeated */
    bool negate;
    const halo_value *value; /* if not NULL, the points take it, and stand for no place */
} halo_image;

/* The places that an image covers. */
halo_box halo_image_places(int ndim, const halo_image *image);

/* Keeps `count` points of an axis from `first`. */
void halo_image_narrow(halo_image *image, int axis, int64_t first, int64_t count);

/* Keeps the points whose places on an axis lie from `low` to `high`. False if there are none. */
bool halo_image_clip(halo_image *image, int axis, int64_t low, int64_t high);

/* Turns the places about a fold's pivot on the axis that it runs along. Place p becomes `sum` - p. */
void halo_image_turn(const halo_grid_field *grid, halo_image *image, int fold_axis, int along, int64_t sum);

/* The `sum` for halo_image_turn(), up to whole periods. */
int64_t halo_image_turn_sum(const halo_grid_field *grid, const halo_fold *fold);

typedef halo_status halo_image_fn(void *user, const halo_image *image);

/* Splits an image at the periodic ends, and moves each part into the grid. */
halo_status halo_image_wrap(const halo_shape *shape, const halo_image *image, halo_image_fn *visit, void *user);

/*
 * Splits points into images that have a value or lie in the grid, and leaves out those that are left alone. With
 * `one_to_one`, no image repeats a place.
 */
halo_status halo_image_resolve(const halo_grid_field *grid, const halo_box *points, bool one_to_one,
                               halo_image_fn *visit, void *user);

#endif
