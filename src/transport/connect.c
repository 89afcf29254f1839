#include "transport/connect.h"

#include "comm/delivery.h"
#include "comm/reach.h"
#include "transport/ipc.h"
#include "transport/mpi.h"
#include "transport/shm.h"
#include "transport/ucx.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

/* The best first. The last one takes whatever is left. */
static const halo_transport *const transports[] = {&halo_ipc_transport, &halo_shm_transport, &halo_ucx_transport,
                                                   &halo_mpi_transport};
enum { TRANSPORTS = sizeof transports / sizeof transports[0] };
static_assert(TRANSPORTS * HALO_SURVEY_BITS <= 64, "the survey is one word");

halo_status halo_transports_open(halo_network *network, const halo_options *options) {
    for (int i = 0; i < TRANSPORTS; i++)
        if (transports[i]->open) HALO_TRY(transports[i]->open(network, options));
    return HALO_OK;
}

static void collect(halo_network *network, const halo_tag_census *census) {
    halo_network_free_retired(network, census);
    for (int i = 0; i < TRANSPORTS; i++)
        if (transports[i]->collect) transports[i]->collect();
}

void halo_transports_shut(halo_network *network) {
    collect(network, NULL);
    for (int i = 0; i < TRANSPORTS; i++)
        if (transports[i]->shut) transports[i]->shut(network);
}

halo_status halo_transports_collect(halo_network *network, const halo_tag_sample *all, halo_tag_census *census) {
    HALO_TRY(halo_tags_count(&network->tags, network->group, all, census));
    collect(network, census);
    return HALO_OK;
}

bool halo_transports_may_lend(const halo_options *options) {
    return halo_options_may_share(options);
}

bool halo_transports_are_near(const halo_network *network, const halo_options *options, int peer) {
    return halo_options_may_share(options) && halo_node_find(network->node, peer) >= 0;
}

int halo_transports_alternatives(const halo_network *network, const halo_options *given,
                                 halo_options alternatives[HALO_MOST_ALTERNATIVES]) {
    int count = 0;
    for (int i = 0; i < HALO_MOST_ALTERNATIVES; i++) alternatives[i] = *given;
    if (given->transport == HALO_TRANSPORT_AUTO) {
        alternatives[count++].transport = HALO_TRANSPORT_MPI;
        alternatives[count++].transport = HALO_TRANSPORT_UCX;
    }
    if (network->node->count < network->group->size && halo_options_may_share(given) && !halo_options_want_ucx(given))
        alternatives[count++].network = HALO_NETWORK_UCX;
    return count;
}

static void let_go(halo_retired *retired) {
    halo_connections *all = (halo_connections *)retired;
    retired->let_go = NULL;
    for (int i = 0; i < TRANSPORTS; i++)
        if (transports[i]->let_go) transports[i]->let_go(all, all->states[i]);
    halo_tags_drop(&all->network->tags, retired->number);
}

static void free_connections(halo_retired *retired, bool peers_are_done) {
    halo_connections *all = (halo_connections *)retired;
    if (retired->let_go) let_go(retired);
    for (int i = 0; all->states && i < TRANSPORTS; i++)
        if (transports[i]->free) transports[i]->free(all, all->states[i], peers_are_done);
    halo_pool_clear(&all->pool);
    free(all);
}

halo_status halo_connections_create(halo_network *network, const halo_options *options, halo_device *device,
                                    halo_connections **made) {
    halo_connections *all = *made = halo_calloc(1, sizeof *all);
    if (!all) return HALO_ERR_MEMORY;
    *all = (halo_connections){{.number = -1, .free = free_connections}, network, options, .device = device};
    void *states[TRANSPORTS];
    for (int i = 0; i < TRANSPORTS; i++)
        if (!(states[i] = halo_pool_alloc(&all->pool, 1, transports[i]->state_bytes))) return HALO_ERR_MEMORY;
    all->states = (void **)halo_pool_copy(&all->pool, (const void *)states, TRANSPORTS, sizeof states[0]);
    return all->states ? HALO_OK : HALO_ERR_MEMORY;
}

uint64_t halo_connections_survey(const halo_connections *all) {
    uint64_t bits = 0;
    for (int i = 0; i < TRANSPORTS; i++)
        if (transports[i]->survey) bits |= (uint64_t)transports[i]->survey(all, all->states[i]) << i * HALO_SURVEY_BITS;
    return bits;
}

static halo_messages messages_of(const halo_channel wanted[], int first, int limit, int rank) {
    int end = first;
    while (end < limit && wanted[end].peer == rank) end++;
    return (halo_messages){first, end};
}

/* Maps its arena whatever the transport, because that is also how its death is noticed. */
static void locate(halo_connections *all, halo_peer *peer) {
    halo_node *node = all->network->node;
    const int member = halo_node_find(node, peer->rank);
    if (member >= 0 &&
        (halo_node_attach(node, member, &peer->mapping) != HALO_OK || halo_failure_raise(&node->no_arena) != HALO_OK)) {
        peer->unreachable = halo_connections_keep_reason(all);
        halo_node_note_loss(node, peer->rank, halo_options_loss_log(all->options));
    }
    if (peer->mapping) halo_mapping_retain(peer->mapping);
    peer->near = member >= 0 && !peer->unreachable && halo_options_may_share(all->options);
    peer->reason = !halo_options_may_share(all->options) ? "the option transport names it"
                   : member < 0                          ? "the peer is on another node"
                   : peer->near                          ? "the peer is on this node"
                                                         : peer->unreachable;
}

halo_status halo_connections_request(halo_connections *all, const halo_tag_census *census, const halo_channel wanted[],
                                     int count) {
    if (!all->lane) HALO_TRY(halo_tags_take(&all->network->tags, census, all->network->group, &all->retired.number));
    halo_channel *heads = halo_pool_copy(&all->pool, wanted, (size_t)count, sizeof wanted[0]);
    all->channels = (halo_channel **)halo_pool_alloc(&all->pool, (size_t)count, sizeof(halo_channel *));
    all->peers = halo_pool_alloc(&all->pool, (size_t)count, sizeof(halo_peer));
    if (!heads || !all->channels || !all->peers) return HALO_ERR_MEMORY;
    int nsends = 0;
    for (; all->nchannels < count; all->nchannels++) {
        all->channels[all->nchannels] = &heads[all->nchannels];
        nsends += heads[all->nchannels].sends;
    }
    for (int send = 0, recv = nsends; send < nsends || recv < count;) {
        const int to = send < nsends ? wanted[send].peer : INT_MAX, from = recv < count ? wanted[recv].peer : INT_MAX;
        halo_peer *peer = &all->peers[all->npeers++];
        peer->rank = to < from ? to : from;
        assert(all->npeers == 1 || peer[-1].rank < peer->rank);
        peer->sends = messages_of(wanted, send, nsends, peer->rank);
        peer->recvs = messages_of(wanted, recv, count, peer->rank);
        send = peer->sends.end;
        recv = peer->recvs.end;
    }
    return HALO_OK;
}

typedef struct {
    halo_connections *all;
    int transport;
} setup;

static halo_status take_step(void *user, int step, const halo_mail *inbox, halo_mail *outbox) {
    const setup *of = user;
    return transports[of->transport]->setup[step](of->all, of->all->states[of->transport], inbox, outbox);
}

static halo_status hand_over_arenas(halo_connections *all, halo_status *own) {
    int *ranks = *own == HALO_OK ? halo_pool_alloc(&all->pool, (size_t)all->npeers, sizeof(int)) : NULL;
    if (!ranks && *own == HALO_OK) *own = HALO_ERR_MEMORY;
    for (int p = 0; ranks && p < all->npeers; p++) ranks[p] = all->peers[p].rank;
    return halo_node_hand_over(all->network->node, all->network->group, own, ranks, all->npeers);
}

halo_status halo_connections_open(halo_connections *all, uint64_t surveyed, halo_status *own) {
    if (all->network->node->needs_sockets) HALO_TRY(hand_over_arenas(all, own));
    for (int p = 0; *own == HALO_OK && p < all->npeers; p++) locate(all, &all->peers[p]);
    for (int i = 0; i < TRANSPORTS; i++, surveyed >>= HALO_SURVEY_BITS) {
        if (!transports[i]->applies(all, all->states[i], (unsigned)(surveyed % (1U << HALO_SURVEY_BITS)))) continue;
        int nsteps = 0;
        while (nsteps < HALO_MOST_SETUP_STEPS && transports[i]->setup[nsteps]) nsteps++;
        HALO_TRY(halo_group_correspond(all->network->group, own, nsteps, take_step, &(setup){all, i}));
    }
    for (int i = 0; *own == HALO_OK && i < all->nchannels; i++) {
        assert(all->channels[i]->ops);
        if (!all->channels[i]->ops->lend) all->channels[i]->loan = (halo_loan){0};
    }
    return HALO_OK;
}

halo_channel *halo_connections_side_channel(const halo_connections *all, halo_pool *pool, const halo_channel *wanted) {
    return halo_mpi_channel(pool, wanted, all->network->group->comm, halo_connections_tag(all, HALO_TAG_CHECKSUM));
}

void halo_connections_describe(const halo_connections *all, int peer, halo_text *text) {
    for (int i = 0; i < TRANSPORTS && !all->lane; i++)
        if (transports[i]->describe) transports[i]->describe(all, all->states[i], peer, text);
}

void halo_connections_close(halo_connections *all, bool failed) {
    if (!all) return;
    for (int i = 0; all->states && i < TRANSPORTS; i++)
        if (transports[i]->close) transports[i]->close(all, all->states[i]);
    for (int p = 0; p < all->npeers; p++)
        if (all->peers[p].mapping) halo_mapping_release(all->peers[p].mapping);
    halo_network *network = all->network;
    const int number = all->retired.number;
    if (number < 0 || all->lane) {
        free_connections(&all->retired, true);
        return;
    }
    const bool lingers = all->device != NULL;
    if (lingers) all->retired.let_go = let_go;
    if (failed) halo_tags_burn(&network->tags, number);
    halo_network_retire(network, &all->retired);
    if (!lingers) halo_tags_drop(&network->tags, number);
}
