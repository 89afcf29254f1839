#include "transport/lane.h"

#include "transport/alarm.h"
#include "transport/connect.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LEAST_BYTES = 1024,
    END_BYTES = 32 /* has the stamp, and leaves half a cache line for a ring's signal */
};

/* Doubling keeps the number of growths small. Both ends of a channel come to the same size. */
static size_t room_for(size_t bytes) {
    size_t room = LEAST_BYTES;
    while (room < bytes) room *= 2;
    return room + END_BYTES;
}

static void free_block(const halo_lane *lane, int kind, char *block) {
    if (kind == HALO_BLOCK_HOST)
        free(block);
    else if (block)
        (void)lane->device->ops->free(lane->device, kind == HALO_BLOCK_PINNED ? HALO_SPACE_PINNED : HALO_SPACE_DEVICE,
                                      block);
}

static void free_lane(halo_retired *retired, bool peers_are_done) {
    (void)peers_are_done;
    halo_lane *lane = (halo_lane *)retired;
    for (int kind = 0; kind < HALO_BLOCKS && !lane->keep_buffers; kind++) free_block(lane, kind, lane->blocks[kind]);
    for (int i = 0; i < 2; i++)
        if (lane->copy_streams[i]) (void)lane->device->ops->stream_destroy(lane->device, lane->copy_streams[i]);
    halo_pool_clear(&lane->alarms_sent);
    free(lane->alarms_heard.items);
    free(lane);
}

halo_lane *halo_lane_create(halo_network *network, const halo_options *options) {
    halo_lane *lane = halo_calloc(1, sizeof *lane);
    /* The checksums of check=on travel with no stamp. */
    if (lane) *lane = (halo_lane){{.number = -1, .free = free_lane}, network, options, .is_fragile = options->check};
    return lane;
}

static void disconnect(const halo_lane *lane) {
    for (int i = 0; lane->ends && i < lane->connections->nchannels; i++) {
        const halo_lane_end *end = &lane->ends[i];
        if (!end->buffer) continue;
        const bool ended = end->state != HALO_END_MOVING || halo_channel_cancel(end->channel);
        if (end->channel->ops->pin) end->channel->ops->pin(end->channel, NULL);
        if (ended) free(end->buffer);
    }
    halo_connections_close(lane->connections, lane->abandoned > 0);
}

void halo_lane_close(halo_lane *lane) {
    if (!lane) return;
    disconnect(lane);
    const int number = lane->retired.number;
    halo_network *network = lane->network;
    if (number < 0) {
        free_lane(&lane->retired, true);
        return;
    }
    halo_network_retire(network, &lane->retired);
    halo_tags_drop(&network->tags, number);
}

/* The order of a list of channels: the sends, then the receives, each by peer. */
static int compare(const halo_channel *a, const halo_channel *b) {
    return a->sends != b->sends ? b->sends - a->sends : a->peer - b->peer;
}

/*
 * Lists the channels that serve both the lane's plans and one more, unless `merged` is NULL, and says whether the lane
 * has them all. Chunk number k for a peer shares a channel with the other plans' chunk number k.
 */
static bool merge(const halo_lane *lane, const halo_connections *plan, halo_channel merged[], int *count) {
    const int had = lane->connections ? lane->connections->nchannels : 0;
    bool suffices = true;
    *count = 0;
    for (int old = 0, new = 0; old < had || new < plan->nchannels; ++*count) {
        const int order = old == had               ? 1
                          : new == plan->nchannels ? -1
                                                   : compare(lane->ends[old].channel, plan->channels[new]);
        const halo_channel *like = order <= 0 ? lane->ends[old].channel : plan->channels[new];
        const size_t has = order <= 0 ? lane->ends[old++].channel->bytes : 0;
        const size_t needs = order >= 0 ? room_for(plan->channels[new ++]->bytes) : 0;
        if (needs > has) suffices = false;
        if (merged)
            merged[*count] =
                (halo_channel){.peer = like->peer, .sends = like->sends, .bytes = needs > has ? needs : has};
    }
    return suffices;
}

static halo_status request(halo_lane *grown, const halo_lane *lane, const halo_connections *plan,
                           halo_tag_census census) {
    if (grown->retired.number < 0) {
        HALO_TRY(halo_tags_take(&lane->network->tags, &census, lane->network->group, &grown->retired.number));
        census.held[grown->retired.number / 64] |= (uint64_t)1 << grown->retired.number % 64;
    }
    HALO_TRY(halo_connections_create(lane->network, lane->options, NULL, &grown->connections));
    grown->connections->is_lane = true;
    (void)halo_connections_survey(grown->connections);
    int count;
    (void)merge(lane, plan, NULL, &count);
    halo_channel *wanted = halo_calloc((size_t)count, sizeof *wanted);
    if (!wanted) return HALO_ERR_MEMORY;
    (void)merge(lane, plan, wanted, &count);
    const halo_status status = halo_connections_request(grown->connections, &census, wanted, count);
    free(wanted);
    return status;
}

static halo_status make_ends(halo_lane *lane) {
    halo_connections *all = lane->connections;
    if (!(lane->ends = halo_pool_alloc(&all->pool, (size_t)all->nchannels, sizeof *lane->ends))) return HALO_ERR_MEMORY;
    lane->bytes = all->ring_bytes;
    for (int i = 0; i < all->nchannels; i++) {
        halo_lane_end *end = &lane->ends[i];
        halo_channel *channel = end->channel = all->channels[i];
        assert(channel->ops->ring != HALO_RING_DEVICE && channel->ops->fit);
        /* On one tag, the chunks that an abandoned exchange has left would land in each other's buffers. */
        if (channel->ops->in_order && i > 0 && compare(all->channels[i - 1], channel) == 0) lane->is_fragile = true;
        /* The plans that are on the lane already were not asked. */
        if (channel->ops->calls_mpi && lane->options->progress == HALO_PROGRESS_THREAD && !halo_mpi_has_threads())
            return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                             "progress=thread needs a progress thread that calls MPI, so MPI must "
                             "be initialised with MPI_THREAD_MULTIPLE");
        if (channel->ops->ring == HALO_RING_HOST) {
            for (int slot = 0; slot < 2; slot++)
                end->stamps[slot] = channel->ring[slot] + channel->bytes - HALO_STAMP_BYTES;
            continue;
        }
        if (!(end->buffer = halo_buffer_alloc(channel->bytes))) return HALO_ERR_MEMORY;
        if (channel->ops->pin) channel->ops->pin(channel, end->buffer);
        lane->bytes += channel->bytes;
    }
    return HALO_OK;
}

static halo_status connect_anew(halo_lane *grown, const halo_connections *plan, const halo_tag_census *census,
                                uint64_t surveyed) {
    halo_group *group = grown->network->group;
    HALO_TRY(halo_group_agree(group, request(grown, plan->lane, plan, *census)));
    halo_status own = HALO_OK;
    HALO_TRY(halo_connections_open(grown->connections, surveyed, &own));
    return halo_group_agree(group, own == HALO_OK ? make_ends(grown) : own);
}

/* Collective. After a failure the lane is as it was. */
static halo_status grow(const halo_connections *plan, const halo_tag_census *census, uint64_t surveyed) {
    halo_lane *lane = plan->lane, grown = *lane;
    grown.connections = NULL;
    grown.ends = NULL;
    grown.growths++;
    halo_failure failure = {0};
    if (halo_failure_keep(&failure, connect_anew(&grown, plan, census, surveyed)) == HALO_OK) {
        disconnect(lane);
        *lane = grown;
        return HALO_OK;
    }
    disconnect(&grown);
    if (grown.retired.number != lane->retired.number) halo_tags_drop(&lane->network->tags, grown.retired.number);
    return halo_failure_raise(&failure);
}

/* The lane's peer for one of a plan's, looked for from the one before. */
static const halo_peer *find_peer(const halo_peer *from, const halo_peer *wanted) {
    while (from->rank != wanted->rank) from++;
    return from;
}

static halo_lane_end *end_for(const halo_lane *lane, const halo_peer *shared, const halo_peer *peer, int channel) {
    const bool sends = channel >= peer->sends.first && channel < peer->sends.end;
    return &lane->ends[sends ? shared->sends.first + channel - peer->sends.first
                             : shared->recvs.first + channel - peer->recvs.first];
}

static halo_status open_channels(halo_connections *all, unsigned vendors) {
    const halo_lane *lane = all->lane;
    assert(lane->connections);
    all->retired.number = lane->retired.number;
    all->ring_bytes = lane->bytes;
    all->lane_growths = lane->growths;
    const halo_peer *shared = lane->connections->peers;
    for (halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        shared = find_peer(shared, peer);
        if ((peer->mapping = shared->mapping)) halo_mapping_retain(peer->mapping);
        if (!(peer->reason = halo_pool_copy(&all->pool, shared->reason, strlen(shared->reason) + 1, 1)))
            return HALO_ERR_MEMORY;
        const bool one_way = halo_messages_are_none(peer->recvs);
        for (int i = peer->sends.first; i < peer->sends.end; i++)
            HALO_TRY(halo_lane_channel_open(all, i, end_for(lane, shared, peer, i), one_way, vendors));
        for (int i = peer->recvs.first; i < peer->recvs.end; i++)
            HALO_TRY(halo_lane_channel_open(all, i, end_for(lane, shared, peer, i), false, vendors));
    }
    return HALO_OK;
}

halo_status halo_lane_connect(halo_connections *all, const halo_tag_census *census, uint64_t surveyed,
                              halo_status *own) {
    enum { FAILED, TOO_SMALL, VENDORS, VOTES };
    halo_group *group = all->network->group;
    halo_failure failure = {0};
    int count;
    unsigned votes[VOTES] = {halo_failure_keep(&failure, *own) != HALO_OK};
    if (!votes[FAILED]) votes[TOO_SMALL] = !all->lane->connections || !merge(all->lane, all, NULL, &count);
    if (all->device) votes[VENDORS] = 1U << all->device->vendor;
    HALO_TRY(halo_group_reduce(group, votes, VOTES, MPI_UNSIGNED, MPI_BOR));
    if (votes[FAILED]) return halo_group_agree(group, halo_failure_raise(&failure));
    if (votes[TOO_SMALL]) HALO_TRY(grow(all, census, surveyed));
    *own = open_channels(all, votes[VENDORS]);
    return HALO_OK;
}

static void follow_growth(halo_connections *all) {
    const halo_lane *lane = all->lane;
    const halo_peer *shared = lane->connections->peers;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        shared = find_peer(shared, peer);
        for (int i = peer->sends.first; i < peer->sends.end; i++)
            halo_lane_channel_move(all->channels[i], end_for(lane, shared, peer, i));
        for (int i = peer->recvs.first; i < peer->recvs.end; i++)
            halo_lane_channel_move(all->channels[i], end_for(lane, shared, peer, i));
    }
    all->lane_growths = lane->growths;
}

void halo_lane_take(halo_connections *all, uint64_t number, uint32_t site) {
    if (all->lane_growths != all->lane->growths) follow_growth(all);
    all->lane->number = number;
    all->lane->stamp = (halo_stamp){(uint32_t)number, site & HALO_EVERY_SITE, false};
    all->lane->refused.rank = -1;
    for (int i = 0; i < all->nchannels; i++) halo_lane_channel_prepare(all->channels[i]);
}

void halo_lane_abandon(halo_lane *lane, halo_status status) {
    if (lane->abandoned <= lane->number) lane->abandoned = lane->number + 1;
    if (!lane->is_fragile || lane->failure.status != HALO_OK) return;
    (void)halo_failure_keep(&lane->failure, status);
    halo_alarm_raise_lane(lane, HALO_EVERY_SITE);
}

halo_status halo_lane_reserve(halo_lane *lane, halo_device *device, const size_t bytes[HALO_BLOCKS]) {
    assert(!device || !lane->device || device == lane->device);
    if (device) lane->device = device;
    for (int kind = 0; kind < HALO_BLOCKS; kind++) {
        if (bytes[kind] <= lane->block_bytes[kind]) continue;
        const size_t room = bytes[kind] + bytes[kind] / 2;
        void *block = kind == HALO_BLOCK_HOST ? halo_buffer_alloc(room) : NULL;
        if (kind != HALO_BLOCK_HOST && device)
            HALO_TRY(device->ops->alloc(device, kind == HALO_BLOCK_PINNED ? HALO_SPACE_PINNED : HALO_SPACE_DEVICE, room,
                                        &block));
        if (!block) return HALO_ERR_MEMORY;
        free_block(lane, kind, lane->blocks[kind]);
        lane->blocks[kind] = block;
        lane->block_bytes[kind] = room;
    }
    return HALO_OK;
}
