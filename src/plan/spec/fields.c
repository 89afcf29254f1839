#include "plan/spec/fields.h"

#include <stdio.h>

enum { MAX_ARRAYS = 1 << 30 };

halo_status halo_spec_blame(const halo_spec *spec, int field, halo_status status) {
    if (status == HALO_OK) return status;
    if (field == (int)spec->fields.count)
        return HALO_FAIL(status, "field " HALO_INDEX "%d: %s", field, halo_error_get());
    return HALO_FAIL(status, "%s: %s", halo_entry_label(spec->fields.items[field]), halo_error_get());
}

halo_status halo_spec_find(const halo_spec *spec, int field, halo_field_kind kind, const char *wanted,
                           halo_spec_entry **entry) {
    *entry = spec->fields.items[field];
    return (*entry)->info.kind == kind ? HALO_OK : HALO_REFUSE("it is not %s", wanted);
}

halo_status halo_entry_check_signed(const halo_spec_entry *entry, const char *use) {
    const halo_type_info *type = halo_datatype_info(entry->type);
    if (entry->type == 0 || (type->kind != HALO_CLASS_NONE && type->kind != HALO_CLASS_UNSIGNED)) return HALO_OK;
    return HALO_REFUSE("type %s has no sign, which %s needs", type->name, use);
}

bool halo_entries_are_consecutive(const int64_t index[], int64_t count) {
    if (count > 0 && index[count - 1] - index[0] != count - 1) return false;
    int64_t differences = 0;
    for (int64_t i = 1; i < count; i++) differences |= index[i] - index[i - 1] - 1;
    return differences == 0;
}

halo_status halo_spec_check_view(const halo_view *view) {
    HALO_REQUIRE(view);
    HALO_TRY(halo_view_check(view));
    if (view->data || view->memory != HALO_MEMORY_AUTO || halo_view_count(view) == 0) return HALO_OK;
    return HALO_REFUSE("the view's `data` is NULL, so its `memory` must be named");
}

void halo_spec_note_element(halo_spec_entry *entry, const halo_view *view, int leading) {
    entry->type = view->type;
    entry->nfurther = view->ndim - leading;
    for (int axis = leading; axis < view->ndim; axis++) entry->further[axis - leading] = view->extent[axis];
}

halo_status halo_spec_append(halo_spec *spec, const halo_spec_entry *entry, halo_array **arrays) {
    const size_t narrays = spec->arrays.count + (size_t)entry->info.narrays;
    const int field = (int)spec->fields.count;
    if (narrays > MAX_ARRAYS || field >= MAX_ARRAYS) return HALO_REFUSE("a plan holds at most 2^30 arrays");
    HALO_TRY(halo_reserve(&spec->arrays.items, &spec->arrays.capacity, narrays + 1, sizeof(halo_array)));
    halo_spec_entry *own = halo_pool_copy(&spec->pool, entry, 1, sizeof *entry);
    if (!own) return HALO_ERR_MEMORY;
    HALO_TRY(HALO_PUSH(&spec->fields, own));
    (void)snprintf(own->number_label, sizeof own->number_label, "field " HALO_INDEX "%d", field);
    own->info.first_array = (int)spec->arrays.count;
    *arrays = spec->arrays.items + spec->arrays.count;
    while (spec->arrays.count < narrays)
        spec->arrays.items[spec->arrays.count++] = (halo_array){.field = field, .ignored = true};
    return HALO_OK;
}
