/* The twins of a place: all that joins and folds lay on it, and the place itself. */
#ifndef HALO_PLAN_GHOSTS_TWINS_H
#define HALO_PLAN_GHOSTS_TWINS_H

#include "plan/ghosts/finder.h"

/*
 * `twins` are images of the same points, in the order in which they are asked for an owner, which is the same for
 * whoever asks. `pivot` says that the joins lay the place on itself, turned.
 */
typedef halo_status halo_twins_fn(void *user, const halo_image twins[], size_t count, bool pivot);

/* Splits an image that lies in a patch into parts whose points all have the same twins, in the same order. */
halo_status halo_image_find_twins(halo_finder *finder, const halo_image *image, halo_twins_fn *visit, void *user);

#endif
