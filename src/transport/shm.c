/*
 * Each rank places the rings of its receives, and writes to every peer that it could map: whether it had room, and if
 * so where they are. A pair uses shared memory only if both have written.
 */
#include "transport/shm.h"

#include "transport/ring.h"

typedef struct {
    halo_ring_memory memory;
    halo_ring_place *places; /* for each channel */
    const char *no_room;     /* why this rank could place no rings */
} shm_state;

/* The parts of a rank's ring memory. The last is not reserved. */
enum { CONTROLS, SLOTS, LAZY_SLOTS, PARTS };

/* A ring for a whole contiguous array would double the program's memory, so it waits until it is needed. */
static bool is_lazy(const halo_channel *channel) {
    return !channel->one_slot && channel->loan.expected && channel->loan.span != HALO_NO_SPAN;
}

/* Lays the rings out from `start`, and gives the end of each part. */
static void lay_out(const halo_connections *all, size_t start, halo_ring_place places[], size_t ends[PARTS]) {
    for (int part = CONTROLS; part < PARTS; ends[part++] = start) {
        for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
            for (int i = peer->recvs.first; peer->near && i < peer->recvs.end; i++) {
                const halo_channel *channel = all->channels[i];
                if (channel->ops) continue;
                if (part == CONTROLS) {
                    places[i] =
                        (halo_ring_place){start, 0, channel->loan.narrays, is_lazy(channel), channel->one_slot != 0};
                    start += halo_ring_control_bytes(channel->loan.narrays);
                } else if (is_lazy(channel) == (part == LAZY_SLOTS)) {
                    places[i].slots = channel->reuses ? places[i - channel->reuses].slots : start;
                    start += halo_ring_own_bytes(channel);
                }
            }
        }
    }
}

/* An exchange would have to fail where arrays cannot be mapped. Now their message can still go through its ring. */
static void map_expected_arrays(const halo_connections *all, const halo_peer *peer) {
    for (int i = peer->recvs.first; i < peer->recvs.end; i++) {
        halo_loan *loan = &all->channels[i]->loan;
        char *array;
        for (int k = 0; loan->expected && k < loan->narrays; k++)
            if (halo_mapping_resolve(peer->mapping, loan->expected[k], &array) != HALO_OK) *loan = (halo_loan){0};
    }
}

static halo_status place_rings(halo_connections *all, shm_state *shm) {
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++)
        if (peer->near) map_expected_arrays(all, peer);
    size_t ends[PARTS];
    lay_out(all, 0, shm->places, ends);
    if (ends[CONTROLS] == 0) return HALO_OK;
    HALO_TRY(halo_ring_memory_take(&all->network->rings, ends[LAZY_SLOTS], ends[SLOTS], &shm->memory));
    all->ring_bytes += ends[SLOTS];
    lay_out(all, shm->memory.lease.offset, shm->places, ends);
    return HALO_OK;
}

static size_t place_bytes(halo_messages range) {
    return (size_t)(range.end - range.first) * sizeof(halo_ring_place);
}

static halo_status offer(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox;
    shm_state *shm = state;
    const bool named = all->options->transport == HALO_TRANSPORT_SHM;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++)
        if (named && peer->unreachable)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=shm cannot reach rank %d: %s", peer->rank,
                             peer->unreachable);
    shm->places = halo_pool_alloc(&all->pool, (size_t)all->nchannels, sizeof(halo_ring_place));
    if (!shm->places) return HALO_ERR_MEMORY;
    const halo_status placed = place_rings(all, shm);
    if (placed != HALO_OK && named)
        return HALO_FAIL(placed, "transport=shm has no room for its rings: %s", halo_last_error());
    if (placed != HALO_OK) shm->no_room = halo_connections_keep_reason(all);
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++)
        if (peer->near)
            HALO_TRY(halo_mail_write(outbox, peer->rank, &shm->places[peer->recvs.first],
                                     shm->no_room ? 0 : place_bytes(peer->recvs)));
    return HALO_OK;
}

static halo_status open_rings(halo_connections *all, const shm_state *shm, const halo_peer *peer, halo_messages range) {
    for (int i = range.first; i < range.end; i++) {
        if (all->channels[i]->ops) continue;
        HALO_TRY(halo_ring_open(&all->pool, &all->network->node->arena.mapping, peer->mapping, shm->places[i], NULL,
                                &all->channels[i]));
    }
    return HALO_OK;
}

/* This rank's first send is the peer's first receive, and so on, so both ends make the same pairs. */
static void pair_rings(const halo_connections *all, const halo_peer *peer) {
    for (int s = peer->sends.first, r = peer->recvs.first; s < peer->sends.end && r < peer->recvs.end; s++, r++) {
        halo_channel *send = all->channels[s], *recv = all->channels[r];
        if (send->ops && recv->ops && send->ops->ring == HALO_RING_HOST && recv->ops->ring == HALO_RING_HOST)
            halo_ring_pair(send, recv);
    }
}

static halo_status connect(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)outbox;
    const shm_state *shm = state;
    for (halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        const halo_letter *letter = halo_mail_find(inbox, peer->rank);
        if (peer->near && !letter) peer->reason = "the peer could not set up shared memory";
        if (!peer->near || !letter) continue;
        if (!shm->no_room)
            HALO_TRY(open_rings(all, shm, peer, peer->recvs));
        else if (!halo_messages_are_none(peer->recvs))
            peer->reason = shm->no_room;
        halo_reader reader = halo_letter_open(letter);
        if (halo_letter_read(&reader, &shm->places[peer->sends.first], place_bytes(peer->sends)))
            HALO_TRY(open_rings(all, shm, peer, peer->sends));
        else
            peer->reason = "the peer's shared memory ran out";
        pair_rings(all, peer);
    }
    return HALO_OK;
}

static bool applies(const halo_connections *all, void *state, unsigned surveyed) {
    (void)state, (void)surveyed;
    return halo_options_may_share(all->options);
}

static void free_rings(halo_connections *all, void *state, bool peers_are_done) {
    if (peers_are_done) halo_ring_memory_give(&all->network->rings, ((shm_state *)state)->memory);
}

const halo_transport halo_shm_transport = {
    .state_bytes = sizeof(shm_state), .applies = applies, .setup = {offer, connect}, .free = free_rings};
