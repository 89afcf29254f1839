/*
 * The two ranks of a pair say which messages they would take this way. Each then exports device memory for the rings of
 * its receives, and opens the other's. If either step fails at either end, the pair falls back in both directions. A
 * failure of the driver is thus a reason and no error: an empty letter tells the peer.
 */
#include "transport/ipc.h"

#include "transport/exports.h"
#include "transport/ring.h"

#include <assert.h>

typedef struct {
    void *exported, *imported; /* the slots of the rings from the peer, and to it */
    uint64_t controls[2];      /* where the control blocks of each start, in the receiver's arena */
    const char *refused;       /* why the pair falls back */
} ipc_peer;

enum { FROM_PEER, TO_PEER };

typedef struct {
    ipc_peer *peers;
    bool *agreed; /* for each channel */
    halo_ring_memory controls;
} ipc_state;

typedef struct {
    halo_ipc_handle handle;
    uint64_t controls;
} exported_rings;

static bool wants(const halo_connections *all, int channel) {
    return all->options->gpu_ipc && all->channels[channel]->device_only;
}

static halo_status write_wishes(const halo_connections *all, int rank, halo_messages range, halo_mail *outbox) {
    for (int i = range.first; i < range.end; i++) {
        const char vendor = (char)(wants(all, i) ? all->device->vendor : 0);
        HALO_TRY(halo_mail_write(outbox, rank, &vendor, sizeof vendor));
    }
    return HALO_OK;
}

static halo_status offer(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    (void)inbox;
    ipc_state *ipc = state;
    ipc->agreed = halo_pool_alloc(&all->pool, (size_t)all->nchannels, sizeof(bool));
    ipc->peers = halo_pool_alloc(&all->pool, (size_t)all->npeers, sizeof(ipc_peer));
    if (!ipc->agreed || !ipc->peers) return HALO_ERR_MEMORY;
    for (const halo_peer *peer = all->peers; peer < all->peers + all->npeers; peer++) {
        if (!peer->near) continue;
        HALO_TRY(write_wishes(all, peer->rank, peer->sends, outbox));
        HALO_TRY(write_wishes(all, peer->rank, peer->recvs, outbox));
    }
    return HALO_OK;
}

/* Returns how many of the messages both ends want. */
static size_t read_wishes(const halo_connections *all, const ipc_state *ipc, halo_messages range, halo_reader *letter) {
    size_t count = 0;
    for (int i = range.first; i < range.end; i++) {
        char vendor = 0;
        (void)halo_letter_read(letter, &vendor, sizeof vendor);
        count += ipc->agreed[i] = wants(all, i) && vendor == (char)all->device->vendor;
    }
    return count;
}

static halo_status export_rings(halo_connections *all, size_t bytes, ipc_peer *pair, halo_ipc_handle *handle) {
    HALO_TRY(all->device->ops->alloc(all->device, HALO_SPACE_DEVICE, bytes, &pair->exported));
    all->ring_bytes += bytes;
    return all->device->ops->ipc_export(all->device, pair->exported, handle);
}

static halo_status export_all(halo_connections *all, void *state, const halo_mail *inbox, halo_mail *outbox) {
    ipc_state *ipc = state;
    size_t control_bytes = 0;
    for (int p = 0; p < all->npeers; p++) {
        const halo_peer *peer = &all->peers[p];
        if (!peer->near) continue;
        halo_reader letter = halo_letter_open(halo_mail_find(inbox, peer->rank));
        ipc->peers[p].controls[FROM_PEER] = control_bytes;
        control_bytes += read_wishes(all, ipc, peer->recvs, &letter) * halo_ring_control_bytes(0);
        (void)read_wishes(all, ipc, peer->sends, &letter);
    }
    if (control_bytes == 0) return HALO_OK;
    const bool placed =
        halo_ring_memory_take(&all->network->rings, control_bytes, control_bytes, &ipc->controls) == HALO_OK;
    if (placed) all->ring_bytes += control_bytes;
    for (int p = 0; p < all->npeers; p++) {
        const halo_peer *peer = &all->peers[p];
        ipc_peer *pair = &ipc->peers[p];
        size_t bytes = 0;
        for (int i = peer->recvs.first; i < peer->recvs.end; i++)
            if (ipc->agreed[i]) bytes += halo_ring_slots_bytes(all->channels[i]->bytes);
        if (bytes == 0) continue;
        exported_rings rings = {.controls = pair->controls[FROM_PEER] += ipc->controls.lease.offset};
        if (!placed || export_rings(all, bytes, pair, &rings.handle) != HALO_OK)
            pair->refused = halo_connections_keep_reason(all);
        HALO_TRY(halo_mail_write(outbox, peer->rank, &rings, pair->refused ? 0 : sizeof rings));
    }
    return HALO_OK;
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
        } else if (all->device->ops->ipc_open(all->device, &rings.handle, &pair->imported) == HALO_OK) {
            pair->controls[TO_PEER] = rings.controls;
        } else {
            pair->refused = halo_connections_keep_reason(all);
            HALO_TRY(halo_mail_write(outbox, all->peers[p].rank, NULL, 0));
        }
    }
    return HALO_OK;
}

static halo_status open_rings(halo_connections *all, const ipc_state *ipc, const halo_peer *peer, halo_messages range,
                              uint64_t control, char *slots) {
    for (int i = range.first; i < range.end; i++) {
        if (!ipc->agreed[i]) continue;
        assert(slots);
        HALO_TRY(halo_ring_open(&all->pool, &all->network->node->arena.mapping, peer->mapping,
                                (halo_ring_place){.control = control}, slots, &all->channels[i]));
        control += halo_ring_control_bytes(0);
        slots += halo_ring_slots_bytes(all->channels[i]->bytes);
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
        HALO_TRY(open_rings(all, ipc, peer, peer->recvs, pair->controls[FROM_PEER], pair->exported));
        HALO_TRY(open_rings(all, ipc, peer, peer->sends, pair->controls[TO_PEER], pair->imported));
    }
    return HALO_OK;
}

static unsigned survey(const halo_connections *all, void *state) {
    (void)state;
    return all->device != NULL;
}

static bool applies(const halo_connections *all, void *state, unsigned any_device) {
    (void)state;
    return any_device && halo_options_may_share(all->options);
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
    for (int p = 0; ipc->peers && p < all->npeers; p++)
        if (ipc->peers[p].imported) (void)all->device->ops->ipc_close(all->device, ipc->peers[p].imported);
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
                                           .close = close_imports,
                                           .free = free_exports};
