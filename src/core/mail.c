#include "core/mail.h"

#include "core/sorted.h"

#include <stdlib.h>
#include <string.h>

static int by_peer(const void *peer, const void *letter) {
    return *(const int *)peer - ((const halo_letter *)letter)->peer;
}

halo_letter *halo_mail_find(const halo_mail *mail, int peer) {
    const size_t place = HALO_PLACE(mail, &peer, by_peer);
    return place < mail->count && mail->items[place].peer == peer ? &mail->items[place] : NULL;
}

halo_status halo_letter_append(halo_letter *letter, const void *data, size_t bytes) {
    HALO_TRY(halo_reserve(&letter->bytes.items, &letter->bytes.capacity, letter->bytes.count + bytes, 1));
    if (data && bytes != 0) memcpy(letter->bytes.items + letter->bytes.count, data, bytes);
    letter->bytes.count += bytes;
    return HALO_OK;
}

halo_status halo_mail_write(halo_mail *mail, int peer, const void *data, size_t bytes) {
    halo_letter *letter = halo_mail_find(mail, peer);
    if (!letter) {
        const size_t place = HALO_PLACE(mail, &peer, by_peer);
        HALO_TRY(HALO_INSERT(mail, place, (halo_letter){.peer = peer}));
        letter = &mail->items[place];
    }
    return halo_letter_append(letter, data, bytes);
}

void halo_mail_clear(halo_mail *mail) {
    for (size_t i = 0; i < mail->count; i++) free(mail->items[i].bytes.items);
    free(mail->items);
    *mail = (halo_mail){0};
}

halo_reader halo_letter_open(const halo_letter *letter) {
    return letter ? (halo_reader){letter->bytes.items, letter->bytes.count} : (halo_reader){0};
}

bool halo_letter_read(halo_reader *reader, void *data, size_t bytes) {
    if (reader->left < bytes) return false;
    if (bytes == 0) return true;
    memcpy(data, reader->at, bytes);
    reader->at += bytes;
    reader->left -= bytes;
    return true;
}
