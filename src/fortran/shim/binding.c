#include "fortran/shim/binding.h"

#include "fortran/shim/error.h"

#include <stdlib.h>
#include <string.h>

halo_f08_binding *halo_f08_binding_create(const halo_f08_plan *plan, int nviews) {
    if (!plan->bindings) {
        halo_f08_refuse("the plan was not made by Fortran's halo_plan_create, or was destroyed");
        return NULL;
    }
    const size_t bytes = sizeof(halo_f08_binding) + 2 * (size_t)nviews * sizeof(halo_view);
    halo_f08_binding *binding = halo_f08_allocate(bytes);
    if (!binding) return NULL;
    memset(binding, 0, bytes);
    binding->plan = plan->handle;
    binding->nviews = nviews;
    binding->offered = binding->views + nviews;
    return binding;
}

halo_status halo_f08_fail_commit(halo_plan *plan) {
    if (!plan || !halo_f08_fault()) return HALO_OK;
    return halo_plan_fail(plan, halo_f08_fault());
}

halo_status halo_f08_binding_adopt(const halo_f08_plan *plan, halo_f08_binding *binding, halo_status status,
                                   halo_f08_field *field) {
    if (field) *field = (halo_f08_field){0};
    if (!binding || status != HALO_OK || halo_f08_fault()) {
        free(binding);
        return halo_f08_fault() ? halo_f08_fail_commit(plan->handle) : status;
    }
    halo_f08_bindings *bindings = plan->bindings;
    *(bindings->last ? &bindings->last->next : &bindings->first) = binding;
    bindings->last = binding;
    if (field) *field = (halo_f08_field){binding->field, binding};
    return HALO_OK;
}

halo_status halo_f08_binding_move(halo_f08_binding *binding) {
    const halo_status status = halo_field_rebind(binding->field, binding->nviews > 0 ? binding->offered : NULL);
    if (status == HALO_OK) memcpy(binding->views, binding->offered, (size_t)binding->nviews * sizeof(halo_view));
    return status;
}
