/*
 * The two ranks of a pair say which messages they would take this way. Each then exports device memory for the rings of
 * its receives, and opens the other's. If either step fails at either end, the pair falls back in both directions. A
 * failure of the driver is thus a reason and no error: an empty letter tells the peer.
 *
 * If both are in host-free mode, a pair gets a link instead of rings (link.h). Both ends then export, since each has a
 * counter, and each pins the other's page of states.
 */
#include "transport/ipc.h"

#include "transport/exports.h"
#include "transport/link.h"
#include "transport/ring.h"

#include <assert.h>
#include <unistd.h>

typedef struct {
    void *exported, *imported; /* the slots of the rings from the peer, and to it */
    uint64_t controls[2];      /* where the control blocks of each start, in the receiver's arena */
    const char *refused;       /* why the pair falls back */
    bool linked;
    halo_link link;
    char *pinned; /* the peer's page that holds its state of the link */
} ipc_peer;

enum { FROM_PEER, TO_PEER };

typedef struct {
    ipc_peer *peers;
    bool *agreed;              /* for each channel */
    halo_ring_memory controls; /* of the rings, or the states of the links */
    char *states, *states_on_device;
    bool any_host_free, any_linked;
    bool shares_turns; /* with another rank, on its GPU */
} ipc_state;

typedef struct {
    halo_ipc_handle handle;
    uint64_t controls;
    uint64_t shares_turns;
} exported_rings;

/* What each rank tells those of its node first. Ranks may differ in their mode. */
typedef struct {
    char gpu[sizeof((halo_device *)NULL)->pci_id];
    bool host_free;
} greeting;

static bool is_host_free(const halo_connections *all) {
    return all->device && all->options->host_free;
}

static halo_status greet(const halo_connections *all, int rank, halo_mail *outbox) {
    greeting own = {.host_free = is_host_free(all)};
    if (all->device) memcpy(own.gpu, all->device->pci_id, sizeof own.gpu);
    return halo_mail_find(outbox, rank) ? HALO_OK : halo_mail_write(outbox, rank, &own, sizeof own);
}

/* Every rank of the node counts, since one that is no peer may be what a peer waits for. */
static halo_status greet_node(const halo_connections *all, halo_mail *outbox) {
    const halo_node *node = all->network->node;
    for (int i = 0; i < node->count; i++)
        if (i != node->self) HALO_TRY(greet(all, node->members[i].rank, outbox));
    return HALO_OK;
}

static bool shares_turns(const halo_connections *all, const halo_mail *inbox) {
    for (size_t i = 0; i < inbox->count && all->device->takes_turns; i++)
        if (memcmp(inbox->items[i].bytes.items, all->device->pci_id, sizeof all->device->pci_id) == 0) return true;
    return false;
}

/* What one end says of a message. The slots are the receiver's choice. */
typedef struct {
    uint64_t one_slot;
    int32_t reuses, vendor;
} wish;

static bool wants(const halo_connections *all, int channel) {
    return all->options->gpu_ipc && all->channels[channel]->device_only;
}

static halo_status write_wishes(const halo_connections *all, int rank, halo_messages range, halo_mail *outbox) {
    for (int i = range.first; i < range.end; i++) {
        const wish own = {all->channels[i]->one_slot, all->channels[i]->reuses,
                          wants(all, i) ? (int32_t)all->device->vendor : 0};
        HALO_TRY(halo_mail_write(outbox, rank, &own, sizeof own));
    }
    return HALO_OK;
}

static halo_status offer(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox;
    ipc_state *ipc = state;
    ipc->agreed = halo_pool_alloc(&all->pool, (size_t)all->nchannels, sizeof(bool));
    ipc->peers = halo_pool_alloc(&all->pool, (size_t)all->npeers, sizeof(ipc_peer));
    if (!ipc->agreed || !ipc->peers) return HALO_ERR_MEMORY;
    if (ipc->any_host_free) HALO_TRY(greet_node(all, outbox));
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        if (!peer->near) continue;
        HALO_TRY(greet(all, peer->rank, outbox));
        HALO_TRY(write_wishes(all, peer->rank, peer->sends, outbox));
        HALO_TRY(write_wishes(all, peer->rank, peer->recvs, outbox));
    }
    return HALO_OK;
}

/* Returns how many of the messages both ends want. */
static size_t read_wishes(const halo_connections *all, const ipc_state *ipc, halo_messages range, halo_reader *letter) {
    size_t count = 0;
    for (int i = range.first; i < range.end; i++) {
        wish theirs = {0};
        (void)halo_letter_read(letter, &theirs, sizeof theirs);
        count += ipc->agreed[i] = wants(all, i) && theirs.vendor == (int32_t)all->device->vendor;
        halo_channel *channel = all->channels[i];
        if (ipc->agreed[i] && channel->sends) channel->one_slot = theirs.one_slot, channel->reuses = theirs.reuses;
    }
    return count;
}

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Returns the bytes of shared memory that the pairs need. */
static size_t read_all_wishes(const halo_connections *all, ipc_state *ipc, const halo_mail *inbox) {
    size_t bytes = 0;
    for (int p = 0; p < all->npeers; p++) {
        const halo_peer *peer = &all->peers[p];
        if (!peer->near) continue;
        halo_reader letter = halo_letter_open(halo_mail_find(inbox, peer->rank));
        greeting theirs = {0};
        (void)halo_letter_read(&letter, &theirs, sizeof theirs);
        const size_t recvs = read_wishes(all, ipc, peer->recvs, &letter);
        const size_t sends = read_wishes(all, ipc, peer->sends, &letter);
        ipc->any_linked |= ipc->peers[p].linked = sends + recvs > 0 && is_host_free(all) && theirs.host_free;
        ipc->peers[p].controls[FROM_PEER] = bytes;
        bytes += ipc->peers[p].linked ? HALO_LINK_STATE_BYTES : recvs * halo_ring_control_bytes(0);
    }
    return ipc->any_linked ? halo_round_up(bytes, page_bytes()) : bytes;
}

static halo_status take_controls(halo_connections *all, ipc_state *ipc, size_t bytes) {
    HALO_TRY(halo_ring_memory_take(&all->network->rings, bytes, bytes, &ipc->controls));
    all->ring_bytes += bytes;
    if (!ipc->any_linked) return HALO_OK;
    char *states = memset(halo_arena_at(&all->network->node->arena, ipc->controls.lease.offset), 0, bytes);
    HALO_TRY(all->device->ops->pin(all->device, states, bytes, (void **)&ipc->states_on_device));
    ipc->states = states;
    return HALO_OK;
}

static size_t export_bytes(const halo_connections *all, const ipc_state *ipc, int p) {
    size_t bytes = ipc->peers[p].linked ? HALO_LINK_COUNTER_BYTES : 0;
    for (int i = all->peers[p].recvs.first; i < all->peers[p].recvs.end; i++)
        if (ipc->agreed[i]) bytes += halo_ring_own_bytes(all->channels[i]);
    return halo_round_up(bytes, HALO_IPC_GRANULE);
}

static halo_status export_rings(halo_connections *all, size_t bytes, ipc_peer *pair, halo_ipc_handle *handle) {
    const halo_space space = pair->linked ? HALO_SPACE_POLLED : HALO_SPACE_DEVICE;
    HALO_TRY(all->device->ops->alloc(all->device, space, bytes, &pair->exported));
    all->ring_bytes += bytes;
    return all->device->ops->ipc_export(all->device, pair->exported, handle);
}

static halo_status export_all(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    ipc_state *ipc = state;
    const size_t control_bytes = read_all_wishes(all, ipc, inbox);
    if (control_bytes == 0) return HALO_OK;
    ipc->shares_turns = ipc->any_linked && shares_turns(all, inbox);
    const bool placed = take_controls(all, ipc, control_bytes) == HALO_OK;
    for (int p = 0; p < all->npeers; p++) {
        ipc_peer *pair = &ipc->peers[p];
        const size_t bytes = export_bytes(all, ipc, p);
        if (bytes == 0) continue;
        exported_rings rings = {.controls = pair->controls[FROM_PEER] + ipc->controls.lease.offset,
                                .shares_turns = ipc->shares_turns};
        if (!placed || export_rings(all, bytes, pair, &rings.handle) != HALO_OK)
            pair->refused = halo_connections_keep_reason(all);
        HALO_TRY(halo_mail_write(outbox, all->peers[p].rank, &rings, pair->refused ? 0 : sizeof rings));
    }
    return HALO_OK;
}

static halo_status make_link(const halo_connections *all, const ipc_state *ipc, int p, const exported_rings *theirs) {
    ipc_peer *pair = &ipc->peers[p];
    const size_t own = pair->controls[FROM_PEER], within = theirs->controls % page_bytes();
    char *page, *on_device;
    HALO_TRY(halo_mapping_resolve(all->peers[p].mapping, theirs->controls - within, &page));
    HALO_TRY(all->device->ops->pin(all->device, page, page_bytes(), (void **)&on_device));
    halo_mapping_retain(all->peers[p].mapping);
    pair->pinned = page;
    pair->link = (halo_link){p,
                             {pair->exported, ipc->states + own, ipc->states_on_device + own, ipc->shares_turns},
                             {pair->imported, page + within, on_device + within, theirs->shares_turns != 0}};
    return HALO_OK;
}

static halo_status import_rings(const halo_connections *all, const ipc_state *ipc, int p, const exported_rings *rings) {
    HALO_TRY(all->device->ops->ipc_open(all->device, &rings->handle, &ipc->peers[p].imported));
    ipc->peers[p].controls[TO_PEER] = rings->controls;
    return ipc->peers[p].linked ? make_link(all, ipc, p, rings) : HALO_OK;
}

static halo_status import_all(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    for (int p = 0; p < all->npeers; p++) {
        ipc_peer *pair = &((ipc_state *)state)->peers[p];
        const halo_letter *letter = halo_mail_find(inbox, all->peers[p].rank);
        if (!letter || pair->refused) continue;
        halo_reader reader = halo_letter_open(letter);
        exported_rings rings;
        if (!halo_letter_read(&reader, &rings, sizeof rings)) {
            pair->refused = "the peer could not export its buffer";
        } else if (import_rings(all, state, p, &rings) != HALO_OK) {
            pair->refused = halo_connections_keep_reason(all);
            HALO_TRY(halo_mail_write(outbox, all->peers[p].rank, NULL, 0));
        }
    }
    return HALO_OK;
}

static halo_status open_channels(halo_connections *all, const ipc_state *ipc, int p, halo_messages range,
                                 uint64_t control, char *memory) {
    size_t at = ipc->peers[p].linked ? HALO_LINK_COUNTER_BYTES : 0;
    for (int i = range.first; i < range.end; i++) {
        if (!ipc->agreed[i]) continue;
        assert(memory);
        const halo_channel *wanted = all->channels[i];
        const size_t bytes = halo_ring_own_bytes(wanted);
        char *slots = wanted->reuses ? all->channels[i - wanted->reuses]->ring[0] : memory + at;
        if (ipc->peers[p].linked)
            HALO_TRY(halo_link_open(&all->pool, &ipc->peers[p].link, memory + at, bytes, &all->channels[i]));
        else
            HALO_TRY(halo_ring_open(&all->pool, &all->network->node->arena.mapping, all->peers[p].mapping,
                                    (halo_ring_place){.control = control, .shared = wanted->one_slot != 0}, slots,
                                    &all->channels[i]));
        control += halo_ring_control_bytes(0);
        at += bytes;
    }
    return HALO_OK;
}

static halo_status connect(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)outbox;
    const ipc_state *ipc = state;
    for (int p = 0; p < all->npeers; p++) {
        const halo_peer *peer = &all->peers[p];
        ipc_peer *pair = &ipc->peers[p];
        if (halo_mail_find(inbox, peer->rank)) pair->refused = "the peer could not open this rank's IPC handle";
        if (pair->refused) continue;
        const uint64_t controls = ipc->controls.lease.offset + pair->controls[FROM_PEER];
        HALO_TRY(open_channels(all, ipc, p, peer->recvs, controls, pair->exported));
        HALO_TRY(open_channels(all, ipc, p, peer->sends, pair->controls[TO_PEER], pair->imported));
    }
    return HALO_OK;
}

enum { ANY_DEVICE = 1, ANY_HOST_FREE = 2 };

static unsigned survey(const halo_connections *all, void *state) {
    (void)state;
    return (all->device ? ANY_DEVICE : 0) | (is_host_free(all) ? ANY_HOST_FREE : 0);
}

static bool applies(const halo_connections *all, void *state, unsigned surveyed) {
    ((ipc_state *)state)->any_host_free = surveyed & ANY_HOST_FREE;
    return surveyed & ANY_DEVICE && halo_options_may_share(all->options);
}

static void describe(const halo_connections *all, const void *state, int peer, halo_text *text) {
    if (!all->device) return;
    const ipc_peer *pair = all->peers[peer].near ? &((const ipc_state *)state)->peers[peer] : NULL;
    const char *reason = !pair                              ? "it needs the shm transport"
                         : pair->refused                    ? pair->refused
                         : pair->exported || pair->imported ? NULL
                                                            : "it needs gpu_ipc=on and only device memory at both ends";
    if (reason) halo_text_add(text, "    no IPC: %s\n", reason);
}

static void close_imports(halo_connections *all, void *state) {
    const ipc_state *ipc = state;
    halo_device *device = all->device;
    /* The program may have launched a graph that uses the links. */
    if (ipc->states) (void)device->ops->synchronize(device);
    for (int p = 0; ipc->peers && p < all->npeers; p++) {
        const ipc_peer *pair = &ipc->peers[p];
        if (pair->imported) (void)device->ops->ipc_close(device, pair->imported);
        if (pair->pinned) (void)device->ops->unpin(device, pair->pinned);
        if (pair->pinned) halo_mapping_release(all->peers[p].mapping);
    }
    if (ipc->states) (void)device->ops->unpin(device, ipc->states);
}

static void free_exports(halo_connections *all, void *state, bool peers_are_done) {
    const ipc_state *ipc = state;
    for (int p = 0; ipc->peers && p < all->npeers; p++) {
        void *exported = ipc->peers[p].exported;
        if (exported && peers_are_done) (void)all->device->ops->free(all->device, HALO_SPACE_DEVICE, exported);
        if (exported && !peers_are_done) halo_exports_defer(all->device, exported, all->peers[p].mapping);
    }
    if (peers_are_done) halo_ring_memory_give(&all->network->rings, ipc->controls);
}

const halo_transport halo_ipc_transport = {.state_bytes = sizeof(ipc_state),
                                           .collect = halo_exports_collect,
                                           .survey = survey,
                                           .applies = applies,
                                           .setup = {offer, export_all, import_all, connect},
                                           .describe = describe,
                                           .let_go = close_imports,
                                           .free = free_exports};
