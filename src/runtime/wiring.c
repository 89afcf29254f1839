#include "runtime/wiring.h"

#include "comm/awareness.h"
#include "runtime/exports.h"
#include "transport/mpi.h"
#include "transport/ucx.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEAR_CHUNK = 256 << 10, /* unpacked while the next is packed, and still in cache when it is */
    DEVICE_CHUNK = 2 << 20, /* amortises a transfer's start, and lets the wire begin before the last transfer ends */
    MOST_CHUNK = 1 << 30,   /* MPI counts in ints */
    IN_PLACE_BYTES = 64 << 10
};

static bool may_share(const halo_options *options) {
    return options->transport == HALO_TRANSPORT_AUTO || options->transport == HALO_TRANSPORT_SHM;
}

halo_cuts halo_wiring_cuts(const halo_context *ctx, const halo_options *options, bool on_device, int peer) {
    const bool near = may_share(options) && halo_node_find(&ctx->node, peer) >= 0;
    const int64_t chunk = options->chunk ? options->chunk : on_device ? DEVICE_CHUNK : near ? NEAR_CHUNK : MOST_CHUNK;
    return (halo_cuts){.chunk = chunk, .in_place = IN_PLACE_BYTES, .in_place_chunk = chunk};
}

const char *halo_wiring_keep_reason(halo_wiring *wiring) {
    const char *reason = halo_pool_copy(&wiring->pool, halo_last_error(), strlen(halo_last_error()) + 1, 1);
    return reason ? reason : "memory ran out";
}

static void free_wiring(halo_remnant *remnant, bool peers_are_done) {
    halo_wiring *wiring = (halo_wiring *)remnant;
    for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        if (peer->exported && peers_are_done)
            (void)wiring->device->ops->free(wiring->device, HALO_SPACE_DEVICE, peer->exported);
        if (peer->exported && !peers_are_done) halo_exports_defer(wiring->device, peer->exported, peer->mapping);
    }
    if (wiring->rings.bytes != 0 && peers_are_done) halo_arena_return(&wiring->ctx->node.arena, wiring->rings);
    halo_pool_clear(&wiring->pool);
    free(wiring);
}

void halo_wiring_close(halo_wiring *wiring, bool failed) {
    if (!wiring) return;
    for (int i = 0; i < wiring->nroutes; i++) free(wiring->routes[i].copies.items);
    for (int p = 0; p < wiring->npeers; p++)
        if (wiring->peers[p].imported) (void)wiring->device->ops->ipc_close(wiring->device, wiring->peers[p].imported);
    halo_context *ctx = wiring->ctx;
    const int number = wiring->remnant.number;
    if (wiring->uses_ucx) halo_ucx_use(ctx->ucx, false);
    if (number < 0) {
        free_wiring(&wiring->remnant, true);
    } else {
        halo_context_retire(ctx, &wiring->remnant);
        if (failed) halo_tags_burn(&ctx->tags, number);
        halo_tags_drop(&ctx->tags, number);
    }
}

static halo_routes routes_of(const halo_schedule *schedule, int first, int limit, int rank) {
    int end = first;
    while (end < limit && halo_message_at(schedule, end)->peer == rank) end++;
    return (halo_routes){first, end};
}

static halo_status list_peers(halo_wiring *wiring, const halo_schedule *schedule) {
    const int nsends = schedule->nsends, count = nsends + schedule->nrecvs;
    wiring->routes = halo_pool_alloc(&wiring->pool, (size_t)count, sizeof(halo_route));
    wiring->peers = halo_pool_alloc(&wiring->pool, (size_t)count, sizeof(halo_peer));
    if (!wiring->routes || !wiring->peers) return HALO_ERR_MEMORY;
    wiring->nroutes = count;
    for (int send = 0, recv = nsends; send < nsends || recv < count;) {
        const int to = send < nsends ? halo_message_at(schedule, send)->peer : INT_MAX;
        const int from = recv < count ? halo_message_at(schedule, recv)->peer : INT_MAX;
        halo_peer *peer = &wiring->peers[wiring->npeers++];
        peer->rank = to < from ? to : from;
        peer->sends = routes_of(schedule, send, nsends, peer->rank);
        peer->recvs = routes_of(schedule, recv, count, peer->rank);
        send = peer->sends.end;
        recv = peer->recvs.end;
    }
    return HALO_OK;
}

/* Maps the arenas of the peers on the node. Any transport uses them to notice a peer's death. */
static halo_status map_peers(halo_wiring *wiring, const halo_options *options) {
    halo_node *node = &wiring->ctx->node;
    for (halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        const int member = halo_node_find(node, peer->rank);
        halo_status status = member < 0 ? HALO_OK : halo_node_attach(node, member, &peer->mapping);
        if (member >= 0 && status == HALO_OK) status = halo_failure_raise(&node->no_arena);
        if (status != HALO_OK && options->transport == HALO_TRANSPORT_SHM)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "transport=shm cannot reach rank %d: %s", peer->rank,
                             halo_last_error());
        peer->near = member >= 0 && status == HALO_OK && may_share(options);
        peer->reason = !may_share(options) ? "the option transport names it"
                       : member < 0        ? "the peer is on another node"
                       : peer->near        ? "the peer is on this node"
                                           : halo_wiring_keep_reason(wiring);
        peer->no_ipc = "it needs the shm transport";
    }
    return HALO_OK;
}

/* Agrees on what MPI can take, and tells whether any rank could use IPC. */
static halo_status survey(halo_wiring *wiring, const halo_wiring_request *request, bool *any_device) {
    int any[HALO_VENDOR_HIP + 1] = {request->device != NULL};
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++)
        any[vendor] = !halo_mpi_is_gpu_aware(vendor, request->options->gpu_aware, &wiring->aware_reason[vendor]);
    const int own[] = {any[0], any[HALO_VENDOR_CUDA], any[HALO_VENDOR_HIP]};
    HALO_TRY(halo_group_reduce(&wiring->ctx->group, any, HALO_VENDOR_HIP + 1, MPI_INT, MPI_MAX));
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++) {
        wiring->aware[vendor] = !any[vendor];
        if (any[vendor] && !own[vendor]) wiring->aware_reason[vendor] = "another rank's MPI says no";
    }
    *any_device = any[0];
    return HALO_OK;
}

static halo_status open_mpi(halo_wiring *wiring, const halo_schedule *schedule, halo_routes routes, bool one_way) {
    for (int i = routes.first; i < routes.end; i++) {
        halo_channel **channel = &wiring->routes[i].channel;
        if (!*channel)
            *channel = halo_mpi_channel(&wiring->pool, halo_channel_head(schedule, i), wiring->ctx->group.comm,
                                        halo_tag_of(wiring->remnant.number, HALO_TAG_DATA), one_way);
        if (!*channel) return HALO_ERR_MEMORY;
    }
    return HALO_OK;
}

static halo_status connect(halo_wiring *wiring, const halo_wiring_request *request) {
    halo_context *ctx = wiring->ctx;
    halo_tag_census census;
    bool any_device;
    HALO_TRY(halo_context_sweep(ctx, &census));
    HALO_TRY(survey(wiring, request, &any_device));
    halo_status status = halo_tags_take(&ctx->tags, &census, &ctx->group, &wiring->remnant.number);
    if (status == HALO_OK) status = list_peers(wiring, request->schedule);
    if (status == HALO_OK) status = map_peers(wiring, request->options);
    HALO_TRY(halo_group_agree(&ctx->group, status));

    if (may_share(request->options)) {
        HALO_TRY(halo_wiring_greet(wiring, request));
        if (any_device) HALO_TRY(halo_wiring_share_devices(wiring, request));
        HALO_TRY(halo_wiring_place_rings(wiring, request));
    }
    if (halo_options_want_ucx(request->options)) HALO_TRY(halo_wiring_connect_ucx(wiring, request));
    for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers && status == HALO_OK; peer++) {
        status = open_mpi(wiring, request->schedule, peer->sends, peer->recvs.first == peer->recvs.end);
        if (status == HALO_OK) status = open_mpi(wiring, request->schedule, peer->recvs, false);
    }
    return halo_group_agree(&ctx->group, status);
}

halo_status halo_wiring_open(halo_context *ctx, halo_status status, const halo_wiring_request *request,
                             halo_wiring **wiring) {
    halo_wiring *made = status == HALO_OK ? halo_calloc(1, sizeof *made) : NULL;
    status = halo_group_agree(&ctx->group, status == HALO_OK && !made ? HALO_ERR_MEMORY : status);
    if (!made) return status;
    *made = (halo_wiring){.remnant = {.number = -1, .free = free_wiring}, .ctx = ctx, .device = request->device};
    if (status == HALO_OK) status = connect(made, request);
    if (status == HALO_OK)
        *wiring = made;
    else
        halo_wiring_close(made, false);
    return status;
}
