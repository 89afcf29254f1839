#include "runtime/commit/buffers.h"

#include "transport/lane.h"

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

static bool takes_device_buffers(halo_program *program, const halo_channel *channel) {
    if (channel->ops->ring != HALO_RING_NONE) return channel->ops->ring == HALO_RING_DEVICE;
    const char *refusal = program->driver == HALO_DRIVER_HOST_FREE ? "host-free mode uses no GPU-aware library"
                          : program->options->check                ? "check=on reads each message on the host"
                                                    : channel->ops->refuses_device(channel, program->device->vendor);
    if (refusal) program->why_pinned = refusal;
    return !refusal;
}

static void place_message(halo_program *program, int message, carvers *from) {
    halo_route *route = &program->routes[message];
    const int users = program->users[halo_message_slot(program, message)];
    const int64_t bytes = route->message->bytes;
    const bool in_place = route->message->array >= 0, has_ring = route->channel->ring[0];
    char *wire = NULL, *home = NULL; /* buffers of its own */
    route->on_device = users & HALO_BY_DEVICE;
    if (!route->on_device) {
        if (!in_place && !has_ring) wire = carve(&from->host, bytes);
    } else if (users == HALO_BY_DEVICE && takes_device_buffers(program, route->channel)) {
        route->staged = in_place && (has_ring || (route->message->variable && program->stages_variable_faces));
        if (!has_ring && (!in_place || route->staged)) wire = carve(&from->device, bytes);
    } else {
        wire = carve(&from->pinned, bytes);
        route->pinned = true;
        route->staged = in_place || (users == HALO_BY_DEVICE && bytes >= STAGED_BYTES);
        if (route->staged && !in_place) home = carve(&from->device, bytes);
    }
    for (int turn = 0; turn < 2; turn++) {
        route->wire[turn] = wire ? wire : in_place && !route->staged ? NULL : route->channel->ring[turn];
        route->home[turn] = in_place ? NULL : home ? home : route->wire[turn];
    }
}

/* Every `depth`-th message of a queue, from `first`, gets the same memory. */
static void place_in_turn(halo_program *program, const halo_queue *queue, int first, carvers *from) {
    const carvers start = *from;
    for (int i = first; i < queue->count; i += queue->depth) {
        carvers own = start;
        place_message(program, queue->messages[i], &own);
        if (own.host.used > from->host.used) from->host = own.host;
        if (own.pinned.used > from->pinned.used) from->pinned = own.pinned;
        if (own.device.used > from->device.used) from->device = own.device;
    }
}

static void place_all(halo_program *program, carvers *from) {
    for (int i = 0; i < program->nmessages; i++)
        if (!program->routes[i].message->paced) place_message(program, i, from);
    for (const halo_queue *queue = program->queues; queue < program->queues + program->nqueues; queue++)
        for (int first = 0; first < queue->depth; first++) place_in_turn(program, queue, first, from);
    for (int i = 0; i < program->schedule.nscratch; i++) {
        const int users = program->users[halo_scratch_slot(&program->schedule, i)];
        carver *home = users == HALO_BY_DEVICE ? &from->device : users == HALO_BY_HOST ? &from->host : &from->pinned;
        program->buffers.scratch[i] = carve(home, program->schedule.scratch_bytes[i]);
    }
}

static halo_status device_block(halo_device *device, halo_space space, size_t bytes, char **block) {
    void *data = NULL;
    if (device && bytes != 0) HALO_TRY(device->ops->alloc(device, space, bytes, &data));
    *block = data;
    return HALO_OK;
}

/* A graph may capture a device's program that has no messages, and run it at any time. */
static bool uses_blocks_of(const halo_program *program, const halo_lane *lane) {
    return lane && (!program->device || (program->nmessages > 0 && (!lane->device || lane->device == program->device)));
}

static void place_in(halo_program *program, char *host, char *pinned, char *device) {
    place_all(program, &(carvers){{host, 0}, {pinned, 0}, {device, 0}});
}

void halo_program_follow_lane(halo_program *program, char *base[]) {
    const halo_lane *lane = program->connections->lane;
    if (!program->device && program->buffers.bytes == 0) {
        for (halo_route *route = program->routes; route < program->routes + program->nmessages; route++)
            route->home[0] = route->home[1] = route->wire[0] = route->wire[1] = route->channel->ring[0];
        return;
    }
    if (uses_blocks_of(program, lane))
        place_in(program, lane->blocks[HALO_BLOCK_HOST], lane->blocks[HALO_BLOCK_PINNED],
                 lane->blocks[HALO_BLOCK_DEVICE]);
    else
        place_in(program, program->buffers.host, program->buffers.pinned, program->buffers.device);
    for (int i = 0; i < program->schedule.nscratch; i++)
        base[halo_scratch_slot(&program->schedule, i)] = program->buffers.scratch[i];
}

halo_status halo_program_make_buffers(halo_program *program) {
    halo_buffers *buffers = &program->buffers;
    buffers->scratch = (char **)halo_pool_alloc(&program->pool, (size_t)program->schedule.nscratch, sizeof(char *));
    if (!buffers->scratch) return HALO_ERR_MEMORY;
    carvers sizes = {0};
    place_all(program, &sizes);
    buffers->bytes = sizes.host.used + sizes.pinned.used + sizes.device.used;
    halo_lane *lane = program->connections->lane;
    if (uses_blocks_of(program, lane))
        return halo_lane_reserve(lane, program->device,
                                 (size_t[]){sizes.host.used, sizes.pinned.used, sizes.device.used});
    if (sizes.host.used != 0 && !(buffers->host = halo_buffer_alloc(sizes.host.used))) return HALO_ERR_MEMORY;
    HALO_TRY(device_block(program->device, HALO_SPACE_PINNED, sizes.pinned.used, &buffers->pinned));
    HALO_TRY(device_block(program->device, HALO_SPACE_DEVICE, sizes.device.used, &buffers->device));
    place_in(program, buffers->host, buffers->pinned, buffers->device);
    return HALO_OK;
}
