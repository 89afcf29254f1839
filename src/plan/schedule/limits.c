#include "plan/schedule/limits.h"

#include "core/sort.h"
#include "plan/match/notes.h"
#include "plan/schedule/cut.h"

#include <assert.h>

static uint64_t peer_of(const void *piece, const void *user) {
    (void)user;
    return (uint64_t)((const halo_piece *)piece)->peer;
}

static size_t end_of_peer(const halo_piece_list *pieces, size_t first) {
    size_t end = first;
    while (end < pieces->count && pieces->items[end].peer == pieces->items[first].peer) end++;
    return end;
}

/* A letter holds the writer's cuts, then whether each of its sends, and of its receives, fits in place. */
static halo_status write_flow(const halo_limits *limits, const halo_spec *spec, halo_traffic *traffic, halo_flow flow,
                              halo_drafts *outbox) {
    halo_piece_list *pieces = &traffic->pieces;
    HALO_TRIM(pieces);
    HALO_TRY(HALO_SORT(pieces, peer_of, NULL));
    for (size_t i = 0; i < pieces->count; i++) {
        halo_piece *piece = &pieces->items[i];
        if (piece->peer == spec->rank) continue;
        if (!halo_drafts_have(outbox, piece->peer)) {
            const halo_cuts cuts = limits->cuts(limits->user, piece->peer);
            HALO_TRY(halo_drafts_write(outbox, piece->peer, &cuts, sizeof cuts));
        }
        piece->in_place = halo_piece_fits_in_place(spec, piece, flow);
        HALO_TRY(halo_drafts_write(outbox, piece->peer, &piece->in_place, sizeof piece->in_place));
    }
    return HALO_OK;
}

static halo_status cut(const halo_limits *limits, const halo_spec *spec, halo_traffic *traffic, halo_flow flow,
                       const halo_mail *inbox) {
    for (size_t first = 0, end = 0; first < traffic->pieces.count; first = end) {
        end = end_of_peer(&traffic->pieces, first);
        const int peer = traffic->pieces.items[first].peer;
        assert(first == 0 || traffic->pieces.items[first - 1].peer < peer);
        if (peer == spec->rank) continue;
        halo_reader letter = halo_letter_open(halo_mail_find(inbox, peer));
        halo_cuts cuts;
        HALO_TRY(halo_note_read(&letter, &cuts, sizeof cuts));
        if (flow == HALO_FLOW_RECV) cuts = limits->cuts(limits->user, peer);
        const size_t bytes = (end - first) * sizeof(bool);
        if (flow == HALO_FLOW_SEND && letter.left > bytes)
            letter = (halo_reader){letter.at + letter.left - bytes, bytes};
        for (size_t i = first; i < end; i++)
            HALO_TRY(halo_note_read(&letter, &traffic->pieces.items[i].peer_in_place, sizeof(bool)));
        HALO_TRY(halo_traffic_cut(traffic, spec, first, end, cuts));
    }
    return HALO_OK;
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
