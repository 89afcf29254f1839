/*
 * A channel moves one message of a plan to or from one peer, once per exchange. No operation waits.
 *
 *   sender:    acquire, until ready -> fill -> publish -> poll, until the data may be reused
 *   receiver:  post -> poll, until arrived -> read -> release
 */
#ifndef HALO_TRANSPORT_TRANSPORT_H
#define HALO_TRANSPORT_TRANSPORT_H

#include "core/alloc.h"

#include <stdbool.h>

typedef struct halo_channel halo_channel;

typedef struct {
    const char *name;
    bool calls_mpi;
    bool in_order; /* the channels of one plan and peer must be published, and posted, in their order */

    /* Optional: whether the peer has room for the next message. */
    halo_status (*acquire)(halo_channel *channel, bool *ready);

    /* `data` is this exchange's ring slot, or memory of the caller's. */
    halo_status (*publish)(halo_channel *channel, const void *data, size_t length);

    /* Says where the next message is to land: in this exchange's ring slot, or in memory of the caller's. */
    halo_status (*post)(halo_channel *channel, void *data);

    /* On arrival it sets `length`. */
    halo_status (*poll)(halo_channel *channel, bool *done);

    /* Optional: makes room for another. */
    void (*release)(halo_channel *channel);

    /* Optional: says that a buffer of the caller's will be used for every exchange, or with NULL that none is. */
    void (*pin)(halo_channel *channel, void *data);

    /* Optional: gives up a message on its way. False means that its memory may still be touched, and must stay. */
    bool (*cancel)(halo_channel *channel);
} halo_transport;

/* The head of each transport's own structure. */
struct halo_channel {
    const halo_transport *transport;
    int peer;
    bool sends;
    size_t bytes;  /* the most that a message holds */
    size_t length; /* what the latest one held */

    /* The transport's own buffers, if it has any. Exchange number n, from 0, uses ring[n % 2]. */
    char *ring[2];
    bool ring_on_device;
};

static inline halo_status halo_channel_acquire(halo_channel *channel, bool *ready) {
    *ready = true;
    return channel->transport->acquire ? channel->transport->acquire(channel, ready) : HALO_OK;
}

static inline void halo_channel_release(halo_channel *channel) {
    if (channel->transport->release) channel->transport->release(channel);
}

static inline bool halo_channel_cancel(halo_channel *channel) {
    return !channel->transport->cancel || channel->transport->cancel(channel);
}

#endif
