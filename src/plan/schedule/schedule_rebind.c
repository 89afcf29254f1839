/* Whether a schedule still suits its arrays after a rebind. */
#include "plan/schedule/schedule.h"
#include "plan/spec/arrays.h"
#include "plan/spec/footprint.h"

#include <stdlib.h>

static uintptr_t address_of(const halo_spec *spec, const halo_binding *binding) {
    return (uintptr_t)spec->arrays.items[binding->array].view.data;
}

static uintptr_t first_byte(const halo_spec *spec, const halo_binding *binding) {
    return address_of(spec, binding) + (uintptr_t)binding->low;
}

static bool moved_together(const halo_spec *spec, const halo_binding *a, const halo_binding *b) {
    return a->checked != 0 && b->checked != 0 && address_of(spec, a) - a->checked == address_of(spec, b) - b->checked;
}

/* A Shell sort, because qsort() may allocate. */
static void sort_bindings(const halo_spec *spec, halo_binding bindings[], size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; i++) {
            const halo_binding next = bindings[i];
            size_t at = i;
            for (; at >= gap && first_byte(spec, &bindings[at - gap]) > first_byte(spec, &next); at -= gap)
                bindings[at] = bindings[at - gap];
            bindings[at] = next;
        }
    }
}

/* Volatile arrays are read before any of them is combined into, so such a pair may share what only one writes. */
static bool may_collide(const halo_spec *spec, const halo_binding *a, const halo_binding *b) {
    if (moved_together(spec, a, b) || !(a->combined || b->combined)) return false;
    if (a->combined != b->combined && halo_array_is_volatile(spec, a->array) && halo_array_is_volatile(spec, b->array))
        return false;
    const halo_footprint one = halo_footprint_of_view(&spec->arrays.items[a->array].view);
    const halo_footprint other = halo_footprint_of_view(&spec->arrays.items[b->array].view);
    return halo_footprints_overlap(&one, &other) != HALO_OVERLAP_NO;
}

static halo_status check_bindings(const halo_spec *spec, halo_binding bindings[], size_t count) {
    size_t together = 1;
    while (together < count && moved_together(spec, bindings, &bindings[together])) together++;
    if (together >= count) return HALO_OK;
    sort_bindings(spec, bindings, count);
    for (const halo_binding *a = bindings; a < bindings + count; a++) {
        const uintptr_t end = address_of(spec, a) + (uintptr_t)a->high;
        for (const halo_binding *b = a + 1; b < bindings + count && first_byte(spec, b) < end; b++)
            if (may_collide(spec, a, b))
                return HALO_FAIL(HALO_ERR_ARGUMENT, "%s and %s overlap as they did not when the plan was committed",
                                 halo_array_label(spec, a->array), halo_array_label(spec, b->array));
    }
    return HALO_OK;
}

halo_status halo_schedule_check_ties(halo_schedule *schedule, const halo_spec *spec) {
    for (size_t i = 0; i < schedule->aliases.count; i++) {
        const halo_alias *alias = &schedule->aliases.items[i];
        if (halo_array_distance(spec, alias->base, alias->array) != alias->distance)
            return HALO_FAIL(HALO_ERR_ARGUMENT,
                             "%s and %s overlapped when the plan was committed, and were not moved together",
                             halo_array_label(spec, alias->base), halo_array_label(spec, alias->array));
    }
    halo_binding *bindings = schedule->bindings.items;
    HALO_TRY(check_bindings(spec, bindings, schedule->bindings.count));
    for (size_t i = 0; i < schedule->bindings.count; i++) bindings[i].checked = address_of(spec, &bindings[i]);
    return HALO_OK;
}
