/* Growing arrays that are kept in order. */
#ifndef HALO_CORE_SORTED_H
#define HALO_CORE_SORTED_H

#include "core/alloc.h"

#include <string.h>

/* The place of the first item that is not below `key`. `compare` is as for bsearch(). */
static inline size_t halo_sorted_place(const void *key, const void *items, size_t count, size_t size,
                                       int (*compare)(const void *key, const void *item)) {
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare(key, (const char *)items + middle * size) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves the items from `from` up to `count`, so that they start at `to`. */
static inline void halo_sorted_shift(void *items, size_t count, size_t size, size_t from, size_t to) {
    memmove((char *)items + to * size, (char *)items + from * size, (count - from) * size);
}

/* These take a HALO_ARRAY. HALO_INSERT gives a status, and on failure changes nothing. */
#define HALO_PLACE(array, key, compare)                                                                                \
    halo_sorted_place(key, (array)->items, (array)->count, sizeof((array)->items[0]), compare)

#define HALO_INSERT(array, place, ...)                                                                                 \
    (halo_reserve(&(array)->items, &(array)->capacity, (array)->count + 1, sizeof((array)->items[0])) == HALO_OK       \
         ? (halo_sorted_shift((array)->items, (array)->count++, sizeof((array)->items[0]), place, (place) + 1),        \
            (array)->items[place] = (__VA_ARGS__), HALO_OK)                                                            \
         : HALO_ERR_MEMORY)

#define HALO_REMOVE(array, place)                                                                                      \
    halo_sorted_shift((array)->items, (array)->count--, sizeof((array)->items[0]), (place) + 1, place)

#endif
