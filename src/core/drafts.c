#include "core/drafts.h"

#include "core/sort.h"

#include <stdlib.h>

enum { FEW_LETTERS = 8, FEWEST_SLOTS = 64 };

/* The slot that holds the peer's letter, or the free one that would. */
static uint32_t *slot_of(const halo_drafts *drafts, int peer) {
    for (size_t at = halo_key_mix((uint64_t)peer);; at++) {
        uint32_t *slot = &drafts->table[at & (drafts->slots - 1)];
        if (*slot == 0 || drafts->letters.items[*slot - 1].peer == peer) return slot;
    }
}

/* The letter's place plus 1, or 0. */
static size_t find(const halo_drafts *drafts, int peer) {
    if (drafts->table) return *slot_of(drafts, peer);
    size_t place = drafts->letters.count;
    while (place > 0 && drafts->letters.items[place - 1].peer != peer) place--;
    return place;
}

static halo_status grow_table(halo_drafts *drafts) {
    const size_t slots = drafts->slots ? 2 * drafts->slots : FEWEST_SLOTS;
    uint32_t *table = halo_calloc(slots, sizeof *table);
    if (!table) return HALO_ERR_MEMORY;
    free(drafts->table);
    drafts->table = table;
    drafts->slots = slots;
    for (size_t i = 0; i < drafts->letters.count; i++)
        *slot_of(drafts, drafts->letters.items[i].peer) = (uint32_t)i + 1;
    return HALO_OK;
}

halo_status halo_drafts_write(halo_drafts *drafts, int peer, const void *data, size_t bytes) {
    size_t place = find(drafts, peer);
    if (place == 0) {
        place = drafts->letters.count + 1;
        if (place > FEW_LETTERS && 2 * place > drafts->slots) HALO_TRY(grow_table(drafts));
        HALO_TRY(HALO_PUSH(&drafts->letters, (halo_letter){.peer = peer}));
        if (drafts->table) *slot_of(drafts, peer) = (uint32_t)place;
    }
    return halo_letter_append(&drafts->letters.items[place - 1], data, bytes);
}

bool halo_drafts_have(const halo_drafts *drafts, int peer) {
    return find(drafts, peer) != 0;
}

static uint64_t peer_of(const void *letter, const void *user) {
    (void)user;
    return (uint64_t)((const halo_letter *)letter)->peer;
}

halo_status halo_drafts_post(halo_drafts *drafts, halo_mail *mail) {
    HALO_TRY(HALO_SORT(&drafts->letters, peer_of, NULL));
    if (mail->count == 0) {
        const halo_mail empty = *mail;
        *mail = drafts->letters;
        drafts->letters = empty;
    }
    for (size_t i = 0; i < drafts->letters.count; i++) {
        const halo_letter *draft = &drafts->letters.items[i];
        HALO_TRY(halo_mail_write(mail, draft->peer, draft->bytes.items, draft->bytes.count));
    }
    return HALO_OK;
}

void halo_drafts_clear(halo_drafts *drafts) {
    halo_mail_clear(&drafts->letters);
    free(drafts->table);
    *drafts = (halo_drafts){0};
}
