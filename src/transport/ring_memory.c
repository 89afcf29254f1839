#include "transport/ring_memory.h"

#include <assert.h>
#include <string.h>

enum { HUGE_FROM_BYTES = 4 << 20 }; /* clearing a huge page would be most of a smaller plan's commit */

static halo_ring_memory remove_kept(halo_ring_cache *cache, int index) {
    const halo_ring_memory memory = cache->kept[index];
    cache->bytes -= memory.lease.bytes;
    cache->count--;
    memmove(&cache->kept[index], &cache->kept[index + 1], (size_t)(cache->count - index) * sizeof memory);
    return memory;
}

/* A plan that is made again is seldom of just the same size. Room that is not reserved costs no memory. */
static size_t with_room(size_t bytes) {
    return bytes + bytes / 4 <= HALO_KEPT_RING_BYTES ? bytes + bytes / 4 : bytes;
}

/* The smallest that is large enough, unless that would tie up far more than is needed. -1 if there is none. */
static int best_kept(const halo_ring_cache *cache, size_t bytes) {
    enum { ALWAYS_SMALL = 64 << 10 };
    int best = -1;
    for (int i = 0; i < cache->count; i++) {
        const size_t size = cache->kept[i].lease.bytes;
        if (size < bytes || size > 2 * bytes + ALWAYS_SMALL) continue;
        if (best < 0 || size < cache->kept[best].lease.bytes) best = i;
    }
    return best;
}

static halo_status take(halo_ring_cache *cache, size_t bytes, size_t reserved, halo_ring_memory *memory) {
    halo_mapping *mapping = &cache->arena->mapping;
    if (memory->lease.bytes == 0 && halo_arena_lease(cache->arena, with_room(bytes), &memory->lease) != HALO_OK)
        HALO_TRY(halo_arena_lease(cache->arena, bytes, &memory->lease));
    if (reserved <= memory->reserved) return HALO_OK;
    const size_t from = memory->lease.offset + memory->reserved, more = reserved - memory->reserved;
    if (more >= HUGE_FROM_BYTES) {
        /* Only the huge pages that it fills, since those at its ends would hold more than was asked for. */
        const size_t first = halo_round_up(from, HALO_SEGMENT_UNIT);
        halo_mapping_prefer_huge(mapping, first, (from + more - first) / HALO_SEGMENT_UNIT * HALO_SEGMENT_UNIT);
    }
    HALO_TRY(halo_mapping_reserve(mapping, from, more));
    memory->reserved = reserved;
    return HALO_OK;
}

halo_status halo_ring_memory_take(halo_ring_cache *cache, size_t bytes, size_t reserved, halo_ring_memory *memory) {
    assert(0 < reserved && reserved <= bytes);
    const int best = best_kept(cache, bytes);
    *memory = best < 0 ? (halo_ring_memory){0} : remove_kept(cache, best);
    const halo_status status = take(cache, bytes, reserved, memory);
    if (status == HALO_OK || cache->count == 0) return status;
    /* What is only kept must not be the reason for a shortage. */
    while (cache->count > 0) halo_arena_return(cache->arena, remove_kept(cache, 0).lease);
    return take(cache, bytes, reserved, memory);
}

void halo_ring_memory_give(halo_ring_cache *cache, halo_ring_memory memory) {
    if (memory.lease.bytes == 0) return;
    if (memory.lease.bytes > HALO_KEPT_RING_BYTES || memory.reserved == 0) {
        halo_arena_return(cache->arena, memory.lease);
        return;
    }
    while (cache->count == HALO_KEPT_RINGS || cache->bytes + memory.lease.bytes > HALO_KEPT_RING_BYTES)
        halo_arena_return(cache->arena, remove_kept(cache, 0).lease);
    cache->kept[cache->count++] = memory;
    cache->bytes += memory.lease.bytes;
}
