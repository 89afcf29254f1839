#include "plan/schedule/build.h"

#include "core/sort.h"
#include "plan/schedule/combine.h"

#include <assert.h>
#include <stdlib.h>

/* One scratch buffer for each kind of memory at either end. */
enum { SCRATCH_KINDS = 4, SCRATCH_ALIGN = 16 };

typedef struct {
    const halo_spec *spec;
    const halo_traffic *traffic; /* by flow */
    const halo_fill_list *fills;
    halo_schedule *schedule;
    halo_term_list terms;       /* to be combined */
    int scratch[SCRATCH_KINDS]; /* each one's number plus 1, once it is used */
} builder;

static const halo_piece *piece_at(const builder *b, halo_flow flow, size_t piece) {
    assert(piece < b->traffic[flow].pieces.count);
    return &b->traffic[flow].pieces.items[piece];
}

static bool on_device(const builder *b, const halo_piece *piece) {
    return halo_piece_view(b->spec, piece)->memory == HALO_MEMORY_DEVICE;
}

/* Copies a fragment of a piece that sends. `place` says where the whole piece would go. */
static halo_status send(const builder *b, const halo_fragment *fragment, const halo_end *place, halo_copy_list *list) {
    const halo_piece *piece = piece_at(b, HALO_FLOW_SEND, fragment->piece);
    const halo_end whole = halo_piece_end(b->spec, piece);
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_piece_split(piece, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_end from = halo_end_advance(whole, piece->ndim, &parts[i].box);
        halo_copy copy = {
            .type = halo_piece_view(b->spec, piece)->type, .ndim = piece->ndim, .nfrom = 1, .from = &from};
        copy.to = halo_end_advance(*place, piece->ndim, &parts[i].box);
        for (int axis = 0; axis < piece->ndim; axis++) copy.extent[axis] = parts[i].box.count[axis];
        HALO_TRY(halo_copy_emit(list, &b->schedule->pool, &copy));
    }
    return HALO_OK;
}

static halo_status receive(builder *b, const halo_fragment *fragment, const halo_end *place) {
    const halo_piece *piece = piece_at(b, HALO_FLOW_RECV, fragment->piece);
    halo_copy_list *list = place->slot < b->schedule->narrays ? &b->schedule->local : &b->schedule->unpack;
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_piece_split(piece, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_term term = halo_term_of(piece, &parts[i].box, place);
        if (!halo_array_entry(b->spec, piece->array)->grid) {
            /* Pieces lie by peer, then by tag. */
            term.key[0] = (int64_t)fragment->piece;
            term.key[1] = parts[i].position;
        }
        HALO_TRY(halo_array_combines(b->spec, piece->array) ? HALO_PUSH(&b->terms, term)
                                                            : halo_term_emit(b->spec, &term, list, &b->schedule->pool));
    }
    return HALO_OK;
}

static halo_status add_message(builder *b, halo_flow flow, const halo_contents *contents, int slot,
                               halo_message *message) {
    assert(contents->bytes > 0 && contents->peer != b->spec->rank && (!contents->alone || contents->count == 1));
    *message = (halo_message){.peer = contents->peer,
                              .bytes = contents->bytes,
                              .array = -1,
                              .bulk = contents->bulk,
                              .paced = contents->paced};
    for (size_t i = 0; i < contents->count; i++) {
        const halo_fragment *fragment = &b->traffic[flow].fragments.items[contents->first + i];
        const halo_piece *piece = piece_at(b, flow, fragment->piece);
        const int64_t skipped = fragment->begin * halo_piece_element_bytes(b->spec, piece);
        if (contents->alone && halo_piece_fits_in_place(b->spec, piece, flow)) {
            message->array = piece->array;
            message->offset = halo_piece_end(b->spec, piece).offset + skipped;
            message->variable = piece->variable;
            break;
        }
        const halo_end place = halo_piece_dense_end(b->spec, piece, slot, fragment->offset - skipped);
        HALO_TRY(flow == HALO_FLOW_SEND ? send(b, fragment, &place, &b->schedule->pack) : receive(b, fragment, &place));
    }
    return HALO_OK;
}

static halo_status add_through_scratch(builder *b, const halo_fragment *sent, const halo_fragment *received) {
    const halo_piece *out = piece_at(b, HALO_FLOW_SEND, sent->piece),
                     *in = piece_at(b, HALO_FLOW_RECV, received->piece);
    halo_schedule *schedule = b->schedule;
    int *scratch = &b->scratch[2 * on_device(b, out) + on_device(b, in)];
    if (*scratch == 0) *scratch = ++schedule->nscratch;
    int64_t *bytes = &schedule->scratch_bytes[*scratch - 1];
    if (*bytes > HALO_MAX_VIEW_BYTES) return HALO_FAIL(HALO_ERR_ARGUMENT, "the rank's own copies overflow 2^56 bytes");
    const int64_t offset = (int64_t)halo_round_up((size_t)*bytes, SCRATCH_ALIGN);
    *bytes = offset + sent->end * halo_piece_element_bytes(b->spec, out);
    schedule->ordered = true;

    const int slot = halo_scratch_slot(schedule, *scratch - 1);
    const halo_end to = halo_piece_dense_end(b->spec, out, slot, offset);
    const halo_end from = halo_piece_dense_end(b->spec, in, slot, offset);
    HALO_TRY(send(b, sent, &to, &schedule->pack));
    return receive(b, received, &from);
}

/* A piece that the rank sends to itself. */
static halo_status add_own(builder *b, size_t sent_piece, size_t received_piece) {
    const halo_piece *out = piece_at(b, HALO_FLOW_SEND, sent_piece), *in = piece_at(b, HALO_FLOW_RECV, received_piece);
    assert(halo_piece_count(out) == halo_piece_count(in));
    if (out->variable) {
        b->schedule->loopbacks[b->schedule->nloopbacks++] = (halo_loopback){out->array, in->array};
        return HALO_OK;
    }
    if (in->bulk) b->schedule->own_bulk_bytes += halo_piece_count(in) * halo_piece_element_bytes(b->spec, in);
    const halo_fragment sent = {.piece = sent_piece, .end = halo_piece_count(out)};
    const halo_fragment received = {.piece = received_piece, .end = sent.end};
    const bool direct = on_device(b, out) == on_device(b, in) && !halo_array_is_volatile(b->spec, out->array);
    halo_end place = halo_piece_end(b->spec, out);
    if (in->itself || (direct && in->same_shape)) {
        place = halo_piece_end_for(b->spec, out, in);
        return receive(b, &received, &place);
    }
    if (direct && halo_piece_fits_in_place(b->spec, out, HALO_FLOW_SEND)) {
        place = halo_piece_dense_end(b->spec, in, out->array, place.offset);
        return receive(b, &received, &place);
    }
    if (direct && halo_piece_fits_in_place(b->spec, in, HALO_FLOW_RECV)) {
        place = halo_piece_dense_end(b->spec, out, in->array, halo_piece_end(b->spec, in).offset);
        return send(b, &sent, &place, &b->schedule->local);
    }
    return add_through_scratch(b, &sent, &received);
}

static halo_status add_own_pieces(builder *b) {
    const halo_piece_list *sent = &b->traffic[HALO_FLOW_SEND].pieces;
    size_t received = 0;
    for (size_t i = 0; i < sent->count; i++) {
        if (halo_array_is_volatile(b->spec, sent->items[i].array)) b->schedule->ordered = true;
        if (sent->items[i].peer != b->spec->rank) continue;
        while (piece_at(b, HALO_FLOW_RECV, received)->peer != b->spec->rank) received++;
        HALO_TRY(add_own(b, i, received++));
    }
    return HALO_OK;
}

static halo_status add_fills(const builder *b) {
    for (size_t i = 0; i < b->fills->count; i++) {
        const halo_fill *fill = &b->fills->items[i];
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

static halo_status allocate(const builder *b, halo_schedule *schedule) {
    const size_t nsends = b->traffic[HALO_FLOW_SEND].messages.count;
    const size_t nrecvs = b->traffic[HALO_FLOW_RECV].messages.count;
    schedule->narrays = (int)b->spec->arrays.count;
    schedule->nsends = (int)nsends;
    schedule->nrecvs = (int)nrecvs;
    schedule->sends = halo_pool_alloc(&schedule->pool, nsends, sizeof(halo_message));
    schedule->recvs = halo_pool_alloc(&schedule->pool, nrecvs, sizeof(halo_message));
    schedule->scratch_bytes = halo_pool_alloc(&schedule->pool, SCRATCH_KINDS, sizeof(int64_t));
    schedule->loopbacks = halo_pool_alloc(&schedule->pool, b->spec->faces[HALO_FLOW_SEND].count, sizeof(halo_loopback));
    return schedule->sends && schedule->recvs && schedule->scratch_bytes && schedule->loopbacks ? HALO_OK
                                                                                                : HALO_ERR_MEMORY;
}

static void stop_pacing(halo_schedule *schedule, int recv) {
    halo_message *recvs = schedule->recvs;
    if (!recvs[recv].paced) return;
    while (recv > 0 && recvs[recv - 1].paced && recvs[recv - 1].peer == recvs[recv].peer) recv--;
    for (const int peer = recvs[recv].peer; recv < schedule->nrecvs && recvs[recv].peer == peer; recv++)
        recvs[recv].paced = false;
}

/* A receive can pass its buffer on only if its unpacking waits for nothing else: no packing, and no other message. */
static void settle_pacing(const halo_spec *spec, halo_schedule *schedule) {
    for (int i = 0; schedule->ordered && spec->reverse && i < schedule->nrecvs; i++) schedule->recvs[i].paced = false;
    const int first = halo_recv_slot(schedule, 0), end = halo_scratch_slot(schedule, 0);
    for (size_t i = 0; i < schedule->unpack.count; i++) {
        const halo_copy *copy = &schedule->unpack.items[i];
        for (int k = 0, before = -1; k < copy->nfrom; k++) {
            const int slot = copy->from[k].slot;
            if (slot < first || slot >= end) continue;
            if (before >= 0 && before != slot)
                stop_pacing(schedule, before - first), stop_pacing(schedule, slot - first);
            before = slot;
        }
    }
}

static halo_status build(builder *b) {
    halo_schedule *schedule = b->schedule;
    const halo_traffic *traffic = b->traffic;
    HALO_TRY(allocate(b, schedule));
    for (int i = 0; i < schedule->nsends; i++)
        HALO_TRY(add_message(b, HALO_FLOW_SEND, &traffic[HALO_FLOW_SEND].messages.items[i], halo_send_slot(schedule, i),
                             &schedule->sends[i]));
    for (int i = 0; i < schedule->nrecvs; i++)
        HALO_TRY(add_message(b, HALO_FLOW_RECV, &traffic[HALO_FLOW_RECV].messages.items[i], halo_recv_slot(schedule, i),
                             &schedule->recvs[i]));
    HALO_TRY(add_own_pieces(b));
    HALO_TRY(add_fills(b));
    HALO_TRY(halo_terms_combine(b->spec, &b->terms, schedule));
    settle_pacing(b->spec, schedule);
    halo_copy_list *lists[] = {&schedule->pack, &schedule->local, &schedule->unpack};
    for (int i = 0; i < 3; i++) {
        HALO_TRIM(lists[i]);
        HALO_TRY(HALO_SORT(lists[i], array_of_copy, schedule));
    }
    return HALO_OK;
}

halo_status halo_schedule_build(const halo_spec *spec, const halo_traffic traffic[2], const halo_fill_list *fills,
                                halo_schedule *schedule) {
    *schedule = (halo_schedule){0};
    builder b = {.spec = spec, .traffic = traffic, .fills = fills, .schedule = schedule};
    const halo_status status = build(&b);
    free(b.terms.items);
    if (status != HALO_OK) halo_schedule_clear(schedule);
    return status;
}
