/* The route of each message of a plan, as both ends agreed it at commit, and the channels that follow them. */
#ifndef HALO_RUNTIME_WIRING_H
#define HALO_RUNTIME_WIRING_H

#include "device/device.h"
#include "plan/planner.h"
#include "runtime/context.h"
#include "transport/transport.h"

/* Who touches a slot. A set of these. */
enum { HALO_BY_HOST = 1, HALO_BY_DEVICE = 2 };

typedef struct {
    halo_channel *channel;
    char *ipc_slots; /* set while the message is a candidate for IPC, and if it goes that way */
    bool ipc_offered, lent_now;

    /* The single copy, if `narrays` is not 0. */
    int narrays;
    int *arrays;           /* a send: those that it lends */
    int first_slot;        /* a receive: where the sender's arrays go among the slots, */
    halo_copy_list copies; /* and what replaces its unpacking, */
    int64_t span;          /* unless the transport copies it: see halo_shm_channel() */
} halo_route;

/* A range of routes. */
typedef struct {
    int first, end;
} halo_routes;

typedef struct {
    int rank;
    halo_routes sends, recvs;
    const halo_mapping *mapping; /* of its arena, if it is on the node and could be mapped */
    bool near;                   /* both ends use shared memory */
    const char *reason;          /* for the transport */
    const char *no_ipc;          /* why device messages do not go by IPC; NULL if they do */
    void *exported, *imported;   /* the device memory of the rings from it and to it */
    bool cannot_export;
} halo_peer;

typedef struct {
    halo_remnant remnant; /* with the plan's number */
    halo_context *ctx;
    halo_device *device;
    int nroutes, npeers;
    halo_route *routes;              /* the sends, then the receives */
    halo_peer *peers;                /* by rank */
    int nborrowed;                   /* arrays of peers, whose slots follow the schedule's */
    bool aware[HALO_VENDOR_HIP + 1]; /* whether MPI takes that vendor's buffers on every rank */
    const char *aware_reason[HALO_VENDOR_HIP + 1];
    uint64_t through; /* exchanges whose messages have all left and arrived */
    bool uses_ucx;
    halo_lease rings;
    size_t ring_bytes; /* in use, on the host and on the device */
    halo_pool pool;
} halo_wiring;

typedef struct {
    const halo_options *options;
    const halo_planner *planner;
    const halo_schedule *schedule;
    const halo_array *arrays;
    const unsigned char *users; /* for each slot */
    halo_device *device;        /* NULL if the plan has no device arrays */
    bool portable;              /* the arrays may later have another layout, or lie in other memory */
} halo_wiring_request;

/* Collective. On failure there is nothing to close. */
halo_status halo_wiring_open(halo_context *ctx, halo_status status, const halo_wiring_request *request,
                             halo_wiring **wiring);

/* Waits for no peer: what they can see is retired. A `failed` plan's number is never used again. NULL is allowed. */
void halo_wiring_close(halo_wiring *wiring, bool failed);

/* How the context would cut its traffic with a peer. `options` gives the transport and the chunk size. */
halo_cuts halo_wiring_cuts(const halo_context *ctx, const halo_options *options, bool on_device, int peer);

/* Tells the peers that this rank's plan has failed, so that none waits for it for ever. */
void halo_wiring_raise_alarm(const halo_wiring *wiring);

/*
 * Fails if a peer has raised the alarm before doing its part of this exchange. The call also lets MPI move the
 * program's own messages.
 */
halo_status halo_wiring_hear_alarm(const halo_wiring *wiring, const halo_peer *peer);

/* The stages of halo_wiring_open(), in order. Each is collective, and opens the channels that it can serve. */
halo_status halo_wiring_greet(halo_wiring *wiring, const halo_wiring_request *request);
halo_status halo_wiring_share_devices(halo_wiring *wiring, const halo_wiring_request *request);
halo_status halo_wiring_place_rings(halo_wiring *wiring, const halo_wiring_request *request);
halo_status halo_wiring_connect_ucx(halo_wiring *wiring, const halo_wiring_request *request);

/* Message number `index`, counting the sends and then the receives. Its slot follows the arrays likewise. */
static inline const halo_message *halo_message_at(const halo_schedule *schedule, int index) {
    return index < schedule->nsends ? &schedule->sends[index] : &schedule->recvs[index - schedule->nsends];
}

static inline halo_channel halo_channel_head(const halo_schedule *schedule, int index) {
    const halo_message *message = halo_message_at(schedule, index);
    return (halo_channel){.peer = message->peer, .sends = index < schedule->nsends, .bytes = (size_t)message->bytes};
}

/* A duplicate of this thread's sentence, as the reason for a fallback. Never NULL. */
const char *halo_wiring_keep_reason(halo_wiring *wiring);

#endif
