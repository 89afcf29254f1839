/*
 * Refusing copies that get in each other's way. Those of one array cannot, unless its view repeats elements, so only
 * arrays that overlap are looked at copy by copy.
 */
#include "plan/footprint.h"
#include "plan/planning.h"
#include "plan/terms.h"

#include <stdlib.h>
#include <string.h>

/* Indexed copies are checked entry by entry, up to about this many in all. */
enum { MOST_ENTRIES = 1 << 18, FEWEST_ENTRIES = 64 };

typedef struct {
    const halo_schedule *schedule;
    const halo_spec *spec;
    bool *suspect; /* by array */
    int64_t entries;
    halo_footprint_list footprints;
} checker;

static bool has_elements(const halo_array *array) {
    return !array->ignored && array->view.data && halo_view_count(&array->view) > 0;
}

static halo_status suspect_pair(void *user, const halo_footprint *a, const halo_footprint *b) {
    bool *suspect = user;
    if (!(suspect[a->array] && suspect[b->array]) && halo_footprints_overlap(a, b) != HALO_OVERLAP_NO)
        suspect[a->array] = suspect[b->array] = true;
    return HALO_OK;
}

static halo_status find_suspects(checker *c) {
    const halo_field_kind only_read = c->spec->reverse ? HALO_FIELD_RECV : HALO_FIELD_SEND;
    for (int i = 0; i < c->schedule->narrays; i++) {
        const halo_array *array = &c->spec->arrays.items[i];
        if (!has_elements(array)) continue;
        halo_footprint footprint = halo_footprint_of_view(&array->view);
        footprint.array = i;
        footprint.written = halo_spec_field(c->spec, array->field)->kind != only_read;
        c->suspect[i] = footprint.written && halo_footprint_repeats(&footprint) != HALO_OVERLAP_NO;
        HALO_TRY(HALO_PUSH(&c->footprints, footprint));
    }
    return halo_footprints_pair(&c->footprints, suspect_pair, c->suspect);
}

static halo_status add_footprint(checker *c, halo_footprint *footprint, int array, bool written) {
    footprint->array = array;
    footprint->written = written;
    if (written && halo_footprint_repeats(footprint) == HALO_OVERLAP_YES)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "%s is written, but its strides make its own elements overlap",
                         halo_array_label(c->spec, array));
    return HALO_PUSH(&c->footprints, *footprint);
}

/* `staged` marks a read that is over before anything is combined, and a write that waits for all such reads. */
static halo_status add_end(checker *c, const halo_copy *copy, const halo_end *end, bool written, bool staged) {
    if (end->slot >= c->schedule->narrays || !c->suspect[end->slot]) return HALO_OK;
    const int skipped = end->index ? 1 : 0;
    const uint64_t start = (uintptr_t)c->spec->arrays.items[end->slot].view.data + (uint64_t)end->offset;
    for (int64_t i = 0; i < (end->index ? halo_int_min(copy->extent[0], c->entries) : 1); i++) {
        const uint64_t address = start + (uint64_t)(end->index ? end->index[i] * end->stride[0] : 0);
        halo_footprint footprint =
            halo_footprint_of(address, copy->type, copy->ndim - skipped, copy->extent + skipped, end->stride + skipped);
        footprint.staged = staged;
        HALO_TRY(add_footprint(c, &footprint, end->slot, written));
    }
    return HALO_OK;
}

static bool is_destination(const halo_copy *copy, const halo_end *from) {
    return copy->nfrom > 1 && from->slot == copy->to.slot && from->offset == copy->to.offset &&
           from->index == copy->to.index && memcmp(from->stride, copy->to.stride, sizeof from->stride) == 0;
}

static halo_status add_copies(checker *c, const halo_copy_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const halo_copy *copy = &list->items[i];
        const bool waits = list == &c->schedule->unpack && c->schedule->ordered && copy->nfrom > 1;
        HALO_TRY(add_end(c, copy, &copy->to, true, waits));
        for (int k = 0; k < copy->nfrom; k++)
            if (!is_destination(copy, &copy->from[k]))
                HALO_TRY(add_end(c, copy, &copy->from[k], false, list == &c->schedule->pack));
    }
    return HALO_OK;
}

static halo_status add_span(checker *c, int array, int64_t offset, int64_t bytes, bool written) {
    const halo_copy span = {
        .type = HALO_TYPE_BYTE, .ndim = 1, .extent = {bytes}, .to = {array, false, offset, {1}, NULL}};
    return array < 0 ? HALO_OK : add_end(c, &span, &span.to, written, false);
}

static halo_status add_spans(checker *c) {
    const halo_schedule *s = c->schedule;
    for (int i = 0; i < s->nsends; i++)
        HALO_TRY(add_span(c, s->sends[i].array, s->sends[i].offset, s->sends[i].bytes, false));
    for (int i = 0; i < s->nrecvs; i++)
        HALO_TRY(add_span(c, s->recvs[i].array, s->recvs[i].offset, s->recvs[i].bytes, true));
    for (int i = 0; i < s->nloopbacks; i++) {
        int64_t low, high;
        halo_view_bounds(&c->spec->arrays.items[s->loopbacks[i].from].view, &low, &high);
        HALO_TRY(add_span(c, s->loopbacks[i].from, low, high - low, false));
        HALO_TRY(add_span(c, s->loopbacks[i].to, low, high - low, true));
    }
    return HALO_OK;
}

static halo_status refuse_pair(void *user, const halo_footprint *written, const halo_footprint *other) {
    const checker *c = user;
    if (written->staged && other->staged && !other->written) return HALO_OK;
    if (halo_footprints_overlap(written, other) != HALO_OVERLAP_YES) return HALO_OK;
    const halo_array *arrays = c->spec->arrays.items;
    if (arrays[written->array].field == arrays[other->array].field)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "%s overlaps itself: elements that it writes, it also %s",
                         halo_array_label(c->spec, written->array), other->written ? "writes elsewhere" : "reads");
    return HALO_FAIL(HALO_ERR_ARGUMENT, "%s and %s overlap: the first writes elements that the second %s",
                     halo_array_label(c->spec, written->array), halo_array_label(c->spec, other->array),
                     other->written ? "also writes" : "reads");
}

static halo_status check_faces(checker *c) {
    for (int i = 0; i < (int)c->spec->arrays.count; i++) {
        const halo_array *array = &c->spec->arrays.items[i];
        const halo_field_kind kind = halo_spec_field(c->spec, array->field)->kind;
        if ((kind != HALO_FIELD_SEND && kind != HALO_FIELD_RECV) || !has_elements(array)) continue;
        halo_footprint footprint = halo_footprint_of_view(&array->view);
        HALO_TRY(add_footprint(c, &footprint, i, kind == HALO_FIELD_RECV));
    }
    return halo_footprints_pair(&c->footprints, refuse_pair, c);
}

halo_status halo_spec_check_faces(const halo_spec *spec) {
    checker c = {.spec = spec};
    const halo_status status = spec->reverse ? HALO_OK : check_faces(&c);
    free(c.footprints.items);
    return status;
}

static halo_status check(checker *c) {
    HALO_TRY(find_suspects(c));
    c->footprints.count = 0;
    const halo_copy_list *lists[] = {&c->schedule->pack, &c->schedule->local, &c->schedule->unpack};
    int64_t indexed = 1;
    for (int i = 0; i < 3; i++)
        for (size_t k = 0; k < lists[i]->count; k++) indexed += halo_copy_is_indexed(&lists[i]->items[k]);
    c->entries = halo_int_max(MOST_ENTRIES / indexed, FEWEST_ENTRIES);
    for (int i = 0; i < 3; i++) HALO_TRY(add_copies(c, lists[i]));
    HALO_TRY(add_spans(c));
    return halo_footprints_pair(&c->footprints, refuse_pair, c);
}

halo_status halo_schedule_check_overlap(const halo_schedule *schedule, const halo_spec *spec) {
    checker c = {.schedule = schedule, .spec = spec, .suspect = halo_calloc((size_t)schedule->narrays, sizeof(bool))};
    const halo_status status = c.suspect ? check(&c) : HALO_ERR_MEMORY;
    free(c.suspect);
    free(c.footprints.items);
    return status;
}
