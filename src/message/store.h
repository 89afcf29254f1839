/* What a context keeps for one-off messages: temporaries, datatypes, and a stream on each GPU. Thread-safe. */
#ifndef HALO_MESSAGE_STORE_H
#define HALO_MESSAGE_STORE_H

#include "message/datatype.h"
#include "runtime/context.h"

typedef enum { HALO_BLOCK_HOST, HALO_BLOCK_PINNED, HALO_BLOCK_DEVICE, HALO_BLOCK_KINDS } halo_block_kind;

enum { HALO_BLOCK_SIZES = 64 };

/* A temporary. One of no bytes serves for its event. */
typedef struct halo_block {
    struct halo_block *next;
    struct halo_depot *depot;
    halo_block_kind kind;
    int size_class; /* it holds 2^size_class bytes, but none for 0 */
    char *data;
    halo_event *event; /* on a GPU: follows the work that uses the block */
    bool busy;         /* the event was recorded, and has not been seen done */
} halo_block;

/* The idle temporaries of one GPU, or of the host. */
typedef struct halo_depot {
    struct halo_depot *next;
    halo_device *device; /* NULL for the host */
    void *stream;        /* for unpacking. It is not the plans' stream, which may wait for a peer */
    bool mpi_is_aware;
    pthread_mutex_t lock;
    halo_block *idle[HALO_BLOCK_KINDS][HALO_BLOCK_SIZES];
} halo_depot;

/* It lasts as long as the context. */
halo_status halo_store_depot(halo_context *ctx, halo_device *device, halo_depot **depot);

/* See halo_type_cache_get(). */
halo_status halo_store_datatype(halo_context *ctx, const halo_view *merged, MPI_Datatype element,
                                halo_cached_type **entry);

/* A block that no queued work uses. HALO_BLOCK_HOST is the one kind of the host's depot. */
halo_status halo_block_take(halo_depot *depot, halo_block_kind kind, int64_t bytes, halo_block **block);

/* Returns a block, which may be busy, or NULL. */
void halo_block_give(halo_block *block);

/* Makes a block of a GPU busy until what is on `stream` now has run. */
halo_status halo_block_mark(halo_block *block, void *stream);

/* Updates `busy`. */
halo_status halo_block_poll(halo_block *block);

/* Waits until it is not busy, and moves all work in flight meanwhile. */
halo_status halo_block_wait(halo_block *block);

#endif
