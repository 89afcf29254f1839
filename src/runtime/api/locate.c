#include "runtime/api/locate.h"

#include "runtime/api/handles.h"

halo_status halo_view_locate(const halo_view *view, halo_memory *memory, halo_device **device) {
    *memory = HALO_MEMORY_HOST;
    if (view->memory == HALO_MEMORY_HOST || halo_view_count(view) == 0) return HALO_OK;
    if (!view->data && view->memory == HALO_MEMORY_AUTO)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "its `data` is NULL, which needs `memory` to be HOST or DEVICE");
    halo_device *holder = NULL;
    if (view->data) HALO_TRY(halo_device_of(view->data, &holder));
    if (holder || view->memory == HALO_MEMORY_DEVICE) *memory = HALO_MEMORY_DEVICE;
    if (holder && *device && holder != *device)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                         "it lies on GPU %d, but the plan belongs to GPU %d; make a plan for each", holder->ordinal,
                         (*device)->ordinal);
    if (holder) *device = holder;
    return HALO_OK;
}

halo_status halo_plan_locate(halo_plan *plan, int field) {
    int narrays;
    const halo_field_info *info = halo_spec_field(plan->spec, field);
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays) + info->first_array;
    for (halo_array *array = arrays; array < arrays + info->narrays; array++) {
        halo_memory memory = HALO_MEMORY_HOST;
        const halo_status status = array->ignored ? HALO_OK : halo_view_locate(&array->view, &memory, &plan->device);
        if (status != HALO_OK) return HALO_FAIL(status, "%s: %s", halo_spec_label(plan->spec, field), halo_error_get());
        array->view.memory = memory;
        if (!array->ignored && !array->view.data && halo_view_count(&array->view) > 0 && !plan->portable)
            plan->arrays = HALO_ARRAYS_UNCHECKED;
    }
    return HALO_OK;
}

halo_status halo_plan_settle_device(halo_plan *plan) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (const halo_array *array = arrays; array < arrays + narrays && !plan->device; array++) {
        if (array->ignored || array->view.memory != HALO_MEMORY_DEVICE) continue;
        const halo_status status = halo_device_current(&plan->device);
        if (status != HALO_OK)
            return HALO_FAIL(status, "%s is in device memory, but %s", halo_spec_label(plan->spec, array->field),
                             halo_error_get());
    }
    return HALO_OK;
}

halo_status halo_plan_require_addresses(const halo_plan *plan) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (const halo_array *array = arrays; array < arrays + narrays; array++)
        if (!array->ignored && !array->view.data && halo_view_count(&array->view) > 0)
            return HALO_FAIL(HALO_ERR_ARGUMENT, "%s has no data: its address is NULL, so rebind it before start",
                             halo_spec_label(plan->spec, array->field));
    return HALO_OK;
}
