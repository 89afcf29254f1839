#include "runtime/check.h"
#include "transport/mpi.h"

#include <string.h>

/* The checksums of all messages to one peer, or from it. */
typedef struct halo_sums {
    halo_channel *channel; /* NULL if there are no such messages */
    halo_routes routes;
    uint64_t begun, ended; /* exchanges */
} parcel;

static int parcel_count(const halo_engine *engine) {
    return 2 * engine->wiring->npeers;
}

halo_status halo_sums_create(halo_engine *engine) {
    const halo_wiring *wiring = engine->wiring;
    engine->checksums = halo_calloc(2 * (size_t)engine->nlinks, sizeof(uint64_t));
    engine->sums = halo_pool_alloc(&engine->pool, (size_t)parcel_count(engine), sizeof(parcel));
    if (!engine->checksums || !engine->sums) return HALO_ERR_MEMORY;
    for (int i = 0; i < parcel_count(engine); i++) {
        const halo_peer *peer = &wiring->peers[i / 2];
        parcel *sums = &engine->sums[i];
        sums->routes = i % 2 ? peer->recvs : peer->sends;
        const size_t bytes = (size_t)(sums->routes.end - sums->routes.first) * sizeof(uint64_t);
        if (bytes == 0) continue;
        sums->channel =
            halo_mpi_channel(&engine->pool, (halo_channel){.peer = peer->rank, .sends = i % 2 == 0, .bytes = bytes},
                             wiring->ctx->group.comm, halo_tag_of(wiring->remnant.number, HALO_TAG_CHECKSUM), false);
        if (!sums->channel) return HALO_ERR_MEMORY;
        engine->calls_mpi = true;
    }
    return HALO_OK;
}

void halo_sums_note(halo_engine *engine, const halo_link *link, const char *data, size_t length) {
    /* Each step is a bijection of the sum, so a change within one word always shows. */
    uint64_t sum = length;
    for (size_t done = 0; done < length; done += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, data + done, length - done < sizeof word ? length - done : sizeof word);
        sum = (sum ^ word) * 0x9e3779b97f4a7c15U;
        sum ^= sum >> 29;
    }
    engine->checksums[link - engine->links] = sum;
}

static bool all_done(const halo_engine *engine, halo_routes routes) {
    for (int i = routes.first; i < routes.end; i++)
        if (engine->links[i].state != HALO_LINK_DONE) return false;
    return true;
}

static bool all_arrived(const halo_engine *engine, halo_routes routes) {
    for (int i = routes.first; i < routes.end; i++)
        if (engine->links[i].state != HALO_LINK_OPEN && engine->links[i].state != HALO_LINK_DONE) return false;
    return true;
}

static halo_status move(halo_engine *engine, parcel *sums) {
    halo_channel *channel = sums->channel;
    uint64_t *own = engine->checksums + sums->routes.first, *theirs = own + engine->nlinks;
    if (sums->begun < engine->exchanges) {
        if (channel->sends && !all_done(engine, sums->routes)) return HALO_OK;
        HALO_TRY(channel->sends ? channel->transport->publish(channel, own, channel->bytes)
                                : channel->transport->post(channel, theirs));
        sums->begun = engine->exchanges;
    }
    bool done = channel->sends || all_arrived(engine, sums->routes);
    if (done) HALO_TRY(channel->transport->poll(channel, &done));
    if (!done) return HALO_OK;
    sums->ended = engine->exchanges;
    if (channel->sends || memcmp(own, theirs, channel->bytes) == 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_TRANSPORT,
                     "check=on: a message from rank %d fails its checksum. It was damaged on the way, "
                     "or a face that travels in place was written between start and finish",
                     channel->peer);
}

halo_status halo_sums_advance(halo_engine *engine, bool *complete) {
    for (parcel *sums = engine->sums; sums < engine->sums + parcel_count(engine); sums++) {
        if (sums->channel && sums->ended < engine->exchanges) HALO_TRY(move(engine, sums));
        if (sums->channel && sums->ended < engine->exchanges) *complete = false;
    }
    return HALO_OK;
}

bool halo_sums_await(const halo_engine *engine, int peer) {
    for (int i = 2 * peer; i < 2 * peer + 2; i++)
        if (engine->sums[i].channel && engine->sums[i].ended < engine->exchanges) return true;
    return false;
}

bool halo_sums_cancel(halo_engine *engine) {
    bool quiet = true;
    for (const parcel *sums = engine->sums; sums < engine->sums + parcel_count(engine); sums++)
        if (sums->channel && !halo_channel_cancel(sums->channel)) quiet = false;
    return quiet;
}
