/* Letters between ranks at set-up. The planner writes and reads them; src/comm delivers them. */
#ifndef HALO_CORE_MAIL_H
#define HALO_CORE_MAIL_H

#include "core/alloc.h"

#include <stdbool.h>

typedef struct {
    int peer; /* the addressee in an outbox, the writer in an inbox */
    HALO_ARRAY(char) bytes;
} halo_letter;

/* At most one letter per peer, in rank order. It starts zeroed. */
typedef HALO_ARRAY(halo_letter) halo_mail;

/* Appends to the letter for `peer`. With `data` NULL, it appends bytes that the caller fills in. */
halo_status halo_mail_write(halo_mail *mail, int peer, const void *data, size_t bytes);

/* The same, for a letter in hand. */
halo_status halo_letter_append(halo_letter *letter, const void *data, size_t bytes);

/* NULL if there is none. */
halo_letter *halo_mail_find(const halo_mail *mail, int peer);

void halo_mail_clear(halo_mail *mail);

typedef struct {
    const char *at;
    size_t left;
} halo_reader;

/* A NULL letter reads as an empty one. */
halo_reader halo_letter_open(const halo_letter *letter);

/* False, with nothing read, if the letter has fewer bytes left. */
bool halo_letter_read(halo_reader *reader, void *data, size_t bytes);

#endif
