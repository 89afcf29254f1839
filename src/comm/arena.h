/*
 * A rank's shared memory: one sparse anonymous file, which the rank and its peers on the node each map once, whole.
 * It has no name, so it ends with the last process that holds it, and only the same user can open it.
 */
#ifndef HALO_COMM_ARENA_H
#define HALO_COMM_ARENA_H

#include "comm/leases.h"
#include "core/alloc.h"

#include <pthread.h>
#include <stdbool.h>

/* What a peer needs to find an arena, and to know that it has found the right one. */
typedef struct {
    int64_t pid, descriptor;
    uint64_t bytes; /* 0 if the rank has none */
    uint64_t cookie;
} halo_arena_address;

/* An arena as this process sees it. `base` is NULL if it is not mapped. */
typedef struct {
    char *base;
    size_t bytes;
    int descriptor;
} halo_mapping;

typedef struct {
    halo_mapping mapping;
    halo_arena_address address;
    pthread_mutex_t lock;
    halo_leases *leases;
} halo_arena;

/* `sharers` is the number of ranks on the node. After a failure the arena is closed, and refuses every lease. */
halo_status halo_arena_open(halo_arena *arena, int sharers);
void halo_arena_close(halo_arena *arena);

/* Leases a range that starts on a page. Its pages must be reserved before they are touched. Thread-safe. */
halo_status halo_arena_lease(halo_arena *arena, size_t bytes, halo_lease *lease);

/* Gives a lease and its pages back. Thread-safe. */
void halo_arena_return(halo_arena *arena, halo_lease lease);

/* Maps a peer's arena. */
halo_status halo_mapping_attach(halo_mapping *mapping, const halo_arena_address *address);
void halo_mapping_detach(halo_mapping *mapping);

/* Puts a range that is about to be reserved on huge pages, where the system allows. */
void halo_mapping_prefer_huge(const halo_mapping *mapping, size_t offset, size_t bytes);

/* Backs a range with memory, so that touching it cannot raise a signal. */
halo_status halo_mapping_reserve(const halo_mapping *mapping, size_t offset, size_t bytes);

/* Whether the owner of a peer's arena has died, or has closed it. */
bool halo_mapping_is_orphan(const halo_mapping *mapping);

static inline bool halo_mapping_holds(const halo_mapping *mapping, const void *data) {
    return (uintptr_t)data - (uintptr_t)mapping->base < mapping->bytes;
}

#endif
