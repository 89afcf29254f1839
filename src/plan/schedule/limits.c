#include "plan/schedule/limits.h"

#include "core/sort.h"
#include "plan/match/notes.h"
#include "plan/schedule/cut.h"
#include "plan/schedule/turns.h"

#include <assert.h>
#include <stdlib.h>

/* What one end tells the other about a piece. */
typedef struct {
    bool in_place;
    halo_turn_note turn;
} piece_note;

static uint64_t place_of(const void *item, const void *user) {
    const halo_piece *piece = item;
    (void)user;
    return 2 * (uint64_t)piece->peer + piece->bulk;
}

static size_t end_of_peer(const halo_piece_list *pieces, size_t first) {
    size_t end = first;
    while (end < pieces->count && pieces->items[end].peer == pieces->items[first].peer) end++;
    return end;
}

/* A letter holds the writer's cuts, then a note on each of its sends, and on each of its receives. */
static halo_status write_flow(const halo_limits *limits, const halo_spec *spec, halo_traffic *traffic, halo_flow flow,
                              halo_drafts *outbox) {
    halo_piece_list *pieces = &traffic->pieces;
    HALO_TRIM(pieces);
    HALO_TRY(HALO_SORT(pieces, place_of, NULL));
    for (size_t i = 0; i < pieces->count; i++) {
        halo_piece *piece = &pieces->items[i];
        if (piece->peer == spec->rank) continue;
        if (!halo_drafts_have(outbox, piece->peer)) {
            const halo_cuts cuts = limits->cuts(limits->user, piece->peer);
            HALO_TRY(halo_drafts_write(outbox, piece->peer, &cuts, sizeof cuts));
        }
        piece->in_place = halo_piece_fits_in_place(spec, piece, flow);
        piece->turn = halo_piece_turn(spec, piece, flow);
        HALO_TRY(
            halo_drafts_write(outbox, piece->peer, &(piece_note){piece->in_place, piece->turn}, sizeof(piece_note)));
    }
    return HALO_OK;
}

/* Both ends of a pair learn the same of its pieces. `cuts` become the receiver's, paced only if both ends agree. */
static halo_status read_letter(const halo_limits *limits, halo_piece pieces[], size_t count, halo_flow flow,
                               const halo_mail *inbox, halo_cuts *cuts) {
    halo_reader letter = halo_letter_open(halo_mail_find(inbox, pieces->peer));
    const halo_cuts own = limits->cuts(limits->user, pieces->peer);
    HALO_TRY(halo_note_read(&letter, cuts, sizeof *cuts));
    const int64_t paced_above = halo_int_max(own.paced_above, cuts->paced_above);
    if (flow == HALO_FLOW_RECV) *cuts = own;
    cuts->paced_above = paced_above;
    const size_t bytes = count * sizeof(piece_note);
    if (flow == HALO_FLOW_SEND && letter.left > bytes) letter = (halo_reader){letter.at + letter.left - bytes, bytes};
    for (halo_piece *piece = pieces; piece < pieces + count; piece++) {
        piece_note note;
        HALO_TRY(halo_note_read(&letter, &note, sizeof note));
        piece->peer_in_place = note.in_place;
        if (note.turn.last != 0 && (flow == HALO_FLOW_RECV || piece->turn.last == 0)) piece->turn = note.turn;
    }
    return HALO_OK;
}

static halo_status cut_bulk(const halo_spec *spec, halo_traffic *traffic, size_t first, halo_cuts cuts) {
    const size_t first_message = traffic->messages.count;
    const halo_cuts bulk = {
        .chunk = cuts.bulk_chunk, .in_place = cuts.bulk_in_place, .in_place_chunk = cuts.bulk_chunk};
    HALO_TRY(halo_traffic_cut(traffic, spec, first, traffic->pieces.count, bulk));
    int64_t bytes = 0;
    for (size_t i = first_message; i < traffic->messages.count; i++) bytes += traffic->messages.items[i].bytes;
    for (size_t i = first_message; i < traffic->messages.count; i++)
        traffic->messages.items[i].paced = bytes > cuts.paced_above;
    return HALO_OK;
}

/* Appends the pieces of one peer to the traffic, with their messages. */
static halo_status cut_peer(const halo_spec *spec, halo_traffic *traffic, const halo_piece pieces[], size_t count,
                            halo_cuts cuts) {
    const size_t first = traffic->pieces.count;
    size_t at = 0;
    for (; at < count && (!pieces[at].bulk || pieces->peer == spec->rank); at++)
        HALO_TRY(HALO_PUSH(&traffic->pieces, pieces[at]));
    if (pieces->peer == spec->rank) return HALO_OK;
    const size_t first_bulk = traffic->pieces.count;
    HALO_TRY(halo_traffic_cut(traffic, spec, first, first_bulk, cuts));
    for (; at < count; at++) HALO_TRY(halo_piece_append_turned(spec, &pieces[at], cuts.bulk_chunk, &traffic->pieces));
    return cut_bulk(spec, traffic, first_bulk, cuts);
}

static halo_status cut(const halo_limits *limits, const halo_spec *spec, halo_traffic *traffic, halo_flow flow,
                       const halo_mail *inbox) {
    halo_piece_list uncut = traffic->pieces;
    traffic->pieces = (halo_piece_list){0};
    halo_status status =
        halo_reserve(&traffic->pieces.items, &traffic->pieces.capacity, uncut.count, sizeof(halo_piece));
    for (size_t first = 0, end = 0; first < uncut.count && status == HALO_OK; first = end) {
        end = end_of_peer(&uncut, first);
        halo_piece *pieces = &uncut.items[first];
        assert(first == 0 || pieces[-1].peer < pieces->peer);
        halo_cuts cuts = {0};
        if (pieces->peer != spec->rank) status = read_letter(limits, pieces, end - first, flow, inbox, &cuts);
        if (status == HALO_OK) status = cut_peer(spec, traffic, pieces, end - first, cuts);
    }
    free(uncut.items);
    return status;
}

halo_status halo_limits_write(const halo_limits *limits, const halo_spec *spec, halo_traffic traffic[2],
                              halo_drafts *outbox) {
    HALO_TRY(write_flow(limits, spec, &traffic[HALO_FLOW_SEND], HALO_FLOW_SEND, outbox));
    return write_flow(limits, spec, &traffic[HALO_FLOW_RECV], HALO_FLOW_RECV, outbox);
}

halo_status halo_limits_apply(const halo_limits *limits, const halo_spec *spec, halo_traffic traffic[2],
                              const halo_mail *inbox) {
    HALO_TRY(cut(limits, spec, &traffic[HALO_FLOW_SEND], HALO_FLOW_SEND, inbox));
    return cut(limits, spec, &traffic[HALO_FLOW_RECV], HALO_FLOW_RECV, inbox);
}
