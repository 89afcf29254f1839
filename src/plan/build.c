/* From the links and their messages to copies, for the layouts that the arrays have now. */
#include "plan/planning.h"
#include "plan/sort.h"
#include "plan/terms.h"

#include <stdlib.h>

/* One scratch buffer for each kind of memory at either end. */
enum { SCRATCH_KINDS = 4, SCRATCH_ALIGN = 16 };

typedef struct {
    const halo_planner *planner;
    const halo_spec *spec;
    halo_schedule *schedule;
    halo_term_list terms;       /* to be combined */
    int scratch[SCRATCH_KINDS]; /* each one's number plus 1, once it is used */
} builder;

static const halo_link *link_at(const builder *b, halo_flow flow, size_t link) {
    return &b->planner->traffic[flow].links.items[link];
}

static bool on_device(const builder *b, const halo_link *link) {
    return halo_link_view(b->spec, link)->memory == HALO_MEMORY_DEVICE;
}

/* Copies a fragment of a link that sends. `piece` says where the whole piece would go. */
static halo_status send(const builder *b, const halo_fragment *fragment, const halo_end *piece, halo_copy_list *list) {
    const halo_link *link = link_at(b, HALO_FLOW_SEND, fragment->link);
    const halo_end whole = halo_link_end(b->spec, link);
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_link_split(link, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_end from = halo_end_advance(whole, link->ndim, &parts[i].box);
        halo_copy copy = {.type = halo_link_view(b->spec, link)->type, .ndim = link->ndim, .nfrom = 1, .from = &from};
        copy.to = halo_end_advance(*piece, link->ndim, &parts[i].box);
        for (int axis = 0; axis < link->ndim; axis++) copy.extent[axis] = parts[i].box.count[axis];
        HALO_TRY(halo_copy_emit(list, &b->schedule->pool, &copy));
    }
    return HALO_OK;
}

static halo_status receive(builder *b, const halo_fragment *fragment, const halo_end *piece) {
    const halo_link *link = link_at(b, HALO_FLOW_RECV, fragment->link);
    halo_copy_list *list = piece->slot < b->schedule->narrays ? &b->schedule->local : &b->schedule->unpack;
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_link_split(link, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_term term = halo_term_of(link, &parts[i].box, piece);
        if (!halo_array_entry(b->spec, link->array)->grid) {
            /* Links lie by peer, then by tag. */
            term.key[0] = (int64_t)fragment->link;
            term.key[1] = parts[i].position;
        }
        HALO_TRY(halo_array_combines(b->spec, link->array) ? HALO_PUSH(&b->terms, term)
                                                           : halo_term_emit(b->spec, &term, list, &b->schedule->pool));
    }
    return HALO_OK;
}

static halo_status add_message(builder *b, halo_flow flow, const halo_parcel *parcel, int slot, halo_message *message) {
    *message = (halo_message){.peer = parcel->peer, .bytes = parcel->bytes, .array = -1};
    for (size_t i = 0; i < parcel->count; i++) {
        const halo_fragment *fragment = &b->planner->traffic[flow].fragments.items[parcel->first + i];
        const halo_link *link = link_at(b, flow, fragment->link);
        const int64_t skipped = fragment->begin * halo_link_element_bytes(b->spec, link);
        if (parcel->alone && halo_link_fits_in_place(b->spec, link, flow)) {
            message->array = link->array;
            message->offset = halo_link_end(b->spec, link).offset + skipped;
            message->variable = link->variable;
            break;
        }
        const halo_end piece = halo_link_dense_end(b->spec, link, slot, fragment->offset - skipped);
        HALO_TRY(flow == HALO_FLOW_SEND ? send(b, fragment, &piece, &b->schedule->pack) : receive(b, fragment, &piece));
    }
    return HALO_OK;
}

static halo_status add_through_scratch(builder *b, const halo_fragment *sent, const halo_fragment *received) {
    const halo_link *out = link_at(b, HALO_FLOW_SEND, sent->link), *in = link_at(b, HALO_FLOW_RECV, received->link);
    halo_schedule *schedule = b->schedule;
    int *scratch = &b->scratch[2 * on_device(b, out) + on_device(b, in)];
    if (*scratch == 0) *scratch = ++schedule->nscratch;
    int64_t *bytes = &schedule->scratch_bytes[*scratch - 1];
    if (*bytes > HALO_MAX_VIEW_BYTES) return HALO_FAIL(HALO_ERR_ARGUMENT, "the rank's own copies overflow 2^56 bytes");
    const int64_t offset = (int64_t)halo_round_up((size_t)*bytes, SCRATCH_ALIGN);
    *bytes = offset + sent->end * halo_link_element_bytes(b->spec, out);
    schedule->ordered = true;

    const int slot = halo_scratch_slot(schedule, *scratch - 1);
    const halo_end to = halo_link_dense_end(b->spec, out, slot, offset);
    const halo_end from = halo_link_dense_end(b->spec, in, slot, offset);
    HALO_TRY(send(b, sent, &to, &schedule->pack));
    return receive(b, received, &from);
}

/* A piece that the rank sends to itself. */
static halo_status add_own(builder *b, size_t sent_link, size_t received_link) {
    const halo_link *out = link_at(b, HALO_FLOW_SEND, sent_link), *in = link_at(b, HALO_FLOW_RECV, received_link);
    if (out->variable) {
        b->schedule->loopbacks[b->schedule->nloopbacks++] = (halo_loopback){out->array, in->array};
        return HALO_OK;
    }
    const halo_fragment sent = {.link = sent_link, .end = halo_link_count(out)};
    const halo_fragment received = {.link = received_link, .end = sent.end};
    const bool direct = on_device(b, out) == on_device(b, in) && !halo_array_is_volatile(b->spec, out->array);
    halo_end piece = halo_link_end(b->spec, out);
    if (in->itself || (direct && in->same_shape)) return receive(b, &received, &piece);
    if (direct && halo_link_fits_in_place(b->spec, out, HALO_FLOW_SEND)) {
        piece = halo_link_dense_end(b->spec, in, out->array, piece.offset);
        return receive(b, &received, &piece);
    }
    if (direct && halo_link_fits_in_place(b->spec, in, HALO_FLOW_RECV)) {
        piece = halo_link_dense_end(b->spec, out, in->array, halo_link_end(b->spec, in).offset);
        return send(b, &sent, &piece, &b->schedule->local);
    }
    return add_through_scratch(b, &sent, &received);
}

static halo_status add_own_pieces(builder *b) {
    const halo_link_list *sent = &b->planner->traffic[HALO_FLOW_SEND].links;
    size_t received = 0;
    for (size_t i = 0; i < sent->count; i++) {
        if (halo_array_is_volatile(b->spec, sent->items[i].array)) b->schedule->ordered = true;
        if (sent->items[i].peer != b->spec->rank) continue;
        while (link_at(b, HALO_FLOW_RECV, received)->peer != b->spec->rank) received++;
        HALO_TRY(add_own(b, i, received++));
    }
    return HALO_OK;
}

static halo_status add_fills(const builder *b) {
    for (size_t i = 0; i < b->planner->fills.count; i++) {
        const halo_fill *fill = &b->planner->fills.items[i];
        halo_copy copy = halo_copy_to(b->spec, fill->array, &fill->box, NULL);
        for (int byte = 0; byte < HALO_MAX_TYPE_BYTES; byte++) copy.value[byte] = fill->value.bytes[byte];
        HALO_TRY(halo_schedule_add(b->schedule, &copy));
    }
    return HALO_OK;
}

/* Arrays lie field by field. */
static uint64_t array_of_copy(const void *item, const void *user) {
    const halo_copy *copy = item;
    return (uint64_t)(copy->to.slot < ((const halo_schedule *)user)->narrays ? copy->to.slot : copy->from[0].slot);
}

static halo_status allocate(const halo_planner *planner, halo_schedule *schedule) {
    const size_t nsends = planner->traffic[HALO_FLOW_SEND].parcels.count;
    const size_t nrecvs = planner->traffic[HALO_FLOW_RECV].parcels.count;
    schedule->narrays = (int)planner->spec->arrays.count;
    schedule->nsends = (int)nsends;
    schedule->nrecvs = (int)nrecvs;
    schedule->sends = halo_pool_alloc(&schedule->pool, nsends, sizeof(halo_message));
    schedule->recvs = halo_pool_alloc(&schedule->pool, nrecvs, sizeof(halo_message));
    schedule->scratch_bytes = halo_pool_alloc(&schedule->pool, SCRATCH_KINDS, sizeof(int64_t));
    schedule->loopbacks =
        halo_pool_alloc(&schedule->pool, planner->spec->faces[HALO_FLOW_SEND].count, sizeof(halo_loopback));
    return schedule->sends && schedule->recvs && schedule->scratch_bytes && schedule->loopbacks ? HALO_OK
                                                                                                : HALO_ERR_MEMORY;
}

static halo_status build(builder *b) {
    halo_schedule *schedule = b->schedule;
    const halo_traffic *traffic = b->planner->traffic;
    HALO_TRY(allocate(b->planner, schedule));
    for (int i = 0; i < schedule->nsends; i++)
        HALO_TRY(add_message(b, HALO_FLOW_SEND, &traffic[HALO_FLOW_SEND].parcels.items[i], halo_send_slot(schedule, i),
                             &schedule->sends[i]));
    for (int i = 0; i < schedule->nrecvs; i++)
        HALO_TRY(add_message(b, HALO_FLOW_RECV, &traffic[HALO_FLOW_RECV].parcels.items[i], halo_recv_slot(schedule, i),
                             &schedule->recvs[i]));
    HALO_TRY(add_own_pieces(b));
    HALO_TRY(add_fills(b));
    HALO_TRY(halo_terms_combine(b->spec, &b->terms, schedule));
    halo_copy_list *lists[] = {&schedule->pack, &schedule->local, &schedule->unpack};
    for (int i = 0; i < 3; i++) {
        HALO_TRIM(lists[i]);
        HALO_TRY(HALO_SORT(lists[i], array_of_copy, schedule));
    }
    return HALO_OK;
}

halo_status halo_planner_schedule(const halo_planner *planner, halo_schedule *schedule) {
    *schedule = (halo_schedule){0};
    builder b = {.planner = planner, .spec = planner->spec, .schedule = schedule};
    const halo_status status = build(&b);
    free(b.terms.items);
    if (status != HALO_OK) halo_schedule_clear(schedule);
    return status;
}
