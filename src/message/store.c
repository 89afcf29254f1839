#include "message/store.h"

#include "comm/awareness.h"
#include "core/progress.h"

#include <stdlib.h>

enum {
    SMALLEST_CLASS = 8,
    /* A host that runs so far ahead of the GPU, in blocks of one size, waits instead of allocating more. */
    MOST_BUSY_BLOCKS = 4,
    MOST_BUSY_BYTES = 256 << 20
};

typedef struct {
    halo_annex annex;
    halo_depot host; /* the GPUs' follow it, under the context's lock */
    halo_type_cache datatypes;
} store;

static halo_space space_of(const halo_block *block) {
    return block->kind == HALO_BLOCK_PINNED ? HALO_SPACE_PINNED : HALO_SPACE_DEVICE;
}

static void block_free(halo_block *block) {
    halo_device *device = block->depot->device;
    if (device) {
        (void)halo_block_wait(block);
        if (block->data) (void)device->ops->free(device, space_of(block), block->data);
        if (block->event) (void)device->ops->event_destroy(device, block->event);
    } else {
        free(block->data);
    }
    free(block);
}

/* Frees the idle blocks of one kind. On a GPU that may wait for the device, so it is a last resort. */
static void depot_trim(halo_depot *depot, halo_block_kind kind) {
    for (int size_class = 0; size_class < HALO_BLOCK_SIZES; size_class++) {
        pthread_mutex_lock(&depot->lock);
        halo_block *block = depot->idle[kind][size_class];
        depot->idle[kind][size_class] = NULL;
        pthread_mutex_unlock(&depot->lock);
        for (halo_block *next; block; block = next) {
            next = block->next;
            block_free(block);
        }
    }
}

static void store_free(halo_annex *annex) {
    store *own = (store *)annex;
    for (halo_depot *depot = own->host.next, *next; depot; depot = next) {
        next = depot->next;
        depot_trim(depot, HALO_BLOCK_PINNED);
        depot_trim(depot, HALO_BLOCK_DEVICE);
        (void)depot->device->ops->stream_destroy(depot->device, depot->stream);
        free(depot);
    }
    depot_trim(&own->host, HALO_BLOCK_HOST);
    halo_type_cache_clear(&own->datatypes);
    free(own);
}

/* NULL on failure. */
static store *store_of(halo_context *ctx) {
    halo_annex *present = ctx->messages;
    if (present) return (store *)present;
    store *made = halo_calloc(1, sizeof *made);
    if (!made) return NULL;
    made->annex.free = store_free;
    made->host.lock = made->datatypes.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (atomic_compare_exchange_strong(&ctx->messages, &present, &made->annex)) return made;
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

static halo_status allocate(halo_block *block) {
    halo_device *device = block->depot->device;
    const size_t bytes = (size_t)1 << block->size_class;
    if (block->size_class == 0) return HALO_OK;
    if (device) return device->ops->alloc(device, space_of(block), bytes, (void **)&block->data);
    block->data = halo_buffer_alloc(bytes);
    return block->data ? HALO_OK : HALO_ERR_MEMORY;
}

static halo_status block_create(halo_depot *depot, halo_block_kind kind, int size_class, halo_block **block) {
    halo_block *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_block){.depot = depot, .kind = kind, .size_class = size_class};
    halo_status status = allocate(made);
    if (status == HALO_ERR_MEMORY) {
        depot_trim(depot, kind);
        status = allocate(made);
    }
    if (status == HALO_OK && depot->device) status = depot->device->ops->event_create(depot->device, &made->event);
    if (status == HALO_OK)
        *block = made;
    else
        block_free(made);
    return status;
}

/* Unlinks a block that is not busy, or else the longest busy one if there are too many; else gives NULL. */
static halo_block *pick(halo_block **link) {
    for (int64_t nbusy = 1; *link; link = &(*link)->next, nbusy++) {
        halo_block *block = *link;
        const bool last_resort =
            !block->next && nbusy >= MOST_BUSY_BLOCKS && nbusy >= (int64_t)MOST_BUSY_BYTES >> block->size_class;
        if (halo_block_poll(block) == HALO_OK && block->busy && !last_resort) continue;
        *link = block->next;
        return block;
    }
    return NULL;
}

halo_status halo_block_take(halo_depot *depot, halo_block_kind kind, int64_t bytes, halo_block **block) {
    int size_class = bytes > 0 ? SMALLEST_CLASS : 0;
    while ((int64_t)1 << size_class < bytes) size_class++;
    pthread_mutex_lock(&depot->lock);
    halo_block *found = pick(&depot->idle[kind][size_class]);
    pthread_mutex_unlock(&depot->lock);
    if (!found) return block_create(depot, kind, size_class, block);
    const halo_status status = halo_block_wait(found);
    if (status == HALO_OK)
        *block = found;
    else
        halo_block_give(found);
    return status;
}

void halo_block_give(halo_block *block) {
    if (!block) return;
    halo_depot *depot = block->depot;
    pthread_mutex_lock(&depot->lock);
    block->next = depot->idle[block->kind][block->size_class];
    depot->idle[block->kind][block->size_class] = block;
    pthread_mutex_unlock(&depot->lock);
}

halo_status halo_block_mark(halo_block *block, void *stream) {
    halo_device *device = block->depot->device;
    block->busy = true;
    return device->ops->event_record(device, block->event, stream);
}

halo_status halo_block_poll(halo_block *block) {
    if (!block || !block->busy) return HALO_OK;
    halo_device *device = block->depot->device;
    bool done = false;
    HALO_TRY(device->ops->event_query(device, block->event, &done));
    block->busy = !done;
    return HALO_OK;
}

halo_status halo_block_wait(halo_block *block) {
    for (halo_waiter waiter = {0};; (void)halo_wait_round(&waiter)) {
        HALO_TRY(halo_block_poll(block));
        if (!block->busy) return HALO_OK;
    }
}
