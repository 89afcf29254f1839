#include "transport/shm.h"

#include "core/prefetch.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

/* Processors fetch cache lines in pairs, so what different ranks write is kept this far apart. */
enum { APART = 2 * HALO_CACHE_LINE };

/* The start of a slot is asked for all at once, because the loops prefetch only from some way in. */
enum { EARLY_BYTES = 4096 };

typedef struct {
    alignas(APART) _Atomic uint64_t released; /* the receiver writes this; the sender, the rest */
    alignas(APART) _Atomic uint64_t published;
    struct {
        uint64_t length, lent;
    } note[2];
    uint64_t lent_offsets[]; /* of each array in the sender's arena, for one slot and then the other */
} control_block;

typedef struct {
    halo_channel head;
    control_block *control;
    uint64_t count;    /* messages that this end has published, or seen arrive */
    uint64_t released; /* as far as this end knows */
    bool lent;         /* the latest message */
    char *target;
    const halo_mapping *own, *peer;
    halo_ring_place place;
    int64_t span;
} shm_channel;

size_t halo_ring_control_bytes(int narrays) {
    return halo_round_up(offsetof(control_block, lent_offsets) + 2 * (size_t)narrays * sizeof(uint64_t), APART);
}

size_t halo_ring_slot_bytes(size_t message_bytes) {
    return halo_round_up(message_bytes, APART);
}

static uint64_t *offsets_of(const shm_channel *channel, uint64_t message) {
    return &channel->control->lent_offsets[message % 2 * (uint64_t)channel->place.narrays];
}

/* Whether the receiver has released all but `allowed` messages. The counter is read only if the answer needs it. */
static bool caught_up(shm_channel *channel, uint64_t allowed) {
    if (channel->count - channel->released > allowed)
        channel->released = atomic_load_explicit(&channel->control->released, memory_order_acquire);
    return channel->count - channel->released <= allowed;
}

static void warm(const halo_channel *head, uint64_t message) {
    const char *slot = head->ring[message % 2];
    for (size_t done = 0; !head->ring_on_device && done < head->bytes && done < EARLY_BYTES; done += HALO_CACHE_LINE)
        head->sends ? halo_prefetch_write(slot + done) : halo_prefetch_read(slot + done);
}

static halo_status acquire(halo_channel *head, bool *ready) {
    shm_channel *channel = (shm_channel *)head;
    *ready = caught_up(channel, 1);
    if (*ready && !channel->lent) warm(head, channel->count);
    return HALO_OK;
}

static void announce(shm_channel *channel, size_t length, bool lent) {
    channel->lent = lent;
    channel->control->note[channel->count % 2].length = length;
    channel->control->note[channel->count % 2].lent = lent;
    atomic_store_explicit(&channel->control->published, ++channel->count, memory_order_release);
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    shm_channel *channel = (shm_channel *)head;
    char *slot = head->ring[channel->count % 2];
    if (data != slot) memcpy(slot, data, length);
    announce(channel, length, false);
    /* The peer's message is yet to come, so now is the cheap time to prepare for the next. */
    if (caught_up(channel, 1)) warm(head, channel->count);
    return HALO_OK;
}

halo_status halo_shm_lend(halo_channel *head, char *const base[], const int arrays[], size_t length, bool *lent) {
    shm_channel *channel = (shm_channel *)head;
    *lent = true;
    for (int i = 0; i < channel->place.narrays && *lent; i++) *lent = halo_mapping_holds(channel->own, base[arrays[i]]);
    if (*lent) {
        uint64_t *offsets = offsets_of(channel, channel->count);
        for (int i = 0; i < channel->place.narrays; i++) offsets[i] = (uint64_t)(base[arrays[i]] - channel->own->base);
        announce(channel, length, true);
    } else if (channel->place.lazy) {
        HALO_TRY(halo_mapping_reserve(channel->peer, channel->place.slots, 2 * halo_ring_slot_bytes(head->bytes)));
        channel->place.lazy = false;
    }
    return HALO_OK;
}

bool halo_shm_borrow(const halo_channel *head, char *arrays[]) {
    const shm_channel *channel = (const shm_channel *)head;
    if (!channel->lent || channel->span != INT64_MIN) return false;
    const uint64_t *offsets = offsets_of(channel, channel->count - 1);
    for (int i = 0; i < channel->place.narrays; i++) arrays[i] = channel->peer->base + offsets[i];
    return true;
}

static halo_status post(halo_channel *head, void *data) {
    ((shm_channel *)head)->target = data;
    return HALO_OK;
}

static void take(shm_channel *channel) {
    const uint64_t message = channel->count++;
    const size_t length = channel->head.length = channel->control->note[message % 2].length;
    const char *from = channel->head.ring[message % 2];
    channel->lent = channel->control->note[message % 2].lent;
    if (channel->lent) {
        if (channel->span == INT64_MIN) return;
        from = channel->peer->base + *offsets_of(channel, message) + channel->span;
    } else {
        warm(&channel->head, message);
    }
    if (from != channel->target) memcpy(channel->target, from, length);
}

static halo_status poll(halo_channel *head, bool *done) {
    shm_channel *channel = (shm_channel *)head;
    if (head->sends) {
        *done = !channel->lent || caught_up(channel, 0);
    } else {
        *done = atomic_load_explicit(&channel->control->published, memory_order_acquire) > channel->count;
        if (*done) take(channel);
    }
    return HALO_OK;
}

static void release(halo_channel *head) {
    shm_channel *channel = (shm_channel *)head;
    atomic_store_explicit(&channel->control->released, ++channel->released, memory_order_release);
}

#define OPERATIONS .acquire = acquire, .publish = publish, .post = post, .poll = poll, .release = release

static halo_channel *open_ring(halo_pool *pool, shm_channel *channel, char *control, char *slots) {
    channel->control = (control_block *)control;
    channel->head.ring[0] = slots;
    channel->head.ring[1] = slots + halo_ring_slot_bytes(channel->head.bytes);
    return halo_pool_copy(pool, channel, 1, sizeof *channel);
}

halo_channel *halo_shm_channel(halo_pool *pool, halo_channel head, const halo_mapping *own, const halo_mapping *peer,
                               halo_ring_place place, int64_t span) {
    static const halo_transport transport = {.name = "shm", OPERATIONS};
    head.transport = &transport;
    shm_channel channel = {.head = head, .own = own, .peer = peer, .place = place, .span = span};
    char *arena = (head.sends ? peer : own)->base;
    return open_ring(pool, &channel, arena + place.control, arena + place.slots);
}

halo_channel *halo_ipc_channel(halo_pool *pool, halo_channel head, char *control, char *device_slots) {
    static const halo_transport transport = {.name = "ipc", OPERATIONS};
    head.transport = &transport;
    head.ring_on_device = true;
    shm_channel channel = {.head = head};
    return open_ring(pool, &channel, control, device_slots);
}
