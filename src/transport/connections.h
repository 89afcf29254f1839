/* A plan's channels and its peers. They outlast any one program that runs over them. */
#ifndef HALO_TRANSPORT_CONNECTIONS_H
#define HALO_TRANSPORT_CONNECTIONS_H

#include "core/options.h"
#include "transport/channel.h"
#include "transport/network.h"

#include <string.h>

/* The messages from `first` up to `end`. */
typedef struct {
    int first, end;
} halo_messages;

typedef struct {
    int rank;
    halo_messages sends, recvs;
    halo_mapping *mapping;   /* of its arena, if it is on the node and could be mapped */
    const char *unreachable; /* why it is on the node, and yet shares no memory with this rank; or NULL */
    bool near;               /* this rank would share memory with it */
    const char *reason;      /* for the transport, in the description */
} halo_peer;

typedef struct {
    halo_retired retired; /* with the plan's number, or -1 */
    halo_network *network;
    const halo_options *options; /* until the plan is destroyed */
    halo_device *device;         /* that holds its device arrays at commit, or NULL */

    int nchannels, npeers;
    halo_channel **channels; /* one for each message: the sends, then the receives */
    halo_peer *peers;        /* by rank */
    size_t ring_bytes;       /* in use, on the host and on the device */
    void **states;           /* one for each transport */

    halo_lane *lane;       /* whose channels and number these stand for, or NULL */
    uint64_t lane_growths; /* that they have followed */
    bool is_lane;          /* these are a lane's own, and an exchange may use any part of them */

    uint64_t begun;   /* exchanges */
    uint64_t through; /* exchanges whose messages have all left and arrived */
    halo_pool pool;
} halo_connections;

static inline int halo_connections_tag(const halo_connections *all, halo_tag_use use) {
    return halo_tag_of(all->retired.number, use);
}

static inline bool halo_messages_are_none(halo_messages range) {
    return range.first == range.end;
}

/* Whether the options let ranks on a node share memory. */
static inline bool halo_options_may_share(const halo_options *options) {
    return options->transport == HALO_TRANSPORT_AUTO || options->transport == HALO_TRANSPORT_SHM;
}

/* The level at which to log the loss of shared memory. A named transport does without it, or fails. */
static inline halo_log_level halo_options_loss_log(const halo_options *options) {
    return options->transport == HALO_TRANSPORT_AUTO ? (halo_log_level)options->log : HALO_LOG_OFF;
}

/* A duplicate of this thread's error message, as the reason for a fallback. Never NULL. */
static inline const char *halo_connections_keep_reason(halo_connections *all) {
    const char *reason = halo_pool_copy(&all->pool, halo_last_error(), strlen(halo_last_error()) + 1, 1);
    return reason ? reason : "memory ran out";
}

#endif
