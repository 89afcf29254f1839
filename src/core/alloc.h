/* Heap memory. Every allocation of the library passes through here. On failure each sets the error message. */
#ifndef HALO_CORE_ALLOC_H
#define HALO_CORE_ALLOC_H

#include "core/status.h"

enum { HALO_CACHE_LINE = 64 };

/* Zeroed. NULL only on failure, also for a count of 0. Release with free(). */
void *halo_calloc(size_t count, size_t size);

/* Not zeroed; aligned to a cache line, and on huge pages where that pays. Release with free(). */
void *halo_buffer_alloc(size_t bytes);

/* Makes room for `needed` items in the array whose address is at `items`. On failure the array is unchanged. */
halo_status halo_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array. It starts zeroed, and is released by free(array.items). */
#define HALO_ARRAY(type)                                                                                               \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Appends a value, and gives a status. */
#define HALO_PUSH(array, ...)                                                                                          \
    (halo_reserve(&(array)->items, &(array)->capacity, (array)->count + 1, sizeof((array)->items[0])) == HALO_OK       \
         ? ((array)->items[(array)->count++] = (__VA_ARGS__), HALO_OK)                                                 \
         : HALO_ERR_MEMORY)

/* Gives back the spare room of an array that has stopped growing, where that is worthwhile. The items may move. */
void halo_trim(void *items, size_t *capacity, size_t count, size_t size);
#define HALO_TRIM(array) halo_trim(&(array)->items, &(array)->capacity, (array)->count, sizeof((array)->items[0]))

/* Many allocations with one end. It starts zeroed. */
typedef struct {
    struct halo_pool_page *pages;
} halo_pool;

/* Zeroed, and aligned for any type. NULL only on failure. */
void *halo_pool_alloc(halo_pool *pool, size_t count, size_t size);

/* As halo_pool_alloc(), but not zeroed. */
void *halo_pool_take(halo_pool *pool, size_t count, size_t size);
void *halo_pool_copy(halo_pool *pool, const void *items, size_t count, size_t size);
void halo_pool_clear(halo_pool *pool);

typedef struct {
    const char *start;
    size_t bytes;
} halo_range;

/* Lists up to `most` of the ranges that a pool has given out, and returns their number. */
int halo_pool_ranges(const halo_pool *pool, halo_range ranges[], int most);

static inline size_t halo_round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

#endif
