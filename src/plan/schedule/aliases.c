/*
 * Faces that overlap, such as a row and a column of one matrix, must be combined as one array, or their common element
 * would be written twice. Overlapping arrays are joined into sets, and the first array of a set is the base of all.
 */
#include "plan/schedule/aliases.h"

#include "plan/spec/pairs.h"
#include "plan/spec/sources.h"

#include <stdlib.h>

static int base_of(int bases[], int array) {
    while (bases[array] != array) array = bases[array] = bases[bases[array]];
    return array;
}

static halo_status join_if_overlapping(void *user, const halo_footprint *a, const halo_footprint *b) {
    int *bases = user;
    const int one = base_of(bases, a->array), other = base_of(bases, b->array);
    if (one != other && a->type == b->type && halo_footprints_overlap(a, b) != HALO_OVERLAP_NO)
        bases[one > other ? one : other] = one > other ? other : one;
    return HALO_OK;
}

/* `bases` starts as -1 for the arrays that nothing is combined into. */
static halo_status find_bases(const halo_spec *spec, int bases[], halo_footprint_list *footprints,
                              halo_schedule *schedule) {
    for (int array = 0; array < schedule->narrays; array++) {
        const halo_view *view = &spec->arrays.items[array].view;
        if (bases[array] < 0 || !view->data || halo_array_entry(spec, array)->grid) continue;
        halo_footprint footprint = halo_footprint_of_view(view);
        footprint.array = array;
        footprint.written = true;
        HALO_TRY(HALO_PUSH(footprints, footprint));
    }
    HALO_TRY(halo_footprints_pair(footprints, join_if_overlapping, bases));
    for (int array = 0; array < schedule->narrays; array++) {
        if (bases[array] < 0) continue;
        const int base = base_of(bases, array);
        if (spec->arrays.items[array].view.memory != spec->arrays.items[base].view.memory)
            return HALO_FAIL(HALO_ERR_ARGUMENT, "%s and %s overlap, but name different kinds of memory",
                             halo_array_label(spec, base), halo_array_label(spec, array));
        if (base != array)
            HALO_TRY(HALO_PUSH(&schedule->aliases, (halo_alias){array, base, halo_array_distance(spec, base, array)}));
    }
    return HALO_OK;
}

/* Whether a rebind that lays this array over another is looked for. */
static bool is_watched(const halo_spec *spec, int array) {
    const halo_spec_entry *entry = halo_array_entry(spec, array);
    return (spec->reverse || entry->source || entry->is_source) && !spec->arrays.items[array].ignored &&
           halo_view_count(&spec->arrays.items[array].view) > 0;
}

static halo_status note_bindings(const halo_spec *spec, const int bases[], halo_schedule *schedule) {
    for (int array = 0; array < schedule->narrays; array++) {
        if (!is_watched(spec, array)) continue;
        const halo_view *view = &spec->arrays.items[array].view;
        halo_footprint footprint = halo_footprint_of_view(view);
        footprint.array = (int)schedule->bindings.count;
        footprint.written = spec->reverse ? bases[array] >= 0 : !halo_array_entry(spec, array)->is_source;
        footprint.staged = halo_array_is_volatile(spec, array);
        HALO_TRY(HALO_PUSH(&schedule->footprints, footprint));
        const uintptr_t data = (uintptr_t)view->data;
        HALO_TRY(HALO_PUSH(&schedule->bindings, (halo_binding){array, data, (int64_t)(footprint.address - data)}));
    }
    schedule->pair_memory = halo_pool_take(&schedule->pool, halo_footprints_pair_bytes(&schedule->footprints), 1);
    return schedule->pair_memory ? HALO_OK : HALO_ERR_MEMORY;
}

halo_status halo_terms_find_bases(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule) {
    if (terms->count == 0 && !halo_spec_has_source(spec)) return HALO_OK;
    int *bases = halo_calloc((size_t)schedule->narrays, sizeof *bases);
    if (!bases) return HALO_ERR_MEMORY;
    for (int array = 0; array < schedule->narrays; array++) bases[array] = -1;
    for (size_t i = 0; i < terms->count; i++) bases[terms->items[i].array] = terms->items[i].array;
    halo_footprint_list footprints = {0};
    halo_status status = note_bindings(spec, bases, schedule);
    if (status == HALO_OK) status = find_bases(spec, bases, &footprints, schedule);
    for (size_t i = 0; i < terms->count; i++) terms->items[i].base = base_of(bases, terms->items[i].array);
    free(footprints.items);
    free(bases);
    return status;
}
