/* Memory that stands in for a plan's arrays, so that an exchange can run without touching the program's. */
#ifndef HALO_RUNTIME_COMMIT_STAND_IN_H
#define HALO_RUNTIME_COMMIT_STAND_IN_H

#include "runtime/exchange/state.h"

/* It starts zeroed. */
typedef struct {
    halo_arena *arena;
    halo_device *device;
    void *heap, *on_device;
    halo_lease shared;
} halo_stand_in;

/* Points the exchange at memory of the same kinds as the spec's arrays. Free it also after a failure. */
halo_status halo_stand_in_bind(halo_stand_in *memory, const halo_spec *spec, halo_exchange *exchange);

/* Nothing may be using it, on the host or on the device. */
void halo_stand_in_free(halo_stand_in *memory);

#endif
