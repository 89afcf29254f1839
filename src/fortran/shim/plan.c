/* The handles of plans and fields. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"

#include <stdlib.h>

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

halo_status halo_f08_field_fail_commit(const halo_f08_field *field) {
    return halo_f08_fail_commit(field->binding ? field->binding->plan : NULL);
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
    if (binding && !binding->plan) return HALO_TYPE_F64; /* a pattern */
    for (int i = 0; binding && !binding->vacant && i < binding->nviews; i++)
        if (binding->views[i].type != 0) return (int)binding->views[i].type;
    return 0;
}
