/*
 * Two threads at the two ends of a ring. It is plain C with no MPI, so that it can be built for ThreadSanitizer and
 * for other processors. The sender fills a slot, has it copied, or lends its array, and changes that array as soon
 * as the transport says it may.
 */
#include "transport/shm.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORDS = 300, BYTES = WORDS * sizeof(uint64_t), MESSAGES = 20000 };
enum { FILLED, COPIED, LENT, WAYS };

#define EXPECT(condition) ((condition) ? (void)0 : stop(#condition, __LINE__))

static halo_arena arena;
static uint64_t *shared_array;
static atomic_uint_least64_t released;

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

static void *send_all(void *argument) {
    halo_channel *channel = argument;
    uint64_t private_array[WORDS];
    for (uint64_t message = 0; message < MESSAGES; message++) {
        const int way = (int)(mix(message, WORDS + 1) % WAYS);
        uint64_t *array = way == LENT ? shared_array : private_array;
        wait_until(halo_channel_acquire, channel);
        EXPECT(message < atomic_load_explicit(&released, memory_order_relaxed) + 2);
        for (size_t i = 0; i < WORDS; i++) array[i] = mix(message, i);

        const size_t length = words_of(message) * sizeof(uint64_t);
        bool lent;
        EXPECT(halo_shm_lend(channel, (char *[]){(char *)array}, (int[]){0}, length, &lent) == HALO_OK);
        EXPECT(lent == (way == LENT));
        uint64_t *data = way == FILLED ? (uint64_t *)channel->ring[message % 2] : array;
        for (size_t i = 0; way == FILLED && i < WORDS; i++) data[i] = array[i];
        if (!lent) EXPECT(channel->transport->publish(channel, data, length) == HALO_OK);
        wait_until(channel->transport->poll, channel);
        for (size_t i = 0; i < WORDS; i++) array[i] = 0;
    }
    return NULL;
}

static void receive_all(halo_channel *channel) {
    uint64_t private_array[WORDS];
    for (uint64_t message = 0; message < MESSAGES; message++) {
        char *data = mix(message, WORDS + 2) % 2 ? channel->ring[message % 2] : (char *)private_array;
        EXPECT(channel->transport->post(channel, data) == HALO_OK);
        wait_until(channel->transport->poll, channel);
        (void)halo_shm_borrow(channel, &data);
        if (mix(message, WORDS + 3) % 16 == 0) (void)sched_yield();
        EXPECT(channel->length == words_of(message) * sizeof(uint64_t));
        for (size_t i = 0; i < words_of(message); i++) EXPECT(((const uint64_t *)data)[i] == mix(message, i));
        /* Relaxed, so that it adds no ordering to the ring's own. */
        atomic_store_explicit(&released, message + 1, memory_order_relaxed);
        halo_channel_release(channel);
    }
}

static size_t lease(size_t bytes) {
    halo_lease range;
    EXPECT(halo_arena_lease(&arena, bytes, &range) == HALO_OK);
    EXPECT(halo_mapping_reserve(&arena.mapping, range.offset, range.bytes) == HALO_OK);
    return range.offset;
}

static void run(int64_t span) {
    const halo_ring_place place = {lease(halo_ring_control_bytes(1)), lease(2 * halo_ring_slot_bytes(BYTES)), 1, true};
    halo_pool pool = {0};
    halo_channel *ends[2];
    for (int sends = 0; sends < 2; sends++) {
        const halo_channel head = {.sends = sends, .bytes = BYTES};
        ends[sends] = halo_shm_channel(&pool, head, &arena.mapping, &arena.mapping, place, span);
        EXPECT(ends[sends]);
    }
    atomic_store(&released, 0);
    pthread_t sender;
    EXPECT(pthread_create(&sender, NULL, send_all, ends[1]) == 0);
    receive_all(ends[0]);
    pthread_join(sender, NULL);
    halo_pool_clear(&pool);
}

int main(void) {
    EXPECT(halo_arena_open(&arena, 2) == HALO_OK);
    shared_array = (uint64_t *)(arena.mapping.base + lease(BYTES));
    run(INT64_MIN);
    run(0);
    halo_arena_close(&arena);
    (void)printf("%d messages arrived whole and in order\n", 2 * MESSAGES);
    return 0;
}
