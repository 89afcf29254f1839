/*
 * What a grid keeps for its updates: its latest call sites, and a lane for each update that has been in
 * flight at one time. An update takes the first lane that is free, and has a plan for each lane that it has run on.
 */
#ifndef HALO_RUNTIME_API_UPDATE_CACHE_H
#define HALO_RUNTIME_API_UPDATE_CACHE_H

#include "runtime/api/update_site.h"

#include <halo/pattern.h>

/* A lane, and the update that holds it. */
struct halo_update {
    halo_grid *grid;
    halo_lane *lane;
    halo_update_site *running;   /* or NULL */
    halo_update_plan *on_device; /* one whose last unpacking may still read the lane's buffers, or NULL */
    bool is_forgotten;           /* the running site has left the cache, and goes at its end */
    bool is_over;                /* its exchange has failed, or has never begun */
    halo_failure failure;        /* its first, which the end reports */
};

typedef struct halo_update_cache {
    halo_update_site **buckets;
    size_t nbuckets, count;
    uint32_t serials;
    uint64_t begun; /* updates */
    HALO_ARRAY(halo_update *) updates;
    bool must_start_anew; /* all ranks have just learnt of a failed lane */
    bool has_warned;
} halo_update_cache;

/* The number of the first lane that no update holds, which may be yet to make. `cache` may be NULL. */
int halo_update_free_lane(const halo_update_cache *cache);

/* NULL if there is none for such a call. `cache` may be NULL. */
halo_update_site *halo_update_find(const halo_update_cache *cache, const halo_update_call *call);

/* These two search all sites. The first finds the plan of a site that differs from a call only in its name. */
halo_update_plan *halo_update_find_plan(const halo_update_cache *cache, const halo_update_call *call);
const halo_update_site *halo_update_find_serial(const halo_update_cache *cache, uint32_t serial);

/* Makes the grid's cache, the lane, and room for one more site. */
halo_status halo_update_make_room(halo_grid *grid, int lane);

/* Adds a committed site, and drops the one that was used longest ago if there are too many. */
void halo_update_keep(halo_grid *grid, halo_update_site *site);

/* Waits until the device has done with the buffers of an idle lane. A failure is the lane's. */
halo_status halo_update_vacate(halo_update *update);

/* Whether a lane has failed, and could be replaced, because no update is in flight. */
bool halo_update_has_failed_lane(const halo_update_cache *cache);

/* After the ranks have met: all go on from the number of the one that has begun the most updates. */
void halo_update_catch_up(halo_update_cache *cache, uint64_t begun);

/* Makes its lane free. */
void halo_update_release(halo_update *update);

/* Drops the sites, after the grid has changed. Updates in flight go on. */
void halo_grid_forget_updates(halo_grid *grid);

/* Frees the cache, or refuses while an update is in flight. */
halo_status halo_grid_close_updates(halo_grid *grid);

#endif
