/* Where a plan's arrays lie: in host memory, on which device, or nowhere yet. */
#ifndef HALO_RUNTIME_API_LOCATE_H
#define HALO_RUNTIME_API_LOCATE_H

#include "device/device.h"

#include <halo/plan.h>

/* Finds out where a view lies. `*device` is set if that is on a device, and may differ from it only if NULL before. */
halo_status halo_view_locate(const halo_view *view, halo_memory *memory, halo_device **device);

/* Replaces HALO_MEMORY_AUTO in a field's arrays, and finds the plan's device. */
halo_status halo_plan_locate(halo_plan *plan, int field);

/* Gives a plan with device arrays the current device, if none of their addresses has named one. */
halo_status halo_plan_settle_device(halo_plan *plan);

/* Refuses arrays whose address is NULL. */
halo_status halo_plan_require_addresses(const halo_plan *plan);

#endif
