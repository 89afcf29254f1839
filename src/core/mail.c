#include "core/mail.h"

#include <stdlib.h>
#include <string.h>

/* The place of the first letter whose peer is not below `peer`. */
static size_t place_of(const halo_mail *mail, int peer) {
    size_t low = 0, high = mail->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (mail->items[middle].peer < peer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

halo_letter *halo_mail_find(const halo_mail *mail, int peer) {
    const size_t place = place_of(mail, peer);
    return place < mail->count && mail->items[place].peer == peer ? &mail->items[place] : NULL;
}

halo_status halo_mail_write(halo_mail *mail, int peer, const void *data, size_t bytes) {
    halo_letter *letter = halo_mail_find(mail, peer);
    if (!letter) {
        const size_t place = place_of(mail, peer);
        HALO_TRY(halo_reserve(&mail->items, &mail->capacity, mail->count + 1, sizeof *letter));
        letter = &mail->items[place];
        memmove(letter + 1, letter, (mail->count++ - place) * sizeof *letter);
        *letter = (halo_letter){.peer = peer};
    }
    HALO_TRY(halo_reserve(&letter->bytes.items, &letter->bytes.capacity, letter->bytes.count + bytes, 1));
    if (data && bytes != 0) memcpy(letter->bytes.items + letter->bytes.count, data, bytes);
    letter->bytes.count += bytes;
    return HALO_OK;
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
