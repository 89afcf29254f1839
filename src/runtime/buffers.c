/* Where each message of an engine lives, and the buffers for that. */
#include "runtime/engine.h"

enum {
    /* Kernels reach smaller messages straight in pinned memory. Larger ones are worth a transfer of their own. */
    STAGED_BYTES = 256 << 10,
    BUFFER_ALIGN = 256
};

/* Hands out pieces of a block; with no block yet, it only adds up their sizes. */
typedef struct {
    char *block;
    size_t used;
} carver;

static char *carve(carver *from, int64_t bytes) {
    char *piece = from->block ? from->block + from->used : NULL;
    from->used += halo_round_up((size_t)bytes, BUFFER_ALIGN);
    return piece;
}

typedef struct {
    carver host, pinned, device;
} carvers;

static bool takes_device_buffers(const halo_engine *engine, const halo_channel *channel) {
    if (channel->ring[0]) return channel->ring_on_device;
    return !engine->why_pinned;
}

static void place_link(const halo_engine *engine, halo_link *link, carvers *from) {
    const int users = engine->users[link->slot];
    const int64_t bytes = link->message->bytes;
    const bool in_place = link->message->array >= 0, has_ring = link->channel->ring[0];
    link->on_device = users & HALO_BY_DEVICE;
    if (!link->on_device) {
        if (!in_place && !has_ring) link->wire = carve(&from->host, bytes);
    } else if (users == HALO_BY_DEVICE && takes_device_buffers(engine, link->channel)) {
        link->staged = in_place && has_ring;
        if (!in_place && !has_ring) link->wire = carve(&from->device, bytes);
    } else {
        link->wire = carve(&from->pinned, bytes);
        link->pinned = true;
        link->staged = in_place || (users == HALO_BY_DEVICE && bytes >= STAGED_BYTES);
        if (link->staged && !in_place) link->home = carve(&from->device, bytes);
    }
}

static void place_all(halo_engine *engine, carvers *from) {
    for (int i = 0; i < engine->nlinks; i++) place_link(engine, &engine->links[i], from);
    for (int i = 0; i < engine->schedule.nscratch; i++) {
        const int slot = halo_scratch_slot(&engine->schedule, i), users = engine->users[slot];
        carver *home = users == HALO_BY_DEVICE ? &from->device : users == HALO_BY_HOST ? &from->host : &from->pinned;
        engine->base[slot] = carve(home, engine->schedule.scratch_bytes[i]);
    }
}

static halo_status device_block(halo_device *device, halo_space space, size_t bytes, char **block) {
    void *data = NULL;
    if (device && bytes != 0) HALO_TRY(device->ops->alloc(device, space, bytes, &data));
    *block = data;
    return HALO_OK;
}

halo_status halo_engine_make_buffers(halo_engine *engine) {
    carvers sizes = {0};
    place_all(engine, &sizes);
    engine->buffer_bytes = sizes.host.used + sizes.pinned.used + sizes.device.used;
    if (sizes.host.used != 0 && !(engine->host_buffers = halo_buffer_alloc(sizes.host.used))) return HALO_ERR_MEMORY;
    HALO_TRY(device_block(engine->device, HALO_SPACE_PINNED, sizes.pinned.used, &engine->pinned_buffers));
    HALO_TRY(device_block(engine->device, HALO_SPACE_DEVICE, sizes.device.used, &engine->device_buffers));
    place_all(engine, &(carvers){{engine->host_buffers, 0}, {engine->pinned_buffers, 0}, {engine->device_buffers, 0}});
    return HALO_OK;
}
