/* How the arrays that a plan combines into lie over one another, and whether they still do so after a rebind. */
#include "plan/footprint.h"
#include "plan/terms.h"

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
            HALO_TRY(HALO_PUSH(&schedule->ties, (halo_tie){array, base, halo_array_distance(spec, base, array)}));
    }
    return HALO_OK;
}

static halo_status drop_anchors(const halo_spec *spec, const int bases[], halo_schedule *schedule) {
    for (int array = 0; spec->reverse && array < schedule->narrays; array++) {
        const halo_view *view = &spec->arrays.items[array].view;
        if (spec->arrays.items[array].ignored || halo_view_count(view) == 0) continue;
        halo_anchor anchor = {.array = array, .combined = bases[array] >= 0, .checked = (uintptr_t)view->data};
        halo_view_bounds(view, &anchor.low, &anchor.high);
        HALO_TRY(HALO_PUSH(&schedule->anchors, anchor));
    }
    return HALO_OK;
}

halo_status halo_terms_tie(const halo_spec *spec, halo_term_list *terms, halo_schedule *schedule) {
    int *bases = halo_calloc((size_t)schedule->narrays, sizeof *bases);
    if (!bases) return HALO_ERR_MEMORY;
    for (int array = 0; array < schedule->narrays; array++) bases[array] = -1;
    for (size_t i = 0; i < terms->count; i++) bases[terms->items[i].array] = terms->items[i].array;
    halo_footprint_list footprints = {0};
    halo_status status = drop_anchors(spec, bases, schedule);
    if (status == HALO_OK) status = find_bases(spec, bases, &footprints, schedule);
    for (size_t i = 0; i < terms->count; i++) terms->items[i].base = base_of(bases, terms->items[i].array);
    free(footprints.items);
    free(bases);
    return status;
}

static uintptr_t address_of(const halo_spec *spec, const halo_anchor *anchor) {
    return (uintptr_t)spec->arrays.items[anchor->array].view.data;
}

static uintptr_t first_byte(const halo_spec *spec, const halo_anchor *anchor) {
    return address_of(spec, anchor) + (uintptr_t)anchor->low;
}

static bool moved_together(const halo_spec *spec, const halo_anchor *a, const halo_anchor *b) {
    return a->checked != 0 && b->checked != 0 && address_of(spec, a) - a->checked == address_of(spec, b) - b->checked;
}

/* A Shell sort, because qsort() may allocate. */
static void sort_anchors(const halo_spec *spec, halo_anchor anchors[], size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; i++) {
            const halo_anchor next = anchors[i];
            size_t at = i;
            for (; at >= gap && first_byte(spec, &anchors[at - gap]) > first_byte(spec, &next); at -= gap)
                anchors[at] = anchors[at - gap];
            anchors[at] = next;
        }
    }
}

/* Volatile arrays are read before any of them is combined into, so such a pair may share what only one writes. */
static bool may_collide(const halo_spec *spec, const halo_anchor *a, const halo_anchor *b) {
    if (moved_together(spec, a, b) || !(a->combined || b->combined)) return false;
    if (a->combined != b->combined && halo_array_is_volatile(spec, a->array) && halo_array_is_volatile(spec, b->array))
        return false;
    const halo_footprint one = halo_footprint_of_view(&spec->arrays.items[a->array].view);
    const halo_footprint other = halo_footprint_of_view(&spec->arrays.items[b->array].view);
    return halo_footprints_overlap(&one, &other) != HALO_OVERLAP_NO;
}

static halo_status check_anchors(const halo_spec *spec, halo_anchor anchors[], size_t count) {
    size_t together = 1;
    while (together < count && moved_together(spec, anchors, &anchors[together])) together++;
    if (together >= count) return HALO_OK;
    sort_anchors(spec, anchors, count);
    for (const halo_anchor *a = anchors; a < anchors + count; a++) {
        const uintptr_t end = address_of(spec, a) + (uintptr_t)a->high;
        for (const halo_anchor *b = a + 1; b < anchors + count && first_byte(spec, b) < end; b++)
            if (may_collide(spec, a, b))
                return HALO_FAIL(HALO_ERR_ARGUMENT, "%s and %s overlap as they did not when the plan was committed",
                                 halo_array_label(spec, a->array), halo_array_label(spec, b->array));
    }
    return HALO_OK;
}

halo_status halo_schedule_check_ties(halo_schedule *schedule, const halo_spec *spec) {
    for (size_t i = 0; i < schedule->ties.count; i++) {
        const halo_tie *tie = &schedule->ties.items[i];
        if (halo_array_distance(spec, tie->base, tie->array) != tie->distance)
            return HALO_FAIL(HALO_ERR_ARGUMENT,
                             "%s and %s overlapped when the plan was committed, and were not moved together",
                             halo_array_label(spec, tie->base), halo_array_label(spec, tie->array));
    }
    halo_anchor *anchors = schedule->anchors.items;
    HALO_TRY(check_anchors(spec, anchors, schedule->anchors.count));
    for (size_t i = 0; i < schedule->anchors.count; i++) anchors[i].checked = address_of(spec, &anchors[i]);
    return HALO_OK;
}
