/* What is behind the handles of grids, plans and fields. */
#ifndef HALO_RUNTIME_API_HANDLES_H
#define HALO_RUNTIME_API_HANDLES_H

#include "runtime/commit/commit.h"

#include <halo/grid.h>
#include <halo/plan.h>

struct halo_grid {
    halo_context *ctx;
    halo_domain *domain;
    int64_t id; /* the same on every rank */
    struct halo_update_cache *updates;
    struct halo_pattern *patterns; /* the latest first */
};

typedef enum { HALO_PLAN_BUILDING, HALO_PLAN_IDLE, HALO_PLAN_STARTED, HALO_PLAN_FAILED } halo_plan_state;

/* What must be looked at before the next start. Each level includes the one before. */
typedef enum {
    HALO_ARRAYS_CHECKED,
    HALO_ARRAYS_REBOUND,  /* an array may have no address, or need another schedule */
    HALO_ARRAYS_UNCHECKED /* an array had no address when commit looked for overlaps */
} halo_arrays_state;

enum { HALO_NO_SWEEP = -1 };

struct halo_plan {
    halo_plan_state state;
    halo_arrays_state arrays;
    int sweep_axis;
    uint64_t array_moves; /* made by halo_plan_rebind_arrays() */
    halo_committed committed;
    halo_context *ctx;
    halo_meter *meter;
    halo_spec *spec;
    HALO_ARRAY(halo_field *) fields;
    HALO_ARRAY(int64_t) counts; /* these three are as in halo_commit_input */
    halo_device *device;
    bool portable;
    halo_lane *lane;              /* an update's */
    struct halo_pattern *pattern; /* if it only holds the settings of one */
    halo_options options;
    halo_failure failure; /* of the first add or set that failed */
};

struct halo_field {
    halo_plan *plan;
    int index;
    int nswept; /* its blocks, once a plan that sweeps is committed; else 0 */
    const struct halo_sweep_block *swept;
};

static inline halo_commit_input halo_plan_input(const halo_plan *plan) {
    return (halo_commit_input){
        plan->ctx,          &plan->options,
        plan->meter,        plan->spec,
        plan->counts.items, plan->device,
        plan->portable,     NULL,
        .lane = plan->lane, .sweep_axis = plan->sweep_axis == HALO_NO_SWEEP ? NULL : &plan->sweep_axis};
}

#endif
