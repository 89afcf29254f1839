/* The plan of a combination, with a program for each of the last few layouts that this rank has given it. */
#ifndef HALO_RUNTIME_API_UPDATE_PLAN_H
#define HALO_RUNTIME_API_UPDATE_PLAN_H

#include "runtime/api/update_call.h"
#include "runtime/api/update_lines.h"
#include "runtime/diagnostics/changes.h"

enum { HALO_UPDATE_VARIANTS = 4 };

typedef struct {
    halo_exchange *exchange;
    halo_view *views;      /* as in a call, with their kinds of memory; NULL if there is no variant */
    halo_changes *changes; /* only under stats=needless */
} halo_update_variant;

typedef struct halo_update_plan {
    uint64_t used;   /* the grid's updates, when it last began */
    uint32_t serial; /* that of its first site */
    int sites;
    halo_update_lines lines; /* of the first variant */
    halo_update_call call;   /* with the first variant's views, and no name */
    halo_plan *plan;
    halo_update_variant variants[HALO_UPDATE_VARIANTS]; /* the latest first, whose exchange is the plan's */
} halo_update_plan;

/* Describes it, for a call that is whole. Free it also after a failure. */
halo_status halo_update_plan_create(halo_grid *grid, const halo_update_call *call, halo_update_plan **made);

/* Collective. The lane must be idle. */
halo_status halo_update_plan_commit(halo_update_plan *entry, halo_lane *lane);

/* `retire` is as for halo_exchange_destroy(). NULL is allowed. */
void halo_update_plan_free(halo_update_plan *entry, bool retire);

/* Makes the program for the call's views the first, and points it at them. After a failure the first is as it was. */
halo_status halo_update_plan_bind(halo_update_plan *entry, const halo_update_call *call);

/* After that, under stats=needless: notes what the arrays hold. */
halo_status halo_update_plan_watch(halo_update_plan *entry, void *stream);

static inline halo_exchange *halo_update_exchange(const halo_update_plan *entry) {
    return entry->variants[0].exchange;
}

#endif
