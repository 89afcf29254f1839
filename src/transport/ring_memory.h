/*
 * Shared memory for rings. Reserving, mapping and clearing new pages is most of a small plan's commit, and the peer
 * must map them too. So a context keeps the memory of a few destroyed plans for the next ones.
 */
#ifndef HALO_TRANSPORT_RING_MEMORY_H
#define HALO_TRANSPORT_RING_MEMORY_H

#include "comm/arena.h"

/* The manual states both limits. */
enum { HALO_KEPT_RINGS = 8, HALO_KEPT_RING_BYTES = 16 << 20 };

typedef struct {
    halo_lease lease; /* of 0 bytes if there is none */
    size_t reserved;  /* bytes from its start */
} halo_ring_memory;

/* Only the context's collective calls, and its end, use it. */
typedef struct {
    halo_arena *arena;
    int count;
    size_t bytes;
    halo_ring_memory kept[HALO_KEPT_RINGS]; /* the oldest first */
} halo_ring_cache;

/* Gives `bytes`, of which the first `reserved` may be touched. They are not cleared. Give it back even if this fails.
 */
halo_status halo_ring_memory_take(halo_ring_cache *cache, size_t bytes, size_t reserved, halo_ring_memory *memory);

/* No peer may touch it any more. */
void halo_ring_memory_give(halo_ring_cache *cache, halo_ring_memory memory);

#endif
