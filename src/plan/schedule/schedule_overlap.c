/* Refusing a schedule whose copies and messages get in each other's way. */
#include "plan/schedule/schedule.h"
#include "plan/spec/accesses.h"

#include <string.h>

/* Indexed copies are checked entry by entry, up to about this many in all. */
enum { MOST_ENTRIES = 1 << 18 };

static bool is_destination(const halo_copy *copy, const halo_end *from) {
    return copy->nfrom > 1 && from->slot == copy->to.slot && from->offset == copy->to.offset &&
           from->index == copy->to.index && memcmp(from->stride, copy->to.stride, sizeof from->stride) == 0;
}

static halo_status add_copies(halo_accesses *accesses, const halo_schedule *schedule, const halo_copy_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const halo_copy *copy = &list->items[i];
        const bool waits = list == &schedule->unpack && schedule->ordered && copy->nfrom > 1;
        HALO_TRY(halo_accesses_add(accesses, copy, &copy->to, true, waits));
        for (int k = 0; k < copy->nfrom; k++)
            if (!is_destination(copy, &copy->from[k]))
                HALO_TRY(halo_accesses_add(accesses, copy, &copy->from[k], false, list == &schedule->pack));
    }
    return HALO_OK;
}

static halo_status add_span(halo_accesses *accesses, int array, int64_t offset, int64_t bytes, bool written) {
    const halo_copy span = {
        .type = HALO_TYPE_BYTE, .ndim = 1, .extent = {bytes}, .to = {array, false, offset, {1}, NULL}};
    return array < 0 ? HALO_OK : halo_accesses_add(accesses, &span, &span.to, written, false);
}

static halo_status add_spans(halo_accesses *accesses, const halo_schedule *s) {
    for (int i = 0; i < s->nsends; i++)
        HALO_TRY(add_span(accesses, s->sends[i].array, s->sends[i].offset, s->sends[i].bytes, false));
    for (int i = 0; i < s->nrecvs; i++)
        HALO_TRY(add_span(accesses, s->recvs[i].array, s->recvs[i].offset, s->recvs[i].bytes, true));
    for (int i = 0; i < s->nloopbacks; i++) {
        int64_t low, high;
        halo_view_bounds(&accesses->spec->arrays.items[s->loopbacks[i].from].view, &low, &high);
        HALO_TRY(add_span(accesses, s->loopbacks[i].from, low, high - low, false));
        HALO_TRY(add_span(accesses, s->loopbacks[i].to, low, high - low, true));
    }
    return HALO_OK;
}

static halo_status check_schedule(halo_accesses *accesses, const halo_schedule *schedule) {
    const halo_copy_list *lists[] = {&schedule->pack, &schedule->local, &schedule->unpack};
    int64_t indexed = 1;
    for (int i = 0; i < 3; i++)
        for (size_t k = 0; k < lists[i]->count; k++) indexed += halo_copy_is_indexed(&lists[i]->items[k]);
    accesses->entries = halo_int_max(MOST_ENTRIES / indexed, HALO_FEWEST_ENTRIES);
    for (int i = 0; i < 3; i++) HALO_TRY(add_copies(accesses, schedule, lists[i]));
    HALO_TRY(add_spans(accesses, schedule));
    return halo_footprints_pair(&accesses->footprints, halo_accesses_refuse, accesses);
}

halo_status halo_schedule_check_overlap(const halo_schedule *schedule, const halo_spec *spec) {
    halo_accesses accesses;
    bool any = false;
    halo_status status = halo_accesses_open(&accesses, spec, &any);
    if (any) status = check_schedule(&accesses, schedule);
    halo_accesses_close(&accesses);
    return status;
}
