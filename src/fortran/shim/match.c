#include "fortran/shim/match.h"

#include "fortran/shim/error.h"
#include "fortran/shim/layout.h"

#include <inttypes.h>
#include <stdio.h>

static bool offer(halo_f08_binding *binding, const halo_f08_descriptor *argument) {
    if (binding->nviews == 0 || halo_f08_array_count(argument) != binding->nviews) return false;
    for (int i = 0; i < binding->nviews; i++) {
        halo_f08_array array;
        if (!halo_f08_array_read(argument, i, &array) || !halo_f08_array_fits(&array, &binding->arrangement) ||
            !halo_f08_array_arrange(&array, &binding->arrangement, &binding->offered[i]) ||
            !halo_f08_layout_same(&binding->offered[i], &binding->views[i]))
            return false;
    }
    binding->is_offered = binding->accounted_for = true;
    return true;
}

/* Accounts for the fields from `binding` on that are sections of `whole`. */
static bool account_for_sections(halo_f08_binding *binding, const halo_view *whole) {
    bool any = false;
    for (; binding; binding = binding->next) {
        bool inside = !binding->vacant && !binding->accounted_for;
        for (int i = 0; inside && i < binding->nviews; i++)
            inside = halo_f08_layout_is_section(&binding->views[i], whole);
        binding->accounted_for |= inside;
        any |= inside;
    }
    return any;
}

typedef struct {
    char text[200];
} layout_text;

static const char *type_name(halo_datatype type) {
    switch (type) {
    case HALO_TYPE_U8:
    case HALO_TYPE_U16:
    case HALO_TYPE_U32:
    case HALO_TYPE_U64: return "logical";
    case HALO_TYPE_F16:
    case HALO_TYPE_F32:
    case HALO_TYPE_F64: return "real";
    case HALO_TYPE_C64:
    case HALO_TYPE_C128: return "complex";
    default: return "integer";
    }
}

static layout_text describe(const halo_view *view) {
    layout_text layout;
    int used = view->type == HALO_TYPE_BYTE ? snprintf(layout.text, sizeof layout.text, "bytes")
                                            : snprintf(layout.text, sizeof layout.text, "%zu-byte %s",
                                                       halo_datatype_size(view->type), type_name(view->type));
    for (int axis = 0; axis < view->ndim && used < (int)sizeof layout.text; axis++)
        used += snprintf(layout.text + used, sizeof layout.text - (size_t)used,
                         ", %" PRId64 " elements %" PRId64 " bytes apart", view->extent[axis], view->stride[axis]);
    return layout;
}

/* Fortran calls such an argument absent, but gfortran passes it. The field's old address would be freed memory. */
static bool is_unallocated(const halo_f08_descriptor *argument) {
    return argument && !argument->base_addr;
}

/* `binding` is the first field that is not accounted for. Both numbers count from 1. */
static bool match_one(halo_f08_binding *binding, int field, const halo_f08_descriptor *argument, int position) {
    if (is_unallocated(argument) && !binding->vacant)
        return halo_f08_refuse("array %d is not allocated, but field %d needs it", position, field);
    if (halo_f08_array_count(argument) == 0) return binding->accounted_for = true;
    if (offer(binding, argument)) return true;
    halo_f08_array array;
    if (!halo_f08_array_read(argument, 0, &array)) return false;
    if (account_for_sections(binding, &array.view)) return true;
    if (binding->vacant) return binding->accounted_for = true;
    return halo_f08_refuse("array %d (%s) is not laid out like field %d (%s), and no field is a section of it; "
                           "halo_plan_rebind_array moves sections to another array",
                           position, describe(&array.view).text, field, describe(binding->views).text);
}

bool halo_f08_match(const halo_f08_plan *plan, int narrays, const halo_f08_descriptor *const arrays[]) {
    if (!plan->bindings)
        return halo_f08_refuse("the plan was not made by Fortran's halo_plan_create, or was destroyed");
    halo_f08_binding *binding = plan->bindings->first;
    for (halo_f08_binding *each = binding; each; each = each->next) each->is_offered = each->accounted_for = false;

    int field = 1;
    for (int i = 0; i < narrays; i++) {
        for (; binding && binding->accounted_for; field++) binding = binding->next;
        if (!binding && (!arrays[i] || is_unallocated(arrays[i]))) continue;
        if (!binding) return halo_f08_refuse("array %d is one too many for the plan's %d fields", i + 1, field - 1);
        if (!match_one(binding, field, arrays[i], i + 1)) return false;
    }
    for (; binding && narrays < HALO_F08_MAX_ARRAYS; binding = binding->next, field++)
        if (!binding->accounted_for && !binding->vacant)
            return halo_f08_refuse("no array was given for field %d: pass all of the plan's arrays, or none", field);
    return true;
}
