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
    const halo_schedule *schedule; /* NULL while there is only the spec */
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
    for (int i = 0; i < (int)c->spec->arrays.count; i++) {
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
    if (end->slot >= (int)c->spec->arrays.count || !c->suspect[end->slot]) return HALO_OK;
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

static halo_status add_box(checker *c, int array, const halo_box *box, const int64_t *index, bool written) {
    const halo_copy copy = halo_copy_to(c->spec, array, box, index);
    if (halo_box_is_empty(copy.ndim, box)) return HALO_OK;
    return add_end(c, &copy, &copy.to, written, !written || halo_array_combines(c->spec, array));
}

static halo_status add_faces(checker *c, halo_flow flow) {
    for (size_t i = 0; i < c->spec->faces[flow].count; i++) {
        const halo_link link = halo_face_link(c->spec, &c->spec->faces[flow].items[i]);
        HALO_TRY(add_box(c, link.array, &link.box, link.index, flow == HALO_FLOW_RECV));
    }
    return HALO_OK;
}

/* The requests are made only to see where their answers would land. */
static halo_status add_grid_ghosts(checker *c, int field) {
    halo_planner alone = {.spec = c->spec, .common = {&(halo_common_field){.field = field}, 1, 1}};
    halo_mail unsent = {0};
    halo_status status = halo_ghosts_ask(&alone, 0, &unsent);
    const halo_link_list *links = &alone.traffic[HALO_FLOW_RECV].links;
    for (size_t i = 0; i < links->count && status == HALO_OK; i++)
        if (!links->items[i].itself) status = add_box(c, links->items[i].array, &links->items[i].box, NULL, true);
    for (size_t i = 0; i < alone.fills.count && status == HALO_OK; i++)
        status = add_box(c, alone.fills.items[i].array, &alone.fills.items[i].box, NULL, true);
    halo_mail_clear(&unsent);
    free(links->items);
    free(alone.fills.items);
    return status;
}

static halo_status add_ghosts(checker *c, int field) {
    const halo_spec_entry *entry = c->spec->fields.items[field];
    const int first = entry->info.first_array;
    if (!memchr(c->suspect + first, true, (size_t)entry->info.narrays)) return HALO_OK;
    if (entry->grid) return add_grid_ghosts(c, field);
    halo_box ghosts;
    halo_view_box(&c->spec->arrays.items[first].view, &ghosts);
    ghosts.first[0] = entry->numbering.nowned;
    ghosts.count[0] = entry->numbering.nghosts;
    return add_box(c, first, &ghosts, NULL, true);
}

/* The copies of a summed point are asked for one by one, but it is written once. */
static halo_status refuse_unless_summed(void *user, const halo_footprint *written, const halo_footprint *other) {
    return written->staged && written->array == other->array ? HALO_OK : refuse_pair(user, written, other);
}

static halo_status check_spec(checker *c) {
    c->entries = FEWEST_ENTRIES;
    HALO_TRY(add_faces(c, HALO_FLOW_SEND));
    for (int field = 0; field < halo_spec_field_count(c->spec); field++) HALO_TRY(add_ghosts(c, field));
    HALO_TRY(add_faces(c, HALO_FLOW_RECV));
    return halo_footprints_pair(&c->footprints, refuse_unless_summed, c);
}

static halo_status check_schedule(checker *c) {
    const halo_copy_list *lists[] = {&c->schedule->pack, &c->schedule->local, &c->schedule->unpack};
    int64_t indexed = 1;
    for (int i = 0; i < 3; i++)
        for (size_t k = 0; k < lists[i]->count; k++) indexed += halo_copy_is_indexed(&lists[i]->items[k]);
    c->entries = halo_int_max(MOST_ENTRIES / indexed, FEWEST_ENTRIES);
    for (int i = 0; i < 3; i++) HALO_TRY(add_copies(c, lists[i]));
    HALO_TRY(add_spans(c));
    return halo_footprints_pair(&c->footprints, refuse_pair, c);
}

static halo_status check(const halo_spec *spec, const halo_schedule *schedule) {
    checker c = {.schedule = schedule, .spec = spec, .suspect = halo_calloc(spec->arrays.count, sizeof(bool))};
    halo_status status = c.suspect ? find_suspects(&c) : HALO_ERR_MEMORY;
    c.footprints.count = 0;
    if (status == HALO_OK && memchr(c.suspect, true, spec->arrays.count))
        status = schedule ? check_schedule(&c) : check_spec(&c);
    free(c.suspect);
    free(c.footprints.items);
    return status;
}

halo_status halo_spec_check_overlap(const halo_spec *spec) {
    return spec->reverse ? HALO_OK : check(spec, NULL);
}

halo_status halo_schedule_check_overlap(const halo_schedule *schedule, const halo_spec *spec) {
    return check(spec, schedule);
}
