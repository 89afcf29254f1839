/* Routes through shared memory: the senders say what they can offer, and the receivers place the rings. */
#include "runtime/wiring.h"
#include "transport/shm.h"

#include <string.h>

enum {
    MOST_LENT_ARRAYS = 256,
    HUGE_FROM_BYTES = 4 << 20 /* clearing a huge page would be most of a smaller plan's commit */
};

/* What a sender says of each message, after its offer of a single copy. */
typedef struct {
    int32_t vendor;   /* if only its device touches the message, and IPC is allowed; else 0 */
    int32_t lent_now; /* the arrays that it offers are in shared memory at present */
} greeting;

static bool wants_ipc(const halo_wiring_request *request, int route) {
    const halo_options *options = request->options;
    return options->gpu_ipc && !options->check && !request->portable &&
           request->users[request->schedule->narrays + route] == HALO_BY_DEVICE;
}

static bool wants_single_copy(const halo_wiring_request *request, int route) {
    const halo_options *options = request->options;
    return options->single_copy && !options->check && !request->portable && !request->schedule->ordered &&
           request->users[request->schedule->narrays + route] == HALO_BY_HOST;
}

static halo_status offer(halo_wiring *wiring, const halo_wiring_request *request, int send, halo_mail *outbox) {
    halo_route *route = &wiring->routes[send];
    int arrays[MOST_LENT_ARRAYS];
    HALO_TRY(halo_planner_offer_direct(request->planner, request->schedule, send,
                                       wants_single_copy(request, send) ? MOST_LENT_ARRAYS : 0, arrays, &route->narrays,
                                       outbox));
    route->arrays = halo_pool_copy(&wiring->pool, arrays, (size_t)route->narrays, sizeof(int));
    if (!route->arrays) return HALO_ERR_MEMORY;
    greeting said = {wants_ipc(request, send) ? (int32_t)request->device->vendor : 0, route->narrays > 0};
    for (int i = 0; i < route->narrays; i++)
        if (!halo_mapping_holds(&wiring->ctx->node.arena.mapping, request->arrays[arrays[i]].view.data))
            said.lent_now = false;
    return halo_mail_write(outbox, request->schedule->sends[send].peer, &said, sizeof said);
}

static halo_status consider(halo_wiring *wiring, const halo_wiring_request *request, int index, halo_reader *letter) {
    halo_route *route = &wiring->routes[index];
    route->first_slot = halo_slot_count(request->schedule) + wiring->nborrowed;
    HALO_TRY(halo_planner_accept_direct(request->planner, request->schedule, index - request->schedule->nsends, letter,
                                        route->first_slot, &wiring->pool, &route->copies, &route->narrays,
                                        &route->span));
    if (!wants_single_copy(request, index)) route->narrays = 0;
    if (route->narrays == 0) route->copies.count = 0;
    wiring->nborrowed += route->narrays;
    greeting said = {0};
    (void)halo_letter_read(letter, &said, sizeof said);
    route->lent_now = said.lent_now && route->narrays > 0;
    route->ipc_offered = wants_ipc(request, index) && said.vendor == (int32_t)request->device->vendor;
    return HALO_OK;
}

halo_status halo_wiring_greet(halo_wiring *wiring, const halo_wiring_request *request) {
    halo_mail outbox = {0}, inbox = {0};
    halo_status status = HALO_OK;
    const halo_peer *end = wiring->peers + wiring->npeers;
    for (const halo_peer *peer = wiring->peers; peer < end && status == HALO_OK; peer++) {
        if (!peer->near) continue;
        status = halo_mail_write(&outbox, peer->rank, NULL, 0);
        for (int i = peer->sends.first; i < peer->sends.end && status == HALO_OK; i++)
            status = offer(wiring, request, i, &outbox);
    }
    status = halo_group_deliver(&wiring->ctx->group, status, &outbox, &inbox);
    const bool delivered = status == HALO_OK;
    for (halo_peer *peer = wiring->peers; peer < end && status == HALO_OK; peer++) {
        const halo_letter *letter = halo_mail_find(&inbox, peer->rank);
        if (peer->near && !letter) peer->near = false, peer->reason = "the peer could not set up shared memory";
        halo_reader reader = halo_letter_open(letter);
        for (int i = peer->recvs.first; peer->near && i < peer->recvs.end && status == HALO_OK; i++)
            status = consider(wiring, request, i, &reader);
        if (peer->near) peer->no_ipc = "it needs gpu_ipc=on and only device memory at both ends";
    }
    halo_mail_clear(&inbox);
    return delivered ? halo_group_agree(&wiring->ctx->group, status) : status;
}

/* A ring for a whole contiguous array would double the program's memory, so it waits until it is needed. */
static bool is_lazy(const halo_route *route) {
    return route->lent_now && route->span != INT64_MIN;
}

/* Lays out, from `start`, the control blocks, the slots to reserve now, then the lazy. Gives the three ends. */
static void lay_out(const halo_wiring *wiring, const halo_schedule *schedule, size_t start, halo_ring_place places[],
                    size_t ends[3]) {
    for (int part = 0; part < 3; ends[part++] = start) {
        for (const halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
            for (int i = peer->recvs.first; peer->near && i < peer->recvs.end; i++) {
                const halo_route *route = &wiring->routes[i];
                if (part == 0) {
                    places[i] = (halo_ring_place){start, 0, route->narrays, is_lazy(route)};
                    start += halo_ring_control_bytes(route->narrays);
                } else if (!route->ipc_slots && is_lazy(route) == (part == 2)) {
                    places[i].slots = start;
                    start += 2 * halo_ring_slot_bytes((size_t)halo_message_at(schedule, i)->bytes);
                }
            }
        }
    }
}

static halo_status lease_rings(halo_wiring *wiring, const halo_schedule *schedule, halo_ring_place places[]) {
    halo_arena *arena = &wiring->ctx->node.arena;
    size_t ends[3];
    lay_out(wiring, schedule, 0, places, ends);
    if (ends[0] == 0) return HALO_OK;
    HALO_TRY(halo_arena_lease(arena, ends[2], &wiring->rings));
    if (ends[1] >= HUGE_FROM_BYTES) halo_mapping_prefer_huge(&arena->mapping, wiring->rings.offset, ends[1]);
    HALO_TRY(halo_mapping_reserve(&arena->mapping, wiring->rings.offset, ends[1]));
    memset(arena->mapping.base + wiring->rings.offset, 0, ends[0]);
    wiring->ring_bytes += ends[1];
    lay_out(wiring, schedule, wiring->rings.offset, places, ends);
    return HALO_OK;
}

static halo_status open_rings(halo_wiring *wiring, const halo_schedule *schedule, const halo_peer *peer,
                              halo_routes routes, const halo_ring_place places[]) {
    const halo_mapping *own = &wiring->ctx->node.arena.mapping;
    for (int i = routes.first; i < routes.end; i++) {
        halo_route *route = &wiring->routes[i];
        const halo_channel head = halo_channel_head(schedule, i);
        route->narrays = places[i].narrays;
        route->channel =
            route->ipc_slots
                ? halo_ipc_channel(&wiring->pool, head, (head.sends ? peer->mapping : own)->base + places[i].control,
                                   route->ipc_slots)
                : halo_shm_channel(&wiring->pool, head, own, peer->mapping, places[i], route->span);
        if (!route->channel) return HALO_ERR_MEMORY;
    }
    return HALO_OK;
}

static size_t bytes_of(halo_routes routes) {
    return (size_t)(routes.end - routes.first) * sizeof(halo_ring_place);
}

/* Leaves some routes to the mpi transport. */
static void give_up(halo_wiring *wiring, halo_routes routes) {
    for (int i = routes.first; i < routes.end; i++) {
        wiring->routes[i].narrays = 0;
        wiring->routes[i].copies.count = 0;
    }
}

static halo_status announce(halo_wiring *wiring, const halo_wiring_request *request, halo_ring_place places[],
                            halo_mail *outbox) {
    const halo_status leased = lease_rings(wiring, request->schedule, places);
    if (leased != HALO_OK && request->options->transport == HALO_TRANSPORT_SHM)
        return HALO_FAIL(leased, "transport=shm has no room for its rings: %s", halo_last_error());
    const char *reason = leased == HALO_OK ? NULL : halo_wiring_keep_reason(wiring);
    for (halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        if (!peer->near || bytes_of(peer->recvs) == 0) continue;
        if (reason) {
            peer->reason = reason;
            give_up(wiring, peer->recvs);
            continue;
        }
        HALO_TRY(halo_mail_write(outbox, peer->rank, &places[peer->recvs.first], bytes_of(peer->recvs)));
        HALO_TRY(open_rings(wiring, request->schedule, peer, peer->recvs, places));
    }
    return HALO_OK;
}

static halo_status follow(halo_wiring *wiring, const halo_schedule *schedule, halo_ring_place places[],
                          const halo_mail *inbox) {
    for (halo_peer *peer = wiring->peers; peer < wiring->peers + wiring->npeers; peer++) {
        halo_reader reader = halo_letter_open(halo_mail_find(inbox, peer->rank));
        if (peer->near && halo_letter_read(&reader, &places[peer->sends.first], bytes_of(peer->sends))) {
            HALO_TRY(open_rings(wiring, schedule, peer, peer->sends, places));
            continue;
        }
        if (peer->near) peer->reason = "the peer's shared memory ran out";
        give_up(wiring, peer->sends);
    }
    return HALO_OK;
}

halo_status halo_wiring_place_rings(halo_wiring *wiring, const halo_wiring_request *request) {
    halo_group *group = &wiring->ctx->group;
    halo_mail outbox = {0}, inbox = {0};
    halo_ring_place *places = halo_pool_alloc(&wiring->pool, (size_t)wiring->nroutes, sizeof *places);
    halo_status status = places ? announce(wiring, request, places, &outbox) : HALO_ERR_MEMORY;
    status = halo_group_deliver(group, status, &outbox, &inbox);
    if (status == HALO_OK && places)
        status = halo_group_agree(group, follow(wiring, request->schedule, places, &inbox));
    halo_mail_clear(&inbox);
    return status;
}
