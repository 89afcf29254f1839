#include "core/sort.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 32 };

static void insertion_sort(halo_keyed keyed[], size_t count) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        const halo_keyed next = keyed[sorted];
        size_t at = sorted;
        for (; at > 0 && keyed[at - 1].key > next.key; at--) keyed[at] = keyed[at - 1];
        keyed[at] = next;
    }
}

static void sort_digit(const halo_keyed from[], halo_keyed to[], size_t count, int shift) {
    size_t place[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) place[(from[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++) place[digit] += place[digit - 1];
    for (size_t i = 0; i < count; i++) to[place[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static bool is_sorted(const halo_keyed keyed[], size_t count) {
    for (size_t i = 1; i < count; i++)
        if (keyed[i - 1].key > keyed[i].key) return false;
    return true;
}

/* A radix sort from the lowest digit, which skips the digits that all keys share. */
void halo_sort_keyed_with(halo_keyed keyed[], size_t count, halo_keyed spare[]) {
    if (count <= FEW) insertion_sort(keyed, count);
    if (count <= FEW || is_sorted(keyed, count)) return;
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++) varying |= keyed[i].key ^ keyed[0].key;
    halo_keyed *from = keyed;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0) continue;
        halo_keyed *to = from == keyed ? spare : keyed;
        sort_digit(from, to, count, shift);
        from = to;
    }
    if (from != keyed) memcpy(keyed, from, count * sizeof *keyed);
}

halo_status halo_sort_keyed(halo_keyed keyed[], size_t count) {
    if (count <= FEW) insertion_sort(keyed, count);
    if (count <= FEW || is_sorted(keyed, count)) return HALO_OK;
    halo_keyed *spare = halo_buffer_alloc(count * sizeof *spare);
    if (!spare) return HALO_ERR_MEMORY;
    halo_sort_keyed_with(keyed, count, spare);
    free(spare);
    return HALO_OK;
}

/* Follows each cycle of the permutation, with one item held aside. */
static void permute(char *items, size_t count, size_t size, halo_keyed order[], void *aside) {
    for (size_t start = 0; start < count; start++) {
        if (order[start].item == start) continue;
        memcpy(aside, items + start * size, size);
        for (size_t at = start, from = count; from != start; at = from) {
            from = order[at].item;
            memcpy(items + at * size, from == start ? aside : items + from * size, size);
            order[at].item = at;
        }
    }
}

halo_status halo_sort_by(void *items, size_t count, size_t size, halo_key_fn *key, const void *user) {
    if (count < 2) return HALO_OK;
    halo_keyed *order = halo_calloc(count + size / sizeof *order + 1, sizeof *order);
    if (!order) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) order[i] = (halo_keyed){key((char *)items + i * size, user), i};
    const halo_status status = halo_sort_keyed(order, count);
    if (status == HALO_OK) permute(items, count, size, order, order + count);
    free(order);
    return status;
}
