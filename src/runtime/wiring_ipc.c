/* Routes into a peer's device memory: receivers export their rings, and senders say whether they could open them. */
#include "runtime/wiring.h"
#include "transport/shm.h"

static size_t ring_bytes(const halo_schedule *schedule, int route) {
    return 2 * halo_ring_slot_bytes((size_t)halo_message_at(schedule, route)->bytes);
}

/* Gives each offered route its place in `memory`, which may be NULL to withdraw them. Returns their size. */
static size_t place(halo_wiring *wiring, const halo_schedule *schedule, halo_routes routes, char *memory) {
    size_t bytes = 0;
    for (int i = routes.first; i < routes.end; i++) {
        if (!wiring->routes[i].ipc_offered) continue;
        wiring->routes[i].ipc_slots = memory ? memory + bytes : NULL;
        bytes += ring_bytes(schedule, i);
    }
    return bytes;
}

/* A failure of the driver is a reason to fall back, not an error: an empty letter tells the peer. */
static halo_status export_to(halo_wiring *wiring, const halo_schedule *schedule, halo_peer *peer, halo_mail *outbox) {
    halo_device *device = wiring->device;
    const size_t bytes = place(wiring, schedule, peer->recvs, NULL);
    if (bytes == 0) return HALO_OK;
    halo_ipc_handle handle;
    if (device->ops->alloc(device, HALO_SPACE_DEVICE, bytes, &peer->exported) != HALO_OK ||
        device->ops->ipc_export(device, peer->exported, &handle) != HALO_OK) {
        peer->no_ipc = halo_wiring_keep_reason(wiring);
        peer->cannot_export = true;
        return halo_mail_write(outbox, peer->rank, NULL, 0);
    }
    wiring->ring_bytes += place(wiring, schedule, peer->recvs, peer->exported);
    peer->no_ipc = NULL;
    HALO_TRY(halo_mail_write(outbox, peer->rank, &handle, sizeof handle));
    for (int i = peer->recvs.first; i < peer->recvs.end; i++)
        HALO_TRY(halo_mail_write(outbox, peer->rank, &wiring->routes[i].ipc_offered, sizeof(bool)));
    return HALO_OK;
}

static void withdraw(halo_wiring *wiring, const halo_schedule *schedule, halo_peer *peer, const char *reason) {
    (void)place(wiring, schedule, peer->sends, NULL);
    (void)place(wiring, schedule, peer->recvs, NULL);
    peer->no_ipc = reason;
}

/* Writes to the peer only to say that it failed. */
static halo_status import_from(halo_wiring *wiring, const halo_schedule *schedule, halo_peer *peer,
                               const halo_mail *inbox, halo_mail *outbox) {
    if (peer->cannot_export || !halo_mail_find(inbox, peer->rank)) return HALO_OK;
    halo_reader letter = halo_letter_open(halo_mail_find(inbox, peer->rank));
    halo_ipc_handle handle;
    if (!halo_letter_read(&letter, &handle, sizeof handle)) {
        withdraw(wiring, schedule, peer, "the peer could not export its buffer");
        return HALO_OK;
    }
    for (int i = peer->sends.first; i < peer->sends.end; i++)
        (void)halo_letter_read(&letter, &wiring->routes[i].ipc_offered, sizeof(bool));
    if (wiring->device->ops->ipc_open(wiring->device, &handle, &peer->imported) == HALO_OK) {
        (void)place(wiring, schedule, peer->sends, peer->imported);
        if (!peer->exported) peer->no_ipc = NULL;
        return HALO_OK;
    }
    withdraw(wiring, schedule, peer, halo_wiring_keep_reason(wiring));
    return halo_mail_write(outbox, peer->rank, NULL, 0);
}

halo_status halo_wiring_share_devices(halo_wiring *wiring, const halo_wiring_request *request) {
    halo_group *group = &wiring->ctx->group;
    const halo_schedule *schedule = request->schedule;
    halo_mail outbox = {0}, inbox = {0};
    halo_status status = HALO_OK;
    for (int p = 0; p < wiring->npeers && status == HALO_OK; p++)
        status = export_to(wiring, schedule, &wiring->peers[p], &outbox);
    status = halo_group_deliver(group, status, &outbox, &inbox);
    if (status == HALO_OK) {
        for (int p = 0; p < wiring->npeers && status == HALO_OK; p++)
            status = import_from(wiring, schedule, &wiring->peers[p], &inbox, &outbox);
        status = halo_group_deliver(group, status, &outbox, &inbox);
    }
    for (int p = 0; p < wiring->npeers && status == HALO_OK; p++)
        if (halo_mail_find(&inbox, wiring->peers[p].rank))
            withdraw(wiring, schedule, &wiring->peers[p], "the peer could not open this rank's IPC handle");
    halo_mail_clear(&inbox);
    return status;
}
