/* The plan handle: a description while it is building, and an assembly that runs it once it is committed. */
#ifndef HALO_RUNTIME_PLAN_H
#define HALO_RUNTIME_PLAN_H

#include "runtime/engine.h"

#include <halo/plan.h>

typedef enum { HALO_PLAN_BUILDING, HALO_PLAN_IDLE, HALO_PLAN_STARTED, HALO_PLAN_FAILED } halo_plan_state;

/* All that commit makes of a description, under one choice of options. */
typedef struct {
    halo_planner *planner;
    halo_wiring *wiring;
    halo_engine *engine;
} halo_assembly;

struct halo_field {
    halo_plan *plan;
    int index;
    int64_t count; /* of a variable face that is sent */
};

struct halo_plan {
    halo_context *ctx;
    halo_options options;
    halo_plan_state state;
    halo_failure failure; /* of the first add or set that failed */
    halo_spec *spec;
    HALO_ARRAY(halo_field *) fields;
    halo_device *device; /* that holds its device arrays */
    bool portable;       /* see halo_wiring_request */
    bool rebound;        /* since the last start: an array may have no address, or need another schedule */
    bool unchecked;      /* an array had no address when commit looked for overlaps */
    halo_meter *meter;
    halo_assembly assembly;
    char *description;
    char tuned[64]; /* the options that tuning chose */
};

/* These return their failures unreported, for calls that are made of them. */
halo_status halo_plan_make(halo_context *ctx, halo_plan **plan);
halo_status halo_plan_add_grid(halo_plan *plan, const halo_grid *grid, const halo_view views[], const int staggered[],
                               const int lo[], const int hi[], halo_stencil stencil, halo_field **field);
void halo_plan_free(halo_plan *plan);

/* Collective, and unreported. `status` is what this rank has met so far. */
halo_status halo_plan_join_commit(halo_plan *plan, halo_status status);

/* Refuses a NULL plan, or one in another state. */
halo_status halo_plan_require(const halo_plan *plan, halo_plan_state state);

/* The same for a call that takes an idle plan or a started one. */
halo_status halo_plan_require_committed(const halo_plan *plan);

/* As halo_report(), with the plan's name if it has one. */
halo_status halo_plan_report(const halo_plan *plan, const char *call, halo_status status);

/* The same for an add or a set, whose failure a building plan remembers. */
halo_status halo_plan_note(halo_plan *plan, const char *call, halo_status status);

/* Replaces HALO_MEMORY_AUTO in a field's arrays, and finds the plan's device. */
halo_status halo_plan_locate(halo_plan *plan, int field);

/* Translates a peer from MPI's numbers to the spec's. */
halo_status halo_plan_peer(const halo_plan *plan, int *peer);

/* Gives a plan with device arrays the current device, if none of their addresses has named one. */
halo_status halo_plan_settle_device(halo_plan *plan);

/* Refuses arrays whose address is NULL. */
halo_status halo_plan_require_addresses(const halo_plan *plan);

/* Start and finish. After a failure of the engine's own, the plan has failed. */
halo_status halo_plan_run(halo_plan *plan, void *stream);

/* Finds out where a view lies. `*device` is set if that is on a device, and may differ from it only if NULL before. */
halo_status halo_view_locate(const halo_view *view, halo_memory *memory, halo_device **device);

/* Collective. `options` must outlive the assembly, which needs clearing also after a failure. */
halo_status halo_assembly_build(halo_assembly *assembly, halo_plan *plan, const halo_options *options,
                                halo_meter *meter);
void halo_assembly_clear(halo_assembly *assembly);

/* A further engine over the plan's wiring, for its arrays as they are now. Destroy it also after a failure. */
halo_status halo_plan_build_engine(halo_plan *plan, halo_engine **made);

/* Gives an idle reverse plan an engine for the arrays' present addresses, on this rank alone; or changes nothing. */
halo_status halo_plan_renew_engine(halo_plan *plan);

/* Tells an engine how much of each variable face to send. */
void halo_plan_apply_counts(const halo_plan *plan, halo_engine *engine);

/* Collective. Sets the plan's options to the fastest of the candidates. */
halo_status halo_plan_tune(halo_plan *plan);

/* Writes the plan's description. */
halo_status halo_plan_write_description(halo_plan *plan);

#endif
