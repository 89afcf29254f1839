/*
 * A rank's shared memory, as its owner manages it. It has no name, so it ends with the last process that holds it, and
 * only the same user can open it. mapping.h says how it is laid out and reached.
 */
#ifndef HALO_COMM_ARENA_H
#define HALO_COMM_ARENA_H

#include "comm/mapping.h"
#include "core/alloc.h"

/* Zeroed, it is closed. It must not move while it is open. */
typedef struct halo_arena {
    halo_mapping mapping;
    halo_arena_address address;
    int sharers;
    void *sign_of_life;
    struct halo_arena *next; /* of those that are open in this process */

    pthread_mutex_t lock; /* for what follows */
    halo_leases *in_file; /* the table and the segments */
    HALO_ARRAY(struct halo_segment) segments;
} halo_arena;

/* `sharers` is the number of ranks on the node. After a failure the arena is closed, and refuses every lease. */
halo_status halo_arena_open(halo_arena *arena, int sharers);
void halo_arena_close(halo_arena *arena);

/* Leases a range that starts on a page. Its pages must be reserved before they are touched. Thread-safe. */
halo_status halo_arena_lease(halo_arena *arena, size_t bytes, halo_lease *lease);

/* Where a leased byte is. */
char *halo_arena_at(halo_arena *arena, size_t offset);

/* Gives a lease and its pages back. Thread-safe. */
void halo_arena_return(halo_arena *arena, halo_lease lease);

/* Tries whether a large lease gets huge pages. If not, the error message says why. */
halo_status halo_arena_try_huge_pages(halo_arena *arena);

#endif
