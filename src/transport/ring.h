/*
 * The channel within a node. The receiver owns a ring of two slots, and counts the messages that it has released. The
 * sender fills a slot once the message two before is released, and then writes the slot's signal.
 *
 * A small exchange costs what its cache lines cost to cross between cores. So a signal follows its message in the same
 * line. It also carries the credit of the ring that runs the other way, whose own counter then need not cross at all.
 *
 * Instead of filling a slot, a sender whose arrays are in shared memory can lend them: it says where they are, and the
 * receiver reads them there. The message then counts as sent only once it is released. A sender that fails before
 * that takes its arrays back, and the receiver then fails too. The receiver maps an array
 * that it has not seen before on arrival, and if it cannot, that exchange fails.
 */
#ifndef HALO_TRANSPORT_RING_H
#define HALO_TRANSPORT_RING_H

#include "comm/arena.h"
#include "transport/channel.h"

/* Where a ring lies in the receiver's arena. */
typedef struct {
    uint64_t control, slots;
    int32_t narrays; /* that the sender may lend */
    int32_t lazy;    /* the slots are reserved only when the sender first has to fill one */
    int64_t shared;  /* other rings use its one slot too, so a message counts as sent only once it is released */
} halo_ring_place;

/* The sizes of the control block and of the two slots together. Both are multiples of 128 bytes. */
size_t halo_ring_control_bytes(int narrays);
size_t halo_ring_slots_bytes(size_t message_bytes);

/* The slots that a channel does not take over from another: two, one or none. */
static inline size_t halo_ring_own_bytes(const halo_channel *channel) {
    if (channel->reuses) return 0;
    return channel->one_slot ? halo_ring_slots_bytes(channel->one_slot) / 2 : halo_ring_slots_bytes(channel->bytes);
}

/*
 * Replaces the wanted `*channel` by one end. `own` and `peer` map the two arenas. `device_slots`, unless NULL, stands
 * for `place.slots`. The receiver clears the ring here, so the sender must not use its end before that.
 */
halo_status halo_ring_open(halo_pool *pool, halo_mapping *own, halo_mapping *peer, halo_ring_place place,
                           char *device_slots, halo_channel **channel);

/* Lets a send to a peer carry the credit of a receive from it. The peer must pair the other two ends. */
void halo_ring_pair(halo_channel *send, halo_channel *recv);

#endif
