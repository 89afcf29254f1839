/* What a grid field needs, whether or not it has a source. */
#ifndef HALO_PLAN_GHOSTS_SOURCES_H
#define HALO_PLAN_GHOSTS_SOURCES_H

#include "plan/ghosts/ghosts.h"

/*
 * As halo_ghosts_find(). A field with a source also needs its own points, and the blocks that it is given are the
 * source's. A field that is a source needs nothing.
 */
halo_status halo_sources_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                              halo_fill_list *fills);

#endif
