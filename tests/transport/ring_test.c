/*
 * Two threads at the two ends of a ring. It is plain C with no MPI, so that it can be built for ThreadSanitizer and
 * for other processors. The sender fills a slot, has it copied, or lends its array, and changes that array as soon
 * as the transport says it may. In the last run, two rings carry each other's credits.
 */
#include "transport/ring.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 300, BYTES = WORDS * sizeof(uint64_t), MESSAGES = 20000 };
enum { FILLED, COPIED, LENT, WAYS };

#define EXPECT(condition) ((condition) ? (void)0 : stop(#condition, __LINE__))

static halo_arena arena;
static uint64_t *shared_array;
static atomic_uint_least64_t released[2]; /* of the messages from each side */

static void stop(const char *condition, int line) {
    (void)fprintf(stderr, "line %d: %s is false. %s\n", line, condition, halo_last_error());
    _Exit(1);
}

static uint64_t mix(uint64_t message, uint64_t salt) {
    const uint64_t product = (message * 1000003 + salt + 1) * 0x9e3779b97f4a7c15U;
    return product ^ product >> 31;
}

static size_t words_of(uint64_t message) {
    return mix(message, WORDS) % (WORDS + 1);
}

static void wait_until(halo_status (*ask)(halo_channel *, bool *), halo_channel *channel) {
    for (bool yes = false;; (void)sched_yield()) {
        EXPECT(ask(channel, &yes) == HALO_OK);
        if (yes) return;
    }
}

static void send_one(halo_channel *channel, uint64_t message, int from) {
    const int way = (int)(mix(message, WORDS + 1) % (channel->loan.narrays > 0 ? WAYS : LENT));
    uint64_t private_array[WORDS], *array = way == LENT ? shared_array : private_array;
    wait_until(halo_channel_acquire, channel);
    EXPECT(message < atomic_load_explicit(&released[from], memory_order_relaxed) + 2);
    for (size_t i = 0; i < WORDS; i++) array[i] = mix(message, i);

    const size_t length = words_of(message) * sizeof(uint64_t);
    bool lent = false;
    if (channel->loan.narrays > 0)
        EXPECT(channel->ops->lend(channel, (char *[]){(char *)array}, (int[]){0}, length, &lent) == HALO_OK);
    EXPECT(lent == (way == LENT));
    uint64_t *data = way == FILLED ? (uint64_t *)channel->ring[message % 2] : array;
    for (size_t i = 0; way == FILLED && i < WORDS; i++) data[i] = array[i];
    if (!lent) EXPECT(channel->ops->publish(channel, data, length) == HALO_OK);
    wait_until(channel->ops->poll, channel);
    for (size_t i = 0; i < WORDS; i++) array[i] = 0;
}

static void receive_one(halo_channel *channel, uint64_t message, int from) {
    uint64_t private_array[WORDS];
    char *data = mix(message, WORDS + 2) % 2 ? channel->ring[message % 2] : (char *)private_array;
    EXPECT(channel->ops->post(channel, data) == HALO_OK);
    wait_until(channel->ops->poll, channel);
    (void)channel->ops->borrow(channel, &data);
    if (mix(message, WORDS + 3) % 16 == 0) (void)sched_yield();
    EXPECT(channel->length == words_of(message) * sizeof(uint64_t));
    for (size_t i = 0; i < words_of(message); i++) EXPECT(((const uint64_t *)data)[i] == mix(message, i));
    /* Relaxed, so that it adds no ordering to the ring's own. */
    atomic_store_explicit(&released[from], message + 1, memory_order_relaxed);
    EXPECT(halo_channel_release(channel) == HALO_OK);
}

/* One thread's ends. Either may be NULL. */
typedef struct {
    int number;
    halo_channel *send, *recv;
} side;

/* With both ends, a side sends a message ahead of the one that it reads, so that the credits it gets are stale. */
static void *run_side(void *argument) {
    const side *own = argument;
    const uint64_t lead = own->send && own->recv && own->number == 0;
    for (uint64_t message = 0; message < MESSAGES + lead; message++) {
        if (own->send && message < MESSAGES) send_one(own->send, message, own->number);
        if (own->recv && message >= lead) receive_one(own->recv, message - lead, 1 - own->number);
    }
    return NULL;
}

static size_t lease(size_t bytes) {
    halo_lease range;
    EXPECT(halo_arena_lease(&arena, bytes, &range) == HALO_OK);
    EXPECT(halo_mapping_reserve(&arena.mapping, range.offset, range.bytes) == HALO_OK);
    return range.offset;
}

static void open_ring(halo_pool *pool, int narrays, int64_t span, bool lazy, side *from, side *to) {
    const halo_ring_place place = {lease(halo_ring_control_bytes(narrays)), lease(halo_ring_slots_bytes(BYTES)),
                                   narrays, lazy};
    /* A ring may get the memory of one that is gone. */
    memset(halo_arena_at(&arena, place.control), 1, halo_ring_control_bytes(narrays));
    memset(halo_arena_at(&arena, place.slots), 1, halo_ring_slots_bytes(BYTES));
    halo_channel wanted = {.bytes = BYTES, .loan.span = span};
    to->recv = from->send = &wanted;
    EXPECT(halo_ring_open(pool, &arena.mapping, &arena.mapping, place, NULL, &to->recv) == HALO_OK);
    wanted.sends = true;
    EXPECT(halo_ring_open(pool, &arena.mapping, &arena.mapping, place, NULL, &from->send) == HALO_OK);
    atomic_store(&released[from->number], 0);
}

static void run(int64_t span, bool lazy, bool paired) {
    halo_pool pool = {0};
    side sides[] = {{.number = 0}, {.number = 1}};
    open_ring(&pool, !paired, span, lazy, &sides[0], &sides[1]);
    if (paired) open_ring(&pool, 0, span, lazy, &sides[1], &sides[0]);
    for (int i = 0; paired && i < 2; i++) halo_ring_pair(sides[i].send, sides[i].recv);
    pthread_t other;
    EXPECT(pthread_create(&other, NULL, run_side, &sides[0]) == 0);
    run_side(&sides[1]);
    pthread_join(other, NULL);
    halo_pool_clear(&pool);
}

int main(void) {
    EXPECT(halo_arena_open(&arena, 2) == HALO_OK);
    shared_array = (uint64_t *)halo_arena_at(&arena, lease(BYTES));
    run(HALO_NO_SPAN, false, false);
    run(0, true, false);
    run(HALO_NO_SPAN, false, true);
    halo_arena_close(&arena);
    (void)printf("%d messages arrived whole and in order\n", 4 * MESSAGES);
    return 0;
}
