#include "plan/match/notes.h"

halo_status halo_note_write(halo_drafts *outbox, int peer, halo_note_kind kind, const void *note, size_t bytes) {
    HALO_TRY(halo_drafts_write(outbox, peer, &(char){(char)kind}, 1));
    return halo_drafts_write(outbox, peer, note, bytes);
}

halo_status halo_note_read(halo_reader *letter, void *note, size_t bytes) {
    if (halo_letter_read(letter, note, bytes)) return HALO_OK;
    return HALO_FAIL(HALO_ERR_MISMATCH, "a peer's description ends early; do all ranks use the same release of halo?");
}
