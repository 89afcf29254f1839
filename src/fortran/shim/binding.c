#include "fortran/shim/binding.h"

#include "fortran/shim/entries.h"
#include "fortran/shim/error.h"

#include <stdlib.h>
#include <string.h>

halo_status halo_f08_plan_create(halo_f08_plan *plan, halo_context *ctx) {
    halo_f08_bindings *bindings = halo_f08_allocate(sizeof *bindings);
    if (!bindings) return HALO_OK;
    *bindings = (halo_f08_bindings){0};
    const halo_status status = halo_plan_create(ctx, &plan->handle);
    if (status == HALO_OK)
        plan->bindings = bindings;
    else
        free(bindings);
    return status;
}

halo_status halo_f08_plan_destroy(halo_f08_plan *plan) {
    const halo_status status = halo_plan_destroy(plan->handle);
    if (status != HALO_OK) return status;
    for (halo_f08_binding *binding = plan->bindings ? plan->bindings->first : NULL, *next; binding; binding = next) {
        next = binding->next;
        free(binding);
    }
    free(plan->bindings);
    *plan = (halo_f08_plan){0};
    return HALO_OK;
}

halo_status halo_f08_plan_field(const halo_f08_plan *plan, int index, halo_f08_field *field) {
    const halo_status status = halo_plan_field(plan->handle, index, &field->handle);
    if (status != HALO_OK || !plan->bindings) return status;
    field->binding = plan->bindings->first;
    while (field->binding && field->binding->field != field->handle) field->binding = field->binding->next;
    return HALO_OK;
}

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

/* Makes a building plan remember the fault that was noted, so that its commit fails on every rank. */
static halo_status fail_commit(halo_plan *plan) {
    if (!plan || !halo_f08_fault()) return HALO_OK;
    return halo_plan_fail(plan, halo_f08_fault());
}

halo_status halo_f08_field_fail_commit(const halo_f08_field *field) {
    return fail_commit(field->binding ? field->binding->plan : NULL);
}

halo_status halo_f08_binding_adopt(const halo_f08_plan *plan, halo_f08_binding *binding, halo_status status,
                                   halo_f08_field *field) {
    if (field) *field = (halo_f08_field){0};
    if (!binding || status != HALO_OK || halo_f08_fault()) {
        free(binding);
        return halo_f08_fault() ? fail_commit(plan->handle) : status;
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

int halo_f08_field_axes(const halo_f08_field *field) {
    if (!field->binding)
        halo_f08_refuse("the field was not set by a Fortran call that added it to a plan");
    else if (field->binding->grid_axes == 0)
        halo_f08_refuse("this call needs a field on a grid, not a face or a list");
    return field->binding ? field->binding->grid_axes : 0;
}

int halo_f08_field_datatype(const halo_f08_field *field) {
    const halo_f08_binding *binding = field->binding;
    for (int i = 0; binding && !binding->vacant && i < binding->nviews; i++)
        if (binding->views[i].type != 0) return (int)binding->views[i].type;
    return 0;
}
