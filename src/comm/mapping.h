/*
 * An arena as one process sees it, whether that is its owner or a peer.
 *
 * An arena is one sparse file with no name. Its first page is a table of segments: the parts of the file that are in
 * use. A process maps a segment when it first needs it, so address space, locked memory and core dumps are all in
 * proportion to use. An offset names a byte alike in every process: the segment's number, then the place within it.
 *
 *   file    | table |   segment 1   |        |  segment 0  |        ...
 *   owner   | table |   | segment 0 |   | segment 1 |                      all, wherever there was room
 *   peer    | table |   | segment 1 |                                      the one that holds its rings
 */
#ifndef HALO_COMM_MAPPING_H
#define HALO_COMM_MAPPING_H

#include "comm/leases.h"
#include "core/descriptors.h"

#include <pthread.h>

/* Segments start and end on huge pages, in the file and in memory. */
enum { HALO_SEGMENT_UNIT = 2 << 20, HALO_MOST_SEGMENTS = 511, HALO_SEGMENT_BITS = 44 };

static inline size_t halo_segment_start(int segment) {
    return (size_t)segment << HALO_SEGMENT_BITS;
}

static inline int halo_segment_of(size_t offset) {
    return (int)(offset >> HALO_SEGMENT_BITS);
}

/* What a peer needs to find an arena, and to know that it has found the right one. */
typedef struct {
    int64_t pid;
    halo_descriptor file;
    uint64_t bytes; /* of the file; 0 if the rank has none */
    uint64_t cookie;
} halo_arena_address;

/* Zeroed, it is not attached. */
typedef struct {
    struct halo_segment_table *table; /* NULL unless it is attached */
    struct halo_segment_views *views;
    halo_descriptor file;
    pthread_mutex_t lock; /* for changing the views, and for `plans` */
    int plans;            /* of a peer's: those that use it */
} halo_mapping;

/* The status and error message for a system call that has just failed. */
halo_status halo_mapping_refused(const char *what);

/* Maps the table of an empty file, which the mapping takes over if this succeeds. */
halo_status halo_mapping_create(halo_mapping *mapping, const halo_descriptor *file, uint64_t cookie);

/* Opens a peer's arena through /proc. */
halo_status halo_mapping_attach(halo_mapping *mapping, const halo_arena_address *address);

/* The same with a descriptor from elsewhere, which it takes over in any case. */
halo_status halo_mapping_adopt(halo_mapping *mapping, const halo_arena_address *address, halo_descriptor file);

void halo_mapping_detach(halo_mapping *mapping);

/* For the owner, one call at a time: maps a range of the file and lists it, or frees its pages and unlists it. */
halo_status halo_mapping_add_segment(halo_mapping *mapping, int segment, halo_lease in_file);
void halo_mapping_remove_segment(halo_mapping *mapping, int segment);

/* In the child of a fork: what it writes to the segments no longer reaches the file. Async-signal-safe. */
void halo_mapping_make_private(const halo_mapping *mapping);

/* The remaining calls are thread-safe. */

/* The address of a leased byte, which holds while the lease does. Only a peer's first use of a segment can fail. */
halo_status halo_mapping_resolve(halo_mapping *mapping, size_t offset, char **data);

/* For the owner: whether `data` lies in the arena, and at which offset. `*offset` starts as a guess, or as anything. */
bool halo_mapping_find(const halo_mapping *mapping, const void *data, size_t *offset);

static inline bool halo_mapping_holds(const halo_mapping *mapping, const void *data) {
    size_t offset = 0;
    return halo_mapping_find(mapping, data, &offset);
}

/*
 * A plan begins or ends its use of a peer's arena. Each unmaps the segments that the peer has removed, and the end of
 * the last plan also the large ones that it has not.
 */
void halo_mapping_retain(halo_mapping *mapping);
void halo_mapping_release(halo_mapping *mapping);

/* Puts a leased range that is about to be reserved on huge pages, where the system allows. It changes the contents. */
void halo_mapping_prefer_huge(halo_mapping *mapping, size_t offset, size_t bytes);

/* Backs a leased range with memory, so that touching it cannot raise a signal. */
halo_status halo_mapping_reserve(halo_mapping *mapping, size_t offset, size_t bytes);

/* For the owner: frees the pages of a range, unless the program has locked them. */
void halo_mapping_discard(halo_mapping *mapping, size_t offset, size_t bytes);

/* Whether the owner of a peer's arena has died, or has closed it. */
bool halo_arena_file_is_orphan(const halo_descriptor *file);

#endif
