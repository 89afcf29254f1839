#include "transport/ring.h"

#include "core/prefetch.h"

#include <assert.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

/* Processors fetch cache lines in pairs, so what different ranks write is kept this far apart. */
enum { APART = 2 * HALO_CACHE_LINE };

/* The start of a slot is claimed all at once, because the loops prefetch only from some way in. */
enum { EARLY_BYTES = 8192, CLAIM_BYTES = 4 * HALO_CACHE_LINE };

typedef struct {
    _Atomic uint64_t published; /* the messages so far, the one in this slot included */
    uint64_t length, lent;
    uint64_t credit; /* the messages that the sender has released in the paired ring */
} slot_signal;

typedef struct {
    alignas(APART) _Atomic uint64_t released;          /* the receiver writes this; the sender, the rest */
    alignas(HALO_CACHE_LINE) _Atomic uint64_t revoked; /* the sender has failed, and its arrays may have changed */
    alignas(APART) slot_signal signals[2];             /* for slots that cannot hold their own */
    uint64_t lent_offsets[]; /* of each array in the sender's arena, for one slot and then the other */
} control_block;

typedef struct ring_end {
    halo_channel head;
    uint64_t count;    /* messages that this end has published, or seen arrive */
    uint64_t released; /* as far as this end knows */
    slot_signal *signals[2];
    control_block *control;
    struct ring_end *paired;
    char *target;
    size_t early_bytes;
    bool lent; /* the latest message */
    halo_mapping *own, *peer;
    halo_ring_place place;
    char *borrowed[]; /* the arrays of the latest message, if it was lent */
} ring_end;

static size_t signal_offset(size_t message_bytes) {
    return halo_round_up(message_bytes, sizeof(slot_signal));
}

size_t halo_ring_control_bytes(int narrays) {
    return halo_round_up(offsetof(control_block, lent_offsets) + 2 * (size_t)narrays * sizeof(uint64_t), APART);
}

size_t halo_ring_slots_bytes(size_t message_bytes) {
    return 2 * halo_round_up(signal_offset(message_bytes) + sizeof(slot_signal), APART);
}

static uint64_t *offsets_of(const ring_end *end, uint64_t message) {
    return &end->control->lent_offsets[message % 2 * (uint64_t)end->place.narrays];
}

/* Whether the receiver has released all but `allowed` messages. The counter is read only if the answer needs it. */
static bool caught_up(ring_end *end, uint64_t allowed) {
    if (end->count - end->released > allowed)
        end->released = atomic_load_explicit(&end->control->released, memory_order_acquire);
    return end->count - end->released <= allowed;
}

/*
 * Takes the lines of the next slot back from the receiver's core, so that packing does not wait for them. That is done
 * as soon as the slot is free, and again at start, since the program may have pushed them out meanwhile.
 */
static void claim_next(const ring_end *end) {
    if (end->lent) return;
    const char *at = end->head.ring[end->count % 2];
    for (const char *const stop = at + end->early_bytes; at < stop; at += CLAIM_BYTES) {
        halo_prefetch_write(at), halo_prefetch_write(at + HALO_CACHE_LINE);
        halo_prefetch_write(at + APART), halo_prefetch_write(at + APART + HALO_CACHE_LINE);
    }
}

static halo_status acquire(halo_channel *head, bool *ready) {
    *ready = caught_up((ring_end *)head, 1);
    if (*ready) claim_next((ring_end *)head);
    return HALO_OK;
}

static void announce(ring_end *end, size_t length, bool lent) {
    assert(end->count - end->released <= 1 && length <= end->head.bytes);
    slot_signal *signal = end->signals[end->count % 2];
    signal->length = length;
    end->lent = lent;
    signal->lent = lent;
    signal->credit = end->paired ? end->paired->released : 0;
    atomic_store_explicit(&signal->published, ++end->count, memory_order_release);
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    ring_end *end = (ring_end *)head;
    char *slot = head->ring[end->count % 2];
    if (data != slot) memcpy(slot, data, length);
    announce(end, length, false);
    /* The peer's message is about due, so its signal can cross while this rank does its own copies. */
    if (end->paired) halo_prefetch_read((const char *)end->paired->signals[end->paired->count % 2]);
    if (!end->paired && caught_up(end, 1)) claim_next(end);
    return HALO_OK;
}

static halo_status lend(halo_channel *head, char *const base[], const int arrays[], size_t length, bool *lent) {
    ring_end *end = (ring_end *)head;
    *lent = true;
    uint64_t *offsets = offsets_of(end, end->count);
    for (int i = 0; i < end->place.narrays && *lent; i++) {
        size_t offset = offsets[i];
        *lent = halo_mapping_find(end->own, base[arrays[i]], &offset);
        /* Arrays seldom move, and a line that is only read stays in both caches. */
        if (offsets[i] != offset) offsets[i] = offset;
    }
    if (*lent) {
        announce(end, length, true);
    } else if (end->place.lazy) {
        HALO_TRY(halo_mapping_reserve(end->peer, end->place.slots, halo_ring_slots_bytes(head->bytes)));
        end->place.lazy = false;
    }
    return HALO_OK;
}

static bool borrow(const halo_channel *head, char *arrays[]) {
    const ring_end *end = (const ring_end *)head;
    if (!end->lent || head->loan.span != HALO_NO_SPAN) return false;
    for (int i = 0; i < end->place.narrays; i++) arrays[i] = end->borrowed[i];
    return true;
}

static halo_status post(halo_channel *head, void *data) {
    ((ring_end *)head)->target = data;
    return HALO_OK;
}

static bool revoke_loan(halo_channel *head) {
    ring_end *end = (ring_end *)head;
    if (head->sends && end->lent && !caught_up(end, 0)) (void)atomic_exchange(&end->control->revoked, 1);
    return true;
}

/* Both ends modify the word, so that either the receiver's reads come before the sender's next writes, or it knows. */
static halo_status check_loan(const ring_end *end) {
    if (atomic_fetch_or(&end->control->revoked, 0) == 0) return HALO_OK;
    return halo_peer_has_failed(end->head.peer);
}

/* Apart, so that a poll that finds nothing saves no registers. */
__attribute__((noinline)) static halo_status take_loan(ring_end *end, uint64_t message) {
    /* The arrays may even have been freed. */
    if (atomic_load_explicit(&end->control->revoked, memory_order_relaxed)) return check_loan(end);
    const uint64_t *offsets = offsets_of(end, message);
    for (int i = 0; i < end->place.narrays; i++) {
        const halo_status status = halo_mapping_resolve(end->peer, offsets[i], &end->borrowed[i]);
        if (status != HALO_OK)
            return HALO_FAIL(status, "the arrays of rank %d cannot be read in place: %s", end->head.peer,
                             halo_last_error());
    }
    if (end->head.loan.span != HALO_NO_SPAN)
        memcpy(end->target, end->borrowed[0] + end->head.loan.span, end->head.length);
    return HALO_OK;
}

static halo_status take(ring_end *end, const slot_signal *signal) {
    const uint64_t message = end->count++;
    const char *from = end->head.ring[message % 2];
    end->head.length = signal->length;
    end->lent = signal->lent;
    if (end->paired && signal->credit > end->paired->released) end->paired->released = signal->credit;
    if (end->lent) return take_loan(end, message);
    if (from != end->target) memcpy(end->target, from, end->head.length);
    return HALO_OK;
}

static halo_status poll(halo_channel *head, bool *done) {
    ring_end *end = (ring_end *)head;
    if (head->sends) {
        *done = !(end->lent || end->place.shared) || caught_up(end, 0);
    } else {
        const slot_signal *signal = end->signals[end->count % 2];
        *done = atomic_load_explicit(&signal->published, memory_order_acquire) > end->count;
        if (*done) return take(end, signal);
    }
    return HALO_OK;
}

static halo_status release(halo_channel *head) {
    ring_end *end = (ring_end *)head;
    assert(end->released < end->count);
    if (end->lent) HALO_TRY(check_loan(end));
    atomic_store_explicit(&end->control->released, ++end->released, memory_order_release);
    /* The message that was just read has brought the credit for the next slot. */
    if (end->paired && end->paired->count - end->paired->released <= 1) claim_next(end->paired);
    return HALO_OK;
}

static size_t early_bytes_for(size_t bytes) {
    return (bytes < EARLY_BYTES ? bytes : EARLY_BYTES) / CLAIM_BYTES * CLAIM_BYTES;
}

/* A message that is shorter than its slot lies at the end, where it may share a line with the signal. */
static void fit(halo_channel *head, size_t bytes, bool one_way) {
    (void)one_way;
    ring_end *end = (ring_end *)head;
    const size_t back = signal_offset(head->bytes) - (head->bytes - bytes) / HALO_CACHE_LINE * HALO_CACHE_LINE;
    for (int i = 0; i < 2; i++) head->ring[i] = (char *)end->signals[i] - back;
    end->early_bytes = early_bytes_for(bytes);
}

#define OPERATIONS                                                                                                     \
    .polls_cheaply = true, .acquire = acquire, .publish = publish, .post = post, .poll = poll, .release = release

halo_status halo_ring_open(halo_pool *pool, halo_mapping *own, halo_mapping *peer, halo_ring_place place,
                           char *device_slots, halo_channel **channel) {
    static const halo_channel_ops on_host = {
        "shm", HALO_RING_HOST, OPERATIONS, .lend = lend, .borrow = borrow, .cancel = revoke_loan, .fit = fit};
    static const halo_channel_ops on_device = {"ipc", HALO_RING_DEVICE, OPERATIONS};
    const halo_channel *wanted = *channel;
    halo_mapping *receivers = wanted->sends ? peer : own;
    char *control, *slots = device_slots;
    HALO_TRY(halo_mapping_resolve(receivers, place.control, &control));
    if (!device_slots) HALO_TRY(halo_mapping_resolve(receivers, place.slots, &slots));
    ring_end *end = halo_pool_alloc(pool, 1, sizeof *end + (size_t)place.narrays * sizeof end->borrowed[0]);
    if (!end) return HALO_ERR_MEMORY;
    *end = (ring_end){*wanted, .control = (control_block *)control, .own = own, .peer = peer, .place = place};
    end->head.ops = device_slots ? &on_device : &on_host;
    end->head.loan.narrays = place.narrays;
    if (!device_slots && !place.shared) end->early_bytes = early_bytes_for(wanted->bytes);
    if (!wanted->sends) atomic_init(&end->control->released, 0);
    if (!wanted->sends) atomic_init(&end->control->revoked, 0);
    for (size_t i = 0; i < 2; i++) {
        char *slot = place.shared ? slots : slots + i * halo_ring_slots_bytes(wanted->bytes) / 2;
        end->head.ring[i] = slot;
        end->signals[i] = device_slots || place.lazy || place.shared
                              ? &end->control->signals[i]
                              : (slot_signal *)(slot + signal_offset(wanted->bytes));
        if (!wanted->sends) atomic_init(&end->signals[i]->published, 0);
    }
    *channel = &end->head;
    return HALO_OK;
}

void halo_ring_pair(halo_channel *send, halo_channel *recv) {
    assert(send->sends && !recv->sends && send->peer == recv->peer);
    ((ring_end *)send)->paired = (ring_end *)recv;
    ((ring_end *)recv)->paired = (ring_end *)send;
}
