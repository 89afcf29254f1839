/* Stable sorting in linear time. */
#ifndef HALO_CORE_SORT_H
#define HALO_CORE_SORT_H

#include "core/alloc.h"

typedef struct {
    uint64_t key;
    size_t item;
} halo_keyed;

halo_status halo_sort_keyed(halo_keyed keyed[], size_t count);

/* The same, with room for `count` more in `spare`. It allocates nothing. */
void halo_sort_keyed_with(halo_keyed keyed[], size_t count, halo_keyed spare[]);

typedef uint64_t halo_key_fn(const void *item, const void *user);

halo_status halo_sort_by(void *items, size_t count, size_t size, halo_key_fn *key, const void *user);

/* Sorts a HALO_ARRAY. */
#define HALO_SORT(array, key, user) halo_sort_by((array)->items, (array)->count, sizeof((array)->items[0]), key, user)

/* Spreads a number's bits, so that regular patterns of numbers do not collide. */
static inline uint64_t halo_key_mix(uint64_t key) {
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 29;
}

#endif
