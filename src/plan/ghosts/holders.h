/* From the places of an image to the blocks that hold them. */
#ifndef HALO_PLAN_GHOSTS_HOLDERS_H
#define HALO_PLAN_GHOSTS_HOLDERS_H

#include "plan/ghosts/finder.h"

/*
 * The places of `image` are points of `owner`'s block, or it has the constant of a hole or a pivot and `owner` is NULL.
 * `turn` orders the copies of a shared point, in the same way for whoever asks.
 */
typedef halo_status halo_holder_fn(void *user, const halo_image *image, const halo_owner *owner, int64_t turn);

/* Finds the owners of an image that lies in a patch; for summed points, all of their holders. */
halo_status halo_image_find_holders(halo_finder *finder, const halo_image *image, halo_holder_fn *visit, void *user);

/* Whether the image's places are its own points, in this rank's block. */
bool halo_image_is_itself(const halo_grid_field *grid, int block, const halo_image *image, const halo_owner *owner);

#endif
