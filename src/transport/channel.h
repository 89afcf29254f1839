/*
 * A channel moves one message of a plan to or from one peer, once per exchange. No operation waits.
 *
 *   sender:    acquire, until ready -> fill -> publish -> poll, until the data may be reused
 *   receiver:  post -> poll, until arrived -> read -> release
 */
#ifndef HALO_TRANSPORT_CHANNEL_H
#define HALO_TRANSPORT_CHANNEL_H

#include "device/device.h"

typedef struct halo_channel halo_channel;

/* Where a transport has buffers of its own for a message. */
typedef enum { HALO_RING_NONE, HALO_RING_HOST, HALO_RING_DEVICE } halo_ring_kind;

/* All that the state machine knows of a transport. */
typedef struct {
    const char *name;
    halo_ring_kind ring;
    bool calls_mpi;
    bool in_order;      /* the channels of one plan and peer must be published, and posted, in their order */
    bool polls_cheaply; /* a poll is a load, where a library's may be a system call or start a whole transfer */

    /* Optional: whether the peer has room for the next message. Asking again does no harm. */
    halo_status (*acquire)(halo_channel *channel, bool *ready);

    /* `data` is this exchange's ring slot, or memory of the caller's. */
    halo_status (*publish)(halo_channel *channel, const void *data, size_t length);

    /* Says where the next message is to land: in this exchange's ring slot, or in memory of the caller's. */
    halo_status (*post)(halo_channel *channel, void *data);

    /* On arrival it sets `length`. A send that is done may be polled again. */
    halo_status (*poll)(halo_channel *channel, bool *done);

    /* Optional: makes room for another. It fails only if the sender has taken back the arrays that were borrowed. */
    halo_status (*release)(halo_channel *channel);

    /*
     * Optional: the single copy. After acquire, `lend` publishes the arrays `base[arrays[i]]` themselves if the peer
     * can read them all. After arrival, `borrow` says whether the caller must read such arrays, and where they are.
     */
    halo_status (*lend)(halo_channel *channel, char *const base[], const int arrays[], size_t length, bool *lent);
    bool (*borrow)(const halo_channel *channel, char *arrays[]);

    /* Optional: says that a buffer of the caller's will be used for every exchange, or with NULL that none is. */
    void (*pin)(halo_channel *channel, void *data);

    /* For a lane, while it is idle: the next message has at most `bytes`, and gets no reply. It may move `ring`. */
    void (*fit)(halo_channel *channel, size_t bytes, bool one_way);

    /* Optional: gives up a message on its way. False means that its memory may still be touched, and must stay. */
    bool (*cancel)(halo_channel *channel);

    /* Only with no ring: why it cannot be given that vendor's device memory, or NULL if it can. */
    const char *(*refuses_device)(const halo_channel *channel, halo_vendor vendor);
} halo_channel_ops;

#define HALO_NO_SPAN INT64_MIN

/* The single copy of a message, as its two ends have agreed it. */
typedef struct {
    int narrays;            /* that the sender may lend; 0 if there is no single copy */
    const size_t *expected; /* a receive: where in shared memory they were at commit, or NULL if they were not */
    int64_t span; /* a receive: where the message lies in its one array, for the transport to copy; or HALO_NO_SPAN */
} halo_loan;

/* What commit asks for, and then the head of the structure of the transport that takes it. */
struct halo_channel {
    const halo_channel_ops *ops; /* NULL until a transport has taken it */
    int peer;
    bool sends;
    bool device_only; /* the host never needs to touch the message */
    size_t bytes;     /* the most that a message holds */
    size_t length;    /* what the latest one held */
    char *ring[2];    /* exchange number n, from 0, uses ring[n % 2] */
    halo_loan loan;

    /* A receive may ask that its ring have one slot, of these many bytes, which it shares with other channels. */
    size_t one_slot;
    int reuses; /* how many places before it the channel is whose slot it takes over; or 0 */
};

/* The failure of a rank that learns of a peer's. */
static inline halo_status halo_peer_has_failed(int peer) {
    return HALO_FAIL(HALO_ERR_TRANSPORT, "the plan has failed on rank %d, which reports why", peer);
}

static inline halo_status halo_channel_acquire(halo_channel *channel, bool *ready) {
    *ready = true;
    return channel->ops->acquire ? channel->ops->acquire(channel, ready) : HALO_OK;
}

static inline halo_status halo_channel_release(halo_channel *channel) {
    return channel->ops->release ? channel->ops->release(channel) : HALO_OK;
}

static inline bool halo_channel_cancel(halo_channel *channel) {
    return !channel->ops->cancel || channel->ops->cancel(channel);
}

#endif
