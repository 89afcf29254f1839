/* Memory that stands in for a plan's arrays, so that an engine can run without touching the program's. */
#ifndef HALO_RUNTIME_STAND_IN_H
#define HALO_RUNTIME_STAND_IN_H

#include "runtime/plan.h"

/* It starts zeroed. */
typedef struct {
    halo_context *ctx;
    halo_device *device;
    void *heap, *on_device;
    halo_lease shared;
} halo_stand_in;

/* Points the engine at memory of the same kinds. Free it also after a failure. */
halo_status halo_stand_in_bind(halo_stand_in *memory, const halo_plan *plan, halo_engine *engine);

/* The engine must be at rest. */
void halo_stand_in_free(halo_stand_in *memory);

#endif
