/* Routes through UCX: peers swap their workers' addresses over MPI, and connect to one another only. */
#include "runtime/wiring.h"
#include "transport/ucx.h"

enum { RANK_BITS = 26, MESSAGE_BITS = 24 }; /* of a tag; the plan's number has the rest */

static halo_status open_channels(halo_wiring *wiring, const halo_schedule *schedule, const halo_peer *peer,
                                 bool sends) {
    const halo_routes routes = sends ? peer->sends : peer->recvs;
    const int sender = sends ? wiring->ctx->group.rank : peer->rank;
    const uint64_t tag = ((uint64_t)wiring->remnant.number << RANK_BITS | (uint64_t)sender) << MESSAGE_BITS;
    if (sender >> RANK_BITS || (routes.end - routes.first) >> MESSAGE_BITS)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=ucx serves 2^26 ranks, and 2^24 messages to one peer");
    for (int i = routes.first; i < routes.end && !wiring->routes[i].channel; i++) {
        wiring->routes[i].channel =
            halo_ucx_channel(&wiring->pool, halo_channel_head(schedule, i), wiring->ctx->ucx,
                             tag | (uint64_t)(i - routes.first), peer->recvs.first == peer->recvs.end);
        if (!wiring->routes[i].channel) return HALO_ERR_MEMORY;
    }
    return HALO_OK;
}

/* Shared memory serves all of a peer's messages in one direction, or none. Both ends know which. */
static bool needs_ucx(const halo_wiring *wiring, const halo_peer *peer) {
    return (peer->sends.first < peer->sends.end && !wiring->routes[peer->sends.first].channel) ||
           (peer->recvs.first < peer->recvs.end && !wiring->routes[peer->recvs.first].channel);
}

static halo_status introduce(halo_wiring *wiring, halo_mail *outbox) {
    halo_context *ctx = wiring->ctx;
    if (!ctx->ucx) HALO_TRY(halo_ucx_open(&ctx->ucx));
    size_t bytes;
    const void *address = halo_ucx_address(ctx->ucx, &bytes);
    for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        if (!needs_ucx(wiring, peer)) continue;
        if (!wiring->uses_ucx) halo_ucx_use(ctx->ucx, true);
        wiring->uses_ucx = true;
        HALO_TRY(halo_mail_write(outbox, peer->rank, address, bytes));
    }
    return HALO_OK;
}

static halo_status connect_all(halo_wiring *wiring, const halo_schedule *schedule, const halo_mail *inbox) {
    for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        if (!needs_ucx(wiring, peer)) continue;
        HALO_TRY(
            halo_ucx_connect(wiring->ctx->ucx, peer->rank, halo_letter_open(halo_mail_find(inbox, peer->rank)).at));
        HALO_TRY(open_channels(wiring, schedule, peer, true));
        HALO_TRY(open_channels(wiring, schedule, peer, false));
    }
    return HALO_OK;
}

halo_status halo_wiring_connect_ucx(halo_wiring *wiring, const halo_wiring_request *request) {
    halo_group *group = &wiring->ctx->group;
    halo_mail outbox = {0}, inbox = {0};
    halo_status status = halo_group_deliver(group, introduce(wiring, &outbox), &outbox, &inbox);
    if (status == HALO_OK) status = halo_group_agree(group, connect_all(wiring, request->schedule, &inbox));
    if (status == HALO_OK)
        status = halo_group_agree(group, wiring->uses_ucx ? halo_ucx_flush(wiring->ctx->ucx) : HALO_OK);
    halo_mail_clear(&inbox);
    return status;
}
