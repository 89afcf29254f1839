#include "plan/match/faces.h"

#include "core/sort.h"
#include "plan/match/notes.h"
#include "plan/spec/footprint.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t address(int peer, int tag) {
    return (uint64_t)peer << 32 | (uint64_t)tag;
}

/* The faces of one flow, by peer and tag, then in the order added. */
static halo_status sort_faces(const halo_face_list *faces, halo_keyed **sorted) {
    *sorted = halo_calloc(faces->count, sizeof **sorted);
    if (!*sorted) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < faces->count; i++)
        (*sorted)[i] = (halo_keyed){address(faces->items[i].peer, faces->items[i].tag), i};
    return halo_sort_keyed(*sorted, faces->count);
}

static void describe(const halo_spec *spec, halo_flow flow, const halo_face *face, const halo_piece *piece,
                     halo_face_note *note) {
    const halo_view *view = halo_piece_view(spec, piece);
    memset(note, 0, sizeof *note);
    note->writer = spec->rank;
    note->field = face->field;
    note->tag = face->tag;
    note->ndim = piece->ndim;
    note->flow = flow;
    note->type = view->type;
    memcpy(note->extent, piece->box.count, sizeof note->extent);
    halo_view_memory_order(view, note->order);
    note->contiguous = !face->index && halo_view_contiguous(view);
    note->variable = halo_spec_field(spec, face->field)->variable;
    /* Where several elements are combined into one, their order must not depend on a layout. */
    note->index_order = face->index || note->variable || (spec->reverse && halo_view_may_repeat(view));
}

halo_status halo_faces_announce(const halo_spec *spec, halo_drafts *outbox) {
    halo_status status = HALO_OK;
    for (halo_flow flow = HALO_FLOW_SEND; flow <= HALO_FLOW_RECV && status == HALO_OK; flow++) {
        halo_keyed *sorted;
        status = sort_faces(&spec->faces[flow], &sorted);
        for (size_t i = 0; i < spec->faces[flow].count && status == HALO_OK; i++) {
            const halo_face *face = &spec->faces[flow].items[sorted[i].item];
            const halo_piece piece = halo_face_piece(spec, face);
            halo_face_note note;
            describe(spec, flow, face, &piece, &note);
            status = halo_note_write(outbox, face->peer, HALO_NOTE_FACE, &note, sizeof note);
        }
        free(sorted);
    }
    return status;
}

static int64_t element_count(const halo_face_note *note) {
    int64_t count = 1;
    for (int axis = 0; axis < note->ndim; axis++) count *= note->extent[axis];
    return count;
}

typedef struct {
    char chars[HALO_ERROR_BYTES / 3];
} clause;

/* Only this rank's fields have names here. */
static clause what_it_does(const halo_spec *spec, const halo_face_note *note) {
    char number[24];
    (void)snprintf(number, sizeof number, "field " HALO_INDEX "%d", note->field);
    clause words;
    (void)snprintf(words.chars, sizeof words, "rank %d %s %" PRId64 " elements of %s in %s", note->writer,
                   note->flow == HALO_FLOW_SEND ? "sends" : "receives", element_count(note),
                   halo_datatype_info(note->type)->name,
                   note->writer == spec->rank ? halo_spec_label(spec, note->field) : number);
    return words;
}

static halo_status unmatched(const halo_spec *spec, const halo_face_note *note, int peer) {
    return HALO_FAIL(HALO_ERR_MISMATCH, "%s with tag %d, but its peer, rank %d, has no %s to match it",
                     what_it_does(spec, note).chars, note->tag, peer,
                     note->flow == HALO_FLOW_SEND ? "receive" : "send");
}

static halo_status agree(const halo_spec *spec, const halo_face_note *send, const halo_face_note *recv,
                         halo_piece *piece) {
    if (send->type != recv->type || element_count(send) != element_count(recv))
        return HALO_FAIL(HALO_ERR_MISMATCH, "with tag %d, %s, but %s", send->tag, what_it_does(spec, send).chars,
                         what_it_does(spec, recv).chars);
    if (send->variable && !recv->contiguous)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                         "%s, which is no contiguous face, but the face that rank %d sends with tag %d is variable",
                         what_it_does(spec, recv).chars, send->writer, send->tag);
    piece->variable = send->variable;
    piece->same_shape = send->ndim == recv->ndim && memcmp(send->extent, recv->extent, sizeof send->extent) == 0;
    if (piece->same_shape && !send->index_order && !recv->index_order)
        memcpy(piece->order, recv->order, sizeof piece->order);
    return HALO_OK;
}

static halo_status match(const halo_spec *spec, halo_matches *matches, halo_flow flow, const halo_keyed sorted[],
                         const halo_face_notes *theirs) {
    const halo_face_list *faces = &spec->faces[flow];
    for (size_t i = 0; i < faces->count || i < theirs->count; i++) {
        const uint64_t own_address = i < faces->count ? sorted[i].key : UINT64_MAX;
        const uint64_t other_address =
            i < theirs->count ? address(theirs->items[i].writer, theirs->items[i].tag) : UINT64_MAX;
        /* Letters come in rank order, and each lists its faces by tag. */
        assert(i == 0 || i >= theirs->count ||
               address(theirs->items[i - 1].writer, theirs->items[i - 1].tag) <= other_address);
        if (i >= faces->count || other_address < own_address) return unmatched(spec, &theirs->items[i], spec->rank);

        const halo_face *face = &faces->items[sorted[i].item];
        halo_piece piece = halo_face_piece(spec, face);
        halo_face_note own;
        describe(spec, flow, face, &piece, &own);
        if (i >= theirs->count || own_address < other_address) return unmatched(spec, &own, face->peer);
        const halo_face_note *other = &theirs->items[i];
        HALO_TRY(flow == HALO_FLOW_SEND ? agree(spec, &own, other, &piece) : agree(spec, other, &own, &piece));
        if (element_count(&own) > 0) HALO_TRY(HALO_PUSH(halo_matches_pieces(matches, spec, flow), piece));
    }
    return HALO_OK;
}

halo_status halo_faces_match(const halo_spec *spec, halo_matches *matches, halo_flow flow,
                             const halo_face_notes *theirs) {
    halo_keyed *sorted;
    halo_status status = sort_faces(&spec->faces[flow], &sorted);
    if (status == HALO_OK) status = match(spec, matches, flow, sorted, theirs);
    free(sorted);
    return status;
}
