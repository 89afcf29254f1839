/* Peers swap their workers' addresses, and connect to one another only. */
#include "transport/ucx.h"

#include "transport/ucx_worker.h"

enum { RANK_BITS = 26, MESSAGE_BITS = 24 }; /* of a tag; the plan's number has the rest */

typedef struct {
    bool in_use; /* the plan counts as a user of the worker */
} ucx_state;

static bool any_left(const halo_connections *all, halo_messages range) {
    for (int i = range.first; i < range.end; i++)
        if (!all->channels[i]->ops) return true;
    return false;
}

static halo_status start(halo_network *network, const halo_options *options) {
    return network->ucx || !halo_options_want_ucx(options) ? HALO_OK : halo_ucx_open(&network->ucx);
}

static halo_status offer(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox;
    ucx_state *own = state;
    HALO_TRY(start(all->network, all->options));
    size_t bytes;
    const void *address = halo_ucx_address(all->network->ucx, &bytes);
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        if (!any_left(all, peer->sends) && !any_left(all, peer->recvs)) continue;
        if (!own->in_use) halo_ucx_use(all->network->ucx, true);
        own->in_use = true;
        HALO_TRY(halo_mail_write(outbox, peer->rank, address, bytes));
    }
    return HALO_OK;
}

static halo_status open_channels(halo_connections *all, const halo_peer *peer, bool sends) {
    const halo_messages range = sends ? peer->sends : peer->recvs;
    const int sender = sends ? all->network->group->rank : peer->rank;
    const uint64_t tag = ((uint64_t)all->retired.number << RANK_BITS | (uint64_t)sender) << MESSAGE_BITS;
    if (sender >> RANK_BITS || (range.end - range.first) >> MESSAGE_BITS)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=ucx serves 2^26 ranks, and 2^24 messages to one peer");
    for (int i = range.first; i < range.end; i++) {
        if (all->channels[i]->ops) continue;
        halo_channel *made =
            halo_ucx_channel(&all->pool, all->channels[i], all->network->ucx, tag | (uint64_t)(i - range.first),
                             halo_messages_are_none(peer->recvs), all->options->gpu_aware != HALO_SWITCH_OFF);
        if (!made) return HALO_ERR_MEMORY;
        all->channels[i] = made;
    }
    return HALO_OK;
}

static halo_status connect(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)state, (void)outbox;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        const halo_letter *address = halo_mail_find(inbox, peer->rank);
        if (!address) continue;
        const bool remote = halo_node_find(all->network->node, peer->rank) < 0;
        HALO_TRY(halo_ucx_connect(all->network->ucx, peer->rank, halo_letter_open(address).at, remote));
        HALO_TRY(open_channels(all, peer, true));
        HALO_TRY(open_channels(all, peer, false));
    }
    return HALO_OK;
}

/* A step of its own, because it would wait for ever for a peer that had failed to connect. */
static halo_status flush(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox, (void)outbox;
    return ((ucx_state *)state)->in_use ? halo_ucx_flush(all->network->ucx, all->network->group->alarm) : HALO_OK;
}

static bool applies(const halo_connections *all, void *state, unsigned surveyed) {
    (void)state, (void)surveyed;
    return halo_options_want_ucx(all->options);
}

static void stop_using(halo_connections *all, void *state) {
    if (((ucx_state *)state)->in_use) halo_ucx_use(all->network->ucx, false);
}

static void shut(halo_network *network) {
    halo_ucx_close(network->ucx);
}

const halo_transport halo_ucx_transport = {.state_bytes = sizeof(ucx_state),
                                           .open = start,
                                           .shut = shut,
                                           .applies = applies,
                                           .setup = {offer, connect, flush},
                                           .close = stop_using};
