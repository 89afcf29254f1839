/*
 * The transports within a node. The receiver owns a ring of two slots, and a control block in shared memory with two
 * counters: messages published and messages released. With `shm` the slots are in shared memory too. With `ipc` they
 * are in the receiver's device memory, which the sender has opened.
 *
 * Instead of filling a slot, a sender whose arrays are in shared memory can lend them: it says where they are, and the
 * receiver reads them there. The message then counts as sent only once it is released.
 */
#ifndef HALO_TRANSPORT_SHM_H
#define HALO_TRANSPORT_SHM_H

#include "comm/arena.h"
#include "transport/transport.h"

/* Where a ring lies in the receiver's arena. */
typedef struct {
    uint64_t control, slots;
    int32_t narrays; /* that the sender may lend */
    int32_t lazy;    /* the slots are reserved only when the sender first has to fill one */
} halo_ring_place;

/* Both are multiples of 128 bytes. A control block starts zeroed. */
size_t halo_ring_control_bytes(int narrays);
size_t halo_ring_slot_bytes(size_t message_bytes);

/*
 * `own` and `peer` map the two arenas. `span` is where a lent message starts in its one array, if the transport is to
 * copy it from there; INT64_MIN leaves the reading to the caller. These return NULL if memory runs out.
 */
halo_channel *halo_shm_channel(halo_pool *pool, halo_channel head, const halo_mapping *own, const halo_mapping *peer,
                               halo_ring_place place, int64_t span);
halo_channel *halo_ipc_channel(halo_pool *pool, halo_channel head, char *control, char *device_slots);

/* After acquire: publishes the arrays `base[arrays[i]]` if all are in shared memory, else makes the slot ready. */
halo_status halo_shm_lend(halo_channel *head, char *const base[], const int arrays[], size_t length, bool *lent);

/* After arrival: whether the caller must read lent arrays, whose addresses it then gets. */
bool halo_shm_borrow(const halo_channel *head, char *arrays[]);

#endif
