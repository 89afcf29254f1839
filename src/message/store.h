/* What a context keeps for one-off messages: temporaries, datatypes, and a stream on each GPU. Thread-safe. */
#ifndef HALO_MESSAGE_STORE_H
#define HALO_MESSAGE_STORE_H

#include "message/datatype.h"
#include "runtime/context.h"

typedef enum {
    HALO_TEMPORARY_HOST,
    HALO_TEMPORARY_PINNED,
    HALO_TEMPORARY_DEVICE,
    HALO_TEMPORARY_KINDS
} halo_temporary_kind;

enum { HALO_TEMPORARY_SIZES = 64, HALO_RELAYS = 8 };

/* A temporary. One of no bytes serves for its event. */
typedef struct halo_temporary {
    struct halo_temporary *next;
    struct halo_depot *depot;
    halo_temporary_kind kind;
    int size_class; /* it holds 2^size_class bytes, but none for 0 */
    char *data;
    halo_event *event; /* on a GPU: follows the work that uses the temporary */
    bool busy;         /* the event was recorded, and has not been seen done */
} halo_temporary;

/* A stream of halo's that follows one of the caller's, which the program may destroy or capture after the call. */
typedef struct {
    void *callers, *stream;
} halo_relay;

/* The idle temporaries of one GPU, or of the host. */
typedef struct halo_depot {
    struct halo_depot *next;
    halo_device *device; /* NULL for the host */
    void *stream;        /* for unpacking. It is not the plans' stream, which may wait for a peer */
    bool mpi_is_aware;
    pthread_mutex_t lock; /* for what follows */
    halo_relay relays[HALO_RELAYS];
    unsigned next_relay;
    halo_temporary *idle[HALO_TEMPORARY_KINDS][HALO_TEMPORARY_SIZES];
} halo_depot;

/* It lasts as long as the context. */
halo_status halo_store_depot(halo_context *ctx, halo_device *device, halo_depot **depot);

/* See halo_type_cache_get(). */
halo_status halo_store_datatype(halo_context *ctx, const halo_view *merged, MPI_Datatype element,
                                halo_cached_type **entry);

/* A temporary that no queued work uses. HALO_TEMPORARY_HOST is the one kind of the host's depot. */
halo_status halo_temporary_take(halo_depot *depot, halo_temporary_kind kind, int64_t bytes, halo_temporary **temporary);

/* Returns a temporary, which may be busy, or NULL. */
void halo_temporary_give(halo_temporary *temporary);

/* Makes a temporary of a GPU busy until what is on `stream` now has run. */
halo_status halo_temporary_mark(halo_temporary *temporary, void *stream);

/* Updates `busy`. */
halo_status halo_temporary_poll(halo_temporary *temporary);

/* Waits until it is not busy, and moves all work in flight meanwhile. */
halo_status halo_temporary_wait(halo_temporary *temporary);

#endif
