/* A radix sort, which looks only at the bits that the range of the keys needs. */
#include "stack.h"

#include <string.h>

enum { MOST_BITS = 11 };

static void sort_by_digit(const cannon_product *from, cannon_product *to, int64_t count, uint32_t least, int shift,
                          int bits) {
    const uint32_t mask = (1U << bits) - 1;
    int64_t next[1 << MOST_BITS];
    memset(next, 0, sizeof *next << bits);
    for (int64_t i = 0; i < count; i++) next[(from[i].key - least) >> shift & mask]++;
    for (int64_t digit = 0, first = 0; digit <= mask; digit++) {
        const int64_t many = next[digit];
        next[digit] = first;
        first += many;
    }
    for (int64_t i = 0; i < count; i++) to[next[(from[i].key - least) >> shift & mask]++] = from[i];
}

void cannon_sort(cannon_product **products, cannon_product **spare, int64_t count) {
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t key = (*products)[i].key;
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    if (least >= most) return;
    const int bits = 32 - __builtin_clz(most - least);
    const int passes = (bits + MOST_BITS - 1) / MOST_BITS;
    const int digit_bits = (bits + passes - 1) / passes;
    for (int pass = 0; pass < passes; pass++) {
        cannon_product *sorted = *spare;
        sort_by_digit(*products, sorted, count, least, pass * digit_bits, digit_bits);
        *spare = *products;
        *products = sorted;
    }
}
