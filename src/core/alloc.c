#include "core/alloc.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_PAGE_BYTES = 2048, POOL_PAGE_BYTES = 8192, HUGE_PAGE_BYTES = 2 << 20 };

struct halo_pool_page {
    struct halo_pool_page *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *exhausted(size_t count, size_t size) {
    halo_error_set("out of memory for %.0f bytes", (double)count * (double)size);
    return NULL;
}

static int too_large(size_t count, size_t size) {
    return size != 0 && count > (PTRDIFF_MAX / 2) / size;
}

void *halo_calloc(size_t count, size_t size) {
    void *data = too_large(count, size) ? NULL : calloc(count && size ? count * size : 1, 1);
    return data ? data : exhausted(count, size);
}

void *halo_buffer_alloc(size_t bytes) {
    const size_t unit = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : HALO_CACHE_LINE;
    void *data = NULL;
    if (too_large(bytes, 1) || posix_memalign(&data, unit, bytes ? bytes : 1) != 0) return exhausted(bytes, 1);
    if (unit == HUGE_PAGE_BYTES) (void)madvise(data, bytes / unit * unit, MADV_HUGEPAGE);
    return data;
}

halo_status halo_reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return HALO_OK;
    size_t grown = *capacity < 4 ? 4 : 2 * *capacity;
    if (grown < needed) grown = needed;
    void *data;
    memcpy(&data, items, sizeof data);
    data = too_large(grown, size) ? NULL : realloc(data, grown * size);
    if (!data) {
        (void)exhausted(grown, size);
        return HALO_ERR_MEMORY;
    }
    memcpy(items, &data, sizeof data);
    *capacity = grown;
    return HALO_OK;
}

void halo_trim(void *items, size_t *capacity, size_t count, size_t size) {
    if (count == 0 || (*capacity - count) * size < POOL_PAGE_BYTES) return;
    void *data;
    memcpy(&data, items, sizeof data);
    if (!(data = realloc(data, count * size))) return;
    memcpy(items, &data, sizeof data);
    *capacity = count;
}

void *halo_pool_take(halo_pool *pool, size_t count, size_t size) {
    if (too_large(count, size)) return exhausted(count, size);
    const size_t bytes = halo_round_up(count * size, alignof(max_align_t));
    struct halo_pool_page *page = pool->pages;
    if (!page || page->size - page->used < bytes) {
        const int alone = bytes > POOL_PAGE_BYTES / 4;
        /* A plan has several pools, and most hold little. */
        const size_t room = alone ? bytes : page ? POOL_PAGE_BYTES : FIRST_PAGE_BYTES;
        page = halo_buffer_alloc(sizeof *page + room);
        if (!page) return NULL;
        page->used = 0;
        page->size = room;
        /* A large item goes behind the page in use, which keeps its room for small ones. */
        struct halo_pool_page **place = alone && pool->pages ? &pool->pages->next : &pool->pages;
        page->next = *place;
        *place = page;
    }
    page->used += bytes;
    return page->bytes + (page->used - bytes);
}

void *halo_pool_alloc(halo_pool *pool, size_t count, size_t size) {
    void *items = halo_pool_take(pool, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

void *halo_pool_copy(halo_pool *pool, const void *items, size_t count, size_t size) {
    void *copy = halo_pool_take(pool, count, size);
    if (copy && count != 0) memcpy(copy, items, count * size);
    return copy;
}

void halo_pool_clear(halo_pool *pool) {
    while (pool->pages) {
        struct halo_pool_page *page = pool->pages;
        pool->pages = page->next;
        free(page);
    }
}

int halo_pool_ranges(const halo_pool *pool, halo_range ranges[], int most) {
    int count = 0;
    for (const struct halo_pool_page *page = pool->pages; page && count < most; page = page->next)
        ranges[count++] = (halo_range){page->bytes, page->used};
    return count;
}
