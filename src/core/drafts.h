/* Letters for peers in any order. A new one takes constant time, where mail would have to move the later ones. */
#ifndef HALO_CORE_DRAFTS_H
#define HALO_CORE_DRAFTS_H

#include "core/mail.h"

/* It starts zeroed. */
typedef struct {
    halo_mail letters; /* but in the order begun */
    uint32_t *table;   /* a hash table by peer: a letter's place plus 1, or 0. NULL while there are few */
    size_t slots;      /* a power of two */
} halo_drafts;

/* As halo_mail_write(). */
halo_status halo_drafts_write(halo_drafts *drafts, int peer, const void *data, size_t bytes);

bool halo_drafts_have(const halo_drafts *drafts, int peer);

/* Appends each draft to the letter for its peer. The drafts must still be cleared. */
halo_status halo_drafts_post(halo_drafts *drafts, halo_mail *mail);

void halo_drafts_clear(halo_drafts *drafts);

#endif
