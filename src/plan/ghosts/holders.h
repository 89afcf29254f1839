/* From the places of an image to the blocks that hold them. */
#ifndef HALO_PLAN_GHOSTS_HOLDERS_H
#define HALO_PLAN_GHOSTS_HOLDERS_H

#include "plan/ghosts/images.h"

/*
 * The places of `image` are points of `owner`'s block, or it has the value of a hole and `owner` is NULL. `turn`
 * orders the copies of a shared point, in the same way for whoever asks.
 */
typedef halo_status halo_holder_fn(void *user, const halo_image *image, const halo_owner *owner, int turn);

/* Working memory, which starts zeroed. */
typedef struct {
    halo_box_list open, still_open, held;
} halo_holder_memory;

void halo_holder_memory_clear(halo_holder_memory *memory);

/* Finds the owners of an image that lies in the grid; for summed points, all of their holders. */
halo_status halo_image_find_holders(const halo_grid_field *grid, const halo_image *image, halo_holder_memory *memory,
                                    halo_holder_fn *visit, void *user);

#endif
