/* A letter of requests is a series of notes, each after one byte that gives its kind. */
#ifndef HALO_PLAN_MATCH_NOTES_H
#define HALO_PLAN_MATCH_NOTES_H

#include "core/drafts.h"

typedef enum { HALO_NOTE_BOX, HALO_NOTE_ENTRIES, HALO_NOTE_FACE } halo_note_kind;

halo_status halo_note_write(halo_drafts *outbox, int peer, halo_note_kind kind, const void *note, size_t bytes);
halo_status halo_note_read(halo_reader *letter, void *note, size_t bytes);

#endif
