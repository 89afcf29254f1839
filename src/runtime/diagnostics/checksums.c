#include "runtime/diagnostics/checksums.h"

#include "core/hash.h"
#include "transport/connect.h"

#include <stdlib.h>
#include <string.h>

/* The checksums of all messages to one peer, or from it. */
typedef struct {
    halo_channel *channel; /* NULL if there are no such messages */
    halo_messages range;
    uint64_t begun, ended; /* exchanges */
} batch;

typedef struct halo_checksums {
    int nbatches;
    batch *batches;   /* for each peer, that of the sends and then that of the receives */
    uint64_t *values; /* for each message as this end found it, then for each as the sender did */
} checksums;

halo_status halo_checksums_create(halo_exchange *exchange, halo_pool *pool) {
    const halo_connections *all = exchange->program->connections;
    checksums *sums = exchange->checksums = halo_pool_alloc(pool, 1, sizeof *sums);
    if (!sums) return HALO_ERR_MEMORY;
    sums->nbatches = 2 * all->npeers;
    sums->values = halo_calloc(2 * (size_t)all->nchannels, sizeof(uint64_t));
    sums->batches = halo_pool_alloc(pool, (size_t)sums->nbatches, sizeof(batch));
    if (!sums->values || !sums->batches) return HALO_ERR_MEMORY;
    for (int i = 0; i < sums->nbatches; i++) {
        const halo_peer *peer = &all->peers[i / 2];
        batch *each = &sums->batches[i];
        each->range = i % 2 ? peer->recvs : peer->sends;
        const size_t bytes = (size_t)(each->range.end - each->range.first) * sizeof(uint64_t);
        const halo_channel wanted = {.peer = peer->rank, .sends = i % 2 == 0, .bytes = bytes};
        if (bytes != 0 && !(each->channel = halo_connections_side_channel(all, pool, &wanted))) return HALO_ERR_MEMORY;
    }
    return HALO_OK;
}

void halo_checksums_destroy(halo_exchange *exchange) {
    free(exchange->checksums->values);
}

void halo_checksums_note(halo_exchange *exchange, int message, const char *data, size_t length) {
    exchange->checksums->values[message] = halo_hash_bytes(length, data, length);
}

/* Whether each message of a batch has its checksum, and a send has also left. */
static bool all_noted(const halo_exchange *exchange, const batch *each) {
    for (int i = each->range.first; i < each->range.end; i++) {
        const halo_message_state state = exchange->pending.messages[i].state;
        if (state != HALO_MESSAGE_DONE && (each->channel->sends || state != HALO_MESSAGE_OPEN)) return false;
    }
    return true;
}

static bool is_pending(const halo_exchange *exchange, const batch *each) {
    return each->channel && each->ended <= exchange->pending.number;
}

static halo_status move(halo_exchange *exchange, batch *each) {
    halo_channel *channel = each->channel;
    uint64_t *own = exchange->checksums->values + each->range.first, *theirs = own + exchange->program->nmessages;
    const bool noted = all_noted(exchange, each);
    if (each->begun <= exchange->pending.number) {
        if (channel->sends && !noted) return HALO_OK;
        HALO_TRY(channel->sends ? channel->ops->publish(channel, own, channel->bytes)
                                : channel->ops->post(channel, theirs));
        each->begun = exchange->pending.number + 1;
    }
    bool done = false;
    if (noted) HALO_TRY(channel->ops->poll(channel, &done));
    if (!done) return HALO_OK;
    each->ended = each->begun;
    if (channel->sends || memcmp(own, theirs, channel->bytes) == 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT,
                     "check=on: a message from rank %d fails its checksum. It was damaged on the way, "
                     "or a face that travels in place was written between start and finish",
                     channel->peer);
}

halo_status halo_checksums_advance(halo_exchange *exchange, bool *complete) {
    const checksums *sums = exchange->checksums;
    for (batch *each = sums->batches; each < sums->batches + sums->nbatches; each++) {
        if (is_pending(exchange, each)) HALO_TRY(move(exchange, each));
        if (is_pending(exchange, each)) *complete = false;
    }
    return HALO_OK;
}

bool halo_checksums_await(const halo_exchange *exchange, int peer) {
    const batch *pair = &exchange->checksums->batches[2 * (size_t)peer];
    return is_pending(exchange, &pair[0]) || is_pending(exchange, &pair[1]);
}

void halo_checksums_cancel(halo_exchange *exchange) {
    checksums *sums = exchange->checksums;
    /* Memory that MPI may still touch is never freed. */
    for (const batch *each = sums->batches; each < sums->batches + sums->nbatches; each++)
        if (each->channel && !halo_channel_cancel(each->channel)) sums->values = NULL;
}
