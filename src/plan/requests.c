/* The letters in which ranks ask for their ghosts. */
#include "plan/planning.h"

#include <stdlib.h>
#include <string.h>

/* After it come the box's first indices and counts, one for each axis of the view. */
typedef struct {
    int64_t key[2];
    int group, block;
    unsigned char order[HALO_MAX_DIMS];
    int negate, itself;
} box_note;

/* After it come the entries. */
typedef struct {
    int64_t group, count;
} entries_note;

halo_status halo_note_write(halo_mail *outbox, int peer, halo_note_kind kind, const void *note, size_t bytes) {
    HALO_TRY(halo_mail_write(outbox, peer, &(char){(char)kind}, 1));
    return halo_mail_write(outbox, peer, note, bytes);
}

halo_status halo_note_read(halo_reader *letter, void *note, size_t bytes) {
    if (halo_letter_read(letter, note, bytes)) return HALO_OK;
    return HALO_FAIL(HALO_ERR_MISMATCH, "a peer's description ends early; do all ranks use the same release of halo?");
}

halo_status halo_request_box(halo_planner *planner, const halo_link *link, int block, const halo_box *box,
                             halo_mail *outbox) {
    box_note note = {{link->key[0], link->key[1]}, link->group, block, .negate = link->negate, .itself = link->itself};
    memcpy(note.order, link->order, sizeof note.order);
    HALO_TRY(halo_note_write(outbox, link->peer, HALO_NOTE_BOX, &note, sizeof note));
    HALO_TRY(halo_mail_write(outbox, link->peer, box->first, (size_t)link->ndim * sizeof(int64_t)));
    HALO_TRY(halo_mail_write(outbox, link->peer, box->count, (size_t)link->ndim * sizeof(int64_t)));
    return HALO_PUSH(halo_planner_links(planner, HALO_FLOW_RECV), *link);
}

static halo_status serve_box(halo_planner *planner, int peer, halo_reader *letter) {
    box_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    const halo_spec_entry *entry = halo_planner_entry(planner, note.group);
    halo_link link = halo_link_of(planner->spec, entry->info.first_array + note.block, peer, note.group);
    memcpy(link.key, note.key, sizeof link.key);
    memcpy(link.order, note.order, sizeof link.order);
    link.negate = note.negate;
    link.itself = note.itself;
    HALO_TRY(halo_note_read(letter, link.box.first, (size_t)link.ndim * sizeof(int64_t)));
    HALO_TRY(halo_note_read(letter, link.box.count, (size_t)link.ndim * sizeof(int64_t)));
    for (int axis = 0; axis < entry->grid->ndim; axis++) link.box.first[axis] += entry->grid->width[0][axis];
    return HALO_PUSH(halo_planner_links(planner, HALO_FLOW_SEND), link);
}

halo_status halo_request_entries(halo_planner *planner, const halo_link *link, const int64_t entries[],
                                 halo_mail *outbox) {
    const entries_note note = {link->group, link->box.count[0]};
    HALO_TRY(halo_note_write(outbox, link->peer, HALO_NOTE_ENTRIES, &note, sizeof note));
    HALO_TRY(halo_mail_write(outbox, link->peer, entries, (size_t)note.count * sizeof *entries));
    return HALO_PUSH(halo_planner_links(planner, HALO_FLOW_RECV), *link);
}

static halo_status serve_entries(halo_planner *planner, int peer, halo_reader *letter) {
    entries_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    int64_t *entries = halo_pool_alloc(&planner->pool, (size_t)note.count, sizeof *entries);
    if (!entries) return HALO_ERR_MEMORY;
    HALO_TRY(halo_note_read(letter, entries, (size_t)note.count * sizeof *entries));
    const int group = (int)note.group;
    halo_link link = halo_link_of(planner->spec, halo_planner_entry(planner, group)->info.first_array, peer, group);
    halo_link_select(&link, entries, note.count);
    return HALO_PUSH(halo_planner_links(planner, HALO_FLOW_SEND), link);
}

static halo_status keep_face(halo_reader *letter, halo_face_notes faces[2]) {
    halo_face_note note;
    HALO_TRY(halo_note_read(letter, &note, sizeof note));
    return HALO_PUSH(&faces[note.flow], note);
}

static halo_status serve(halo_planner *planner, const halo_mail *inbox, halo_face_notes faces[2]) {
    for (size_t i = 0; i < inbox->count; i++) {
        const int peer = inbox->items[i].peer;
        halo_reader letter = halo_letter_open(&inbox->items[i]);
        for (char kind; halo_letter_read(&letter, &kind, 1);)
            HALO_TRY(kind == HALO_NOTE_BOX       ? serve_box(planner, peer, &letter)
                     : kind == HALO_NOTE_ENTRIES ? serve_entries(planner, peer, &letter)
                                                 : keep_face(&letter, faces));
    }
    HALO_TRY(halo_faces_match(planner, HALO_FLOW_SEND, &faces[HALO_FLOW_RECV]));
    return halo_faces_match(planner, HALO_FLOW_RECV, &faces[HALO_FLOW_SEND]);
}

halo_status halo_requests_serve(halo_planner *planner, const halo_mail *inbox) {
    halo_face_notes faces[2] = {0};
    const halo_status status = serve(planner, inbox, faces);
    for (int flow = 0; flow < 2; flow++) free(faces[flow].items);
    return status;
}
