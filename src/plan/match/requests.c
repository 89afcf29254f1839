#include "plan/match/requests.h"

#include "plan/ghosts/sources.h"
#include "plan/match/faces.h"
#include "plan/match/notes.h"
#include "plan/spec/sources.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* After it come the box's first indices and counts, one for each axis of the view. */
typedef struct {
    int64_t key[2];
    int group, block;
    int held_group; /* whose block that is */
    unsigned char order[HALO_MAX_DIMS];
    short negate, itself;
} box_note;

/* After it come the entries. */
typedef struct {
    int64_t group, count;
} entries_note;

typedef struct {
    const halo_common *common;
    halo_piece_list *pieces;
    halo_drafts *outbox;
} box_writer;

static halo_status request_box(void *user, const halo_piece *piece, const halo_held *held) {
    const box_writer *writer = user;
    halo_drafts *outbox = writer->outbox;
    const halo_box *box = &held->box;
    box_note note = {.key = {piece->key[0], piece->key[1]},
                     .group = piece->group,
                     .block = held->block,
                     .held_group = halo_common_group(writer->common, held->field),
                     .negate = piece->negate,
                     .itself = piece->itself};
    memcpy(note.order, held->order, sizeof note.order);
    HALO_TRY(halo_note_write(outbox, piece->peer, HALO_NOTE_BOX, &note, sizeof note));
    HALO_TRY(halo_drafts_write(outbox, piece->peer, box->first, (size_t)piece->ndim * sizeof(int64_t)));
    HALO_TRY(halo_drafts_write(outbox, piece->peer, box->count, (size_t)piece->ndim * sizeof(int64_t)));
    return HALO_PUSH(writer->pieces, *piece);
}

halo_status halo_request_ghosts(const halo_common *common, halo_matches *matches, int group, halo_drafts *outbox) {
    box_writer writer = {common, halo_matches_pieces(matches, common->spec, HALO_FLOW_RECV), outbox};
    return halo_sources_find(common->spec, common->fields.items[group], group, request_box, &writer, &matches->fills);
}

static halo_status serve_box(const halo_common *common, halo_matches *matches, int peer, halo_reader *letter) {
    box_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    assert(note.held_group >= 0 && note.held_group < halo_common_count(common));
    const halo_spec_entry *asker = halo_common_entry(common, note.held_group), *entry = halo_entry_giver(asker);
    /* The facts were agreed, so the peer has the same blocks in mind. */
    assert(entry->grid && note.block >= 0 && note.block < entry->info.narrays);
    halo_piece piece = halo_piece_of(common->spec, entry->info.first_array + note.block, peer, note.group);
    memcpy(piece.key, note.key, sizeof piece.key);
    memcpy(piece.order, note.order, sizeof piece.order);
    piece.bulk = asker->source;
    piece.negate = note.negate;
    piece.itself = note.itself;
    HALO_TRY(halo_note_read(letter, piece.box.first, (size_t)piece.ndim * sizeof(int64_t)));
    HALO_TRY(halo_note_read(letter, piece.box.count, (size_t)piece.ndim * sizeof(int64_t)));
    for (int axis = 0; axis < entry->grid->ndim; axis++) piece.box.first[axis] += entry->grid->width[0][axis];
    return HALO_PUSH(halo_matches_pieces(matches, common->spec, HALO_FLOW_SEND), piece);
}

halo_status halo_request_entries(const halo_common *common, halo_matches *matches, const halo_piece *piece,
                                 const int64_t entries[], halo_drafts *outbox) {
    const entries_note note = {piece->group, piece->box.count[0]};
    HALO_TRY(halo_note_write(outbox, piece->peer, HALO_NOTE_ENTRIES, &note, sizeof note));
    HALO_TRY(halo_drafts_write(outbox, piece->peer, entries, (size_t)note.count * sizeof *entries));
    return HALO_PUSH(halo_matches_pieces(matches, common->spec, HALO_FLOW_RECV), *piece);
}

static halo_status serve_entries(const halo_common *common, halo_matches *matches, int peer, halo_reader *letter) {
    entries_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    int64_t *entries = halo_pool_take(&matches->pool, (size_t)note.count, sizeof *entries);
    if (!entries) return HALO_ERR_MEMORY;
    HALO_TRY(halo_note_read(letter, entries, (size_t)note.count * sizeof *entries));
    const int group = (int)note.group;
    const halo_spec_entry *asker = halo_common_entry(common, group);
    halo_piece piece = halo_piece_of(common->spec, halo_entry_giver(asker)->info.first_array, peer, group);
    piece.bulk = asker->source;
    halo_piece_select(&piece, entries, note.count);
    return HALO_PUSH(halo_matches_pieces(matches, common->spec, HALO_FLOW_SEND), piece);
}

static halo_status keep_face(halo_reader *letter, halo_face_notes faces[2]) {
    halo_face_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    return HALO_PUSH(&faces[note.flow], note);
}

static halo_status serve(const halo_common *common, halo_matches *matches, const halo_mail *inbox,
                         halo_face_notes faces[2]) {
    for (size_t i = 0; i < inbox->count; i++) {
        const int peer = inbox->items[i].peer;
        halo_reader letter = halo_letter_open(&inbox->items[i]);
        for (char kind; halo_letter_read(&letter, &kind, 1);)
            HALO_TRY(kind == HALO_NOTE_BOX       ? serve_box(common, matches, peer, &letter)
                     : kind == HALO_NOTE_ENTRIES ? serve_entries(common, matches, peer, &letter)
                                                 : keep_face(&letter, faces));
    }
    HALO_TRY(halo_faces_match(common->spec, matches, HALO_FLOW_SEND, &faces[HALO_FLOW_RECV]));
    return halo_faces_match(common->spec, matches, HALO_FLOW_RECV, &faces[HALO_FLOW_SEND]);
}

halo_status halo_requests_serve(const halo_common *common, halo_matches *matches, const halo_mail *inbox) {
    halo_face_notes faces[2] = {0};
    const halo_status status = serve(common, matches, inbox, faces);
    for (int flow = 0; flow < 2; flow++) free(faces[flow].items);
    return status;
}
