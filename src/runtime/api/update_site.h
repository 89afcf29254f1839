/* A call site: one combination, with its meter. Sites that differ only in their names share a plan. */
#ifndef HALO_RUNTIME_API_UPDATE_SITE_H
#define HALO_RUNTIME_API_UPDATE_SITE_H

#include "runtime/api/update_plan.h"

typedef struct halo_update_site {
    /* The cache's. */
    uint64_t hash, used;
    struct halo_update_site *next;
    uint32_t serial; /* the same on every rank */

    halo_update_plan *plan;
    halo_meter *meter;     /* the plan's own, for its first site */
    bool has_warned_peers; /* that this rank refuses it */
    bool has_name;
    char name[];
} halo_update_site;

/* For a call that is whole. With `shared` NULL it describes a new plan. Free it also after a failure. */
halo_status halo_update_site_create(halo_grid *grid, const halo_update_call *call, halo_update_plan *shared,
                                    halo_update_site **made);

/* Collective, once the ranks have met. The lane must be idle. */
halo_status halo_update_site_commit(halo_update_site *site, halo_lane *lane);

/* The plan goes with its last site. `retire` is as for halo_exchange_destroy(). NULL is allowed. */
void halo_update_site_free(halo_update_site *site, bool retire);

static inline halo_update_call halo_update_site_call(const halo_update_site *site) {
    halo_update_call call = site->plan->call;
    call.name = site->has_name ? site->name : NULL;
    return call;
}

#endif
