/* Whether a schedule still suits its arrays after a rebind. */
#include "plan/schedule/schedule.h"
#include "plan/spec/arrays.h"
#include "plan/spec/pairs.h"

#include <assert.h>

#include <stdlib.h>

static uintptr_t address_of(const halo_spec *spec, const halo_binding *binding) {
    return (uintptr_t)spec->arrays.items[binding->array].view.data;
}

static bool moved_together(const halo_spec *spec, const halo_binding *a, const halo_binding *b) {
    return a->checked != 0 && b->checked != 0 && address_of(spec, a) - a->checked == address_of(spec, b) - b->checked;
}

typedef struct {
    const halo_spec *spec;
    const halo_binding *bindings;
} rebound;

/* Volatile arrays are read before any of them is combined into, so such a pair may share what only one writes. */
static halo_status refuse_pair(void *user, const halo_footprint *written, const halo_footprint *other) {
    const rebound *r = user;
    const bool in_order = written->address <= other->address;
    const halo_binding *a = &r->bindings[(in_order ? written : other)->array];
    const halo_binding *b = &r->bindings[(in_order ? other : written)->array];
    if (moved_together(r->spec, a, b) || (!other->written && written->staged && other->staged)) return HALO_OK;
    if (halo_footprints_overlap(written, other) == HALO_OVERLAP_NO) return HALO_OK;
    return HALO_REFUSE("%s and %s overlap as they did not when the plan was committed",
                       halo_array_label(r->spec, a->array), halo_array_label(r->spec, b->array));
}

static halo_status check_bindings(halo_schedule *schedule, const halo_spec *spec) {
    const halo_binding *bindings = schedule->bindings.items;
    const size_t count = schedule->bindings.count;
    assert(schedule->footprints.count == count);
    size_t together = 1;
    while (together < count && moved_together(spec, bindings, &bindings[together])) together++;
    if (together >= count) return HALO_OK;
    for (size_t i = 0; i < count; i++)
        schedule->footprints.items[i].address = address_of(spec, &bindings[i]) + (uint64_t)bindings[i].low;
    return halo_footprints_pair_within(&schedule->footprints, schedule->pair_memory, refuse_pair,
                                       &(rebound){spec, bindings});
}

halo_status halo_schedule_check_aliases(halo_schedule *schedule, const halo_spec *spec) {
    for (size_t i = 0; i < schedule->aliases.count; i++) {
        const halo_alias *alias = &schedule->aliases.items[i];
        if (halo_array_distance(spec, alias->base, alias->array) != alias->distance)
            return HALO_FAIL(HALO_ERR_ARGUMENT,
                             "%s and %s overlapped when the plan was committed, and were not moved together",
                             halo_array_label(spec, alias->base), halo_array_label(spec, alias->array));
    }
    halo_binding *bindings = schedule->bindings.items;
    HALO_TRY(check_bindings(schedule, spec));
    for (size_t i = 0; i < schedule->bindings.count; i++) bindings[i].checked = address_of(spec, &bindings[i]);
    return HALO_OK;
}
