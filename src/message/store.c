#include "message/store.h"

#include "comm/awareness.h"
#include "core/progress.h"

#include <stdlib.h>

enum {
    SMALLEST_CLASS = 8,
    /* A host that runs so far ahead of the GPU, in temporaries of one size, waits instead of allocating more. */
    MOST_BUSY_BLOCKS = 4,
    MOST_BUSY_BYTES = 256 << 20
};

typedef struct {
    halo_extension extension;
    halo_depot host; /* the GPUs' follow it, under the context's lock */
    halo_type_cache datatypes;
} store;

static halo_space space_of(const halo_temporary *temporary) {
    return temporary->kind == HALO_TEMPORARY_PINNED ? HALO_SPACE_PINNED : HALO_SPACE_DEVICE;
}

static void block_free(halo_temporary *temporary) {
    halo_device *device = temporary->depot->device;
    if (device) {
        (void)halo_temporary_wait(temporary);
        if (temporary->data) (void)device->ops->free(device, space_of(temporary), temporary->data);
        if (temporary->event) (void)device->ops->event_destroy(device, temporary->event);
    } else {
        free(temporary->data);
    }
    free(temporary);
}

/* Frees the idle temporaries of one kind. On a GPU that may wait for the device, so it is a last resort. */
static void depot_trim(halo_depot *depot, halo_temporary_kind kind) {
    for (int size_class = 0; size_class < HALO_TEMPORARY_SIZES; size_class++) {
        pthread_mutex_lock(&depot->lock);
        halo_temporary *temporary = depot->idle[kind][size_class];
        depot->idle[kind][size_class] = NULL;
        pthread_mutex_unlock(&depot->lock);
        for (halo_temporary *next; temporary; temporary = next) {
            next = temporary->next;
            block_free(temporary);
        }
    }
}

static void store_free(halo_extension *extension) {
    store *own = (store *)extension;
    for (halo_depot *depot = own->host.next, *next; depot; depot = next) {
        next = depot->next;
        depot_trim(depot, HALO_TEMPORARY_PINNED);
        depot_trim(depot, HALO_TEMPORARY_DEVICE);
        (void)depot->device->ops->stream_destroy(depot->device, depot->stream);
        for (const halo_relay *relay = depot->relays; relay < depot->relays + HALO_RELAYS; relay++)
            if (relay->stream) (void)depot->device->ops->stream_destroy(depot->device, relay->stream);
        free(depot);
    }
    depot_trim(&own->host, HALO_TEMPORARY_HOST);
    halo_type_cache_clear(&own->datatypes);
    free(own);
}

/* NULL on failure. */
static store *store_of(halo_context *ctx) {
    halo_extension *present = ctx->messages;
    if (present) return (store *)present;
    store *made = halo_calloc(1, sizeof *made);
    if (!made) return NULL;
    made->extension.free = store_free;
    made->host.lock = made->datatypes.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (atomic_compare_exchange_strong(&ctx->messages, &present, &made->extension)) return made;
    free(made);
    return (store *)present;
}

static halo_status depot_create(const halo_context *ctx, halo_device *device, halo_depot **depot) {
    halo_depot *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->device = device;
    made->mpi_is_aware = halo_mpi_alive() && halo_mpi_is_gpu_aware(device->vendor, ctx->options.gpu_aware, NULL);
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    const halo_status status = device->ops->stream_create(device, &made->stream);
    if (status == HALO_OK)
        *depot = made;
    else
        free(made);
    return status;
}

halo_status halo_store_depot(halo_context *ctx, halo_device *device, halo_depot **depot) {
    store *own = store_of(ctx);
    if (!own) return HALO_ERR_MEMORY;
    *depot = &own->host;
    if (!device) return HALO_OK;
    pthread_mutex_lock(&ctx->lock);
    halo_depot **link = &own->host.next;
    while (*link && (*link)->device != device) link = &(*link)->next;
    const halo_status status = *link ? HALO_OK : depot_create(ctx, device, link);
    *depot = *link;
    pthread_mutex_unlock(&ctx->lock);
    return status;
}

halo_status halo_store_datatype(halo_context *ctx, const halo_view *merged, MPI_Datatype element,
                                halo_cached_type **entry) {
    store *own = store_of(ctx);
    return own ? halo_type_cache_get(&own->datatypes, merged, element, entry) : HALO_ERR_MEMORY;
}

static halo_status allocate(halo_temporary *temporary) {
    halo_device *device = temporary->depot->device;
    const size_t bytes = (size_t)1 << temporary->size_class;
    if (temporary->size_class == 0) return HALO_OK;
    if (device) return device->ops->alloc(device, space_of(temporary), bytes, (void **)&temporary->data);
    temporary->data = halo_buffer_alloc(bytes);
    return temporary->data ? HALO_OK : HALO_ERR_MEMORY;
}

static halo_status block_create(halo_depot *depot, halo_temporary_kind kind, int size_class,
                                halo_temporary **temporary) {
    halo_temporary *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_temporary){.depot = depot, .kind = kind, .size_class = size_class};
    halo_status status = allocate(made);
    if (status == HALO_ERR_MEMORY) {
        depot_trim(depot, kind);
        status = allocate(made);
    }
    if (status == HALO_OK && depot->device) status = depot->device->ops->event_create(depot->device, &made->event);
    if (status == HALO_OK)
        *temporary = made;
    else
        block_free(made);
    return status;
}

/* Unlinks a temporary that is not busy, or else the longest busy one if there are too many; else gives NULL. */
static halo_temporary *pick(halo_temporary **link) {
    for (int64_t nbusy = 1; *link; link = &(*link)->next, nbusy++) {
        halo_temporary *temporary = *link;
        const bool last_resort =
            !temporary->next && nbusy >= MOST_BUSY_BLOCKS && nbusy >= (int64_t)MOST_BUSY_BYTES >> temporary->size_class;
        if (halo_temporary_poll(temporary) == HALO_OK && temporary->busy && !last_resort) continue;
        *link = temporary->next;
        return temporary;
    }
    return NULL;
}

halo_status halo_temporary_take(halo_depot *depot, halo_temporary_kind kind, int64_t bytes,
                                halo_temporary **temporary) {
    int size_class = bytes > 0 ? SMALLEST_CLASS : 0;
    while ((int64_t)1 << size_class < bytes) size_class++;
    pthread_mutex_lock(&depot->lock);
    halo_temporary *found = pick(&depot->idle[kind][size_class]);
    pthread_mutex_unlock(&depot->lock);
    if (!found) return block_create(depot, kind, size_class, temporary);
    const halo_status status = halo_temporary_wait(found);
    if (status == HALO_OK)
        *temporary = found;
    else
        halo_temporary_give(found);
    return status;
}

void halo_temporary_give(halo_temporary *temporary) {
    if (!temporary) return;
    halo_depot *depot = temporary->depot;
    pthread_mutex_lock(&depot->lock);
    temporary->next = depot->idle[temporary->kind][temporary->size_class];
    depot->idle[temporary->kind][temporary->size_class] = temporary;
    pthread_mutex_unlock(&depot->lock);
}

/* Each stream has its own, so that a message does not wait for another's stream, until there are too many. */
static halo_status find_relay(halo_depot *depot, void *callers, void **stream) {
    halo_relay *relay = depot->relays;
    while (relay < depot->relays + HALO_RELAYS && !(relay->stream && relay->callers == callers)) relay++;
    if (relay == depot->relays + HALO_RELAYS) relay = &depot->relays[depot->next_relay++ % HALO_RELAYS];
    if (!relay->stream) HALO_TRY(depot->device->ops->stream_create(depot->device, &relay->stream));
    relay->callers = callers;
    *stream = relay->stream;
    return HALO_OK;
}

halo_status halo_temporary_mark(halo_temporary *temporary, void *stream) {
    halo_depot *depot = temporary->depot;
    halo_device *device = depot->device;
    temporary->busy = true;
    HALO_TRY(device->ops->event_record(device, temporary->event, stream));
    if (stream == depot->stream) return HALO_OK;
    void *relay = NULL;
    pthread_mutex_lock(&depot->lock);
    const halo_status status = find_relay(depot, stream, &relay);
    pthread_mutex_unlock(&depot->lock);
    HALO_TRY(status);
    HALO_TRY(device->ops->stream_wait_event(device, relay, temporary->event));
    return device->ops->event_record(device, temporary->event, relay);
}

halo_status halo_temporary_poll(halo_temporary *temporary) {
    if (!temporary || !temporary->busy) return HALO_OK;
    halo_device *device = temporary->depot->device;
    bool done = false;
    HALO_TRY(device->ops->event_query(device, temporary->event, &done));
    temporary->busy = !done;
    return HALO_OK;
}

halo_status halo_temporary_wait(halo_temporary *temporary) {
    for (halo_waiter waiter = {0};; (void)halo_wait_round(&waiter)) {
        HALO_TRY(halo_temporary_poll(temporary));
        if (!temporary->busy) return HALO_OK;
    }
}
