/* Ready and await on the layers of one array, from any thread. The layers lie within the view. */
#ifndef HALO_RUNTIME_EXCHANGE_SWEEP_H
#define HALO_RUNTIME_EXCHANGE_SWEEP_H

#include "core/prefetch.h"
#include "runtime/exchange/sweep_state.h"

/* Returns -1; or a layer that is ready already, and then it has changed nothing. */
int64_t halo_sweep_ready(halo_exchange *exchange, int index, int64_t first, int64_t end);

/* Runs the group that a layer has completed. */
void halo_sweep_pack(halo_exchange *exchange, int index, int64_t layer);

/* These two take an own layer. */
static inline bool halo_layer_is_ready(const halo_sweep_block *block, int64_t layer) {
    return block->groups[block->bits[layer] / 64].ready >> block->bits[layer] % 64 & 1;
}

/* False if it was ready already. */
static inline bool halo_layer_make_ready(const halo_sweep_block *block, int64_t layer) {
    halo_group_state *group = &block->groups[block->bits[layer] / 64];
    const int place = (int)(block->bits[layer] % 64);
    const uint64_t bit = (uint64_t)1 << place,
                   before = atomic_fetch_or_explicit(&group->ready, bit, memory_order_acq_rel);
    /* The peer's core has these lines. They cross a few at a time, while the stencil computes. */
    for (const halo_layer_target *to = group->first_layer; to < group->first_layer + HALO_GROUP_TARGETS; to++)
        for (int64_t at = 0; at < to->bytes; at += HALO_CACHE_LINE)
            halo_prefetch_write(to->first + place * to->bytes + at);
    if (before == ~bit) halo_sweep_pack(block->exchange, block->array, layer);
    return !(before & bit);
}

static inline bool halo_layers_are_awaited(const halo_sweep_block *block, int64_t first, int64_t end) {
    while (first < end && atomic_load_explicit(&block->awaited[first], memory_order_acquire) == HALO_LAYER_DONE)
        first++;
    return first == end;
}

/*
 * It fails with the exchange's failure, with a timeout, or with HALO_ERR_STATE where it could never return. `runner` is
 * HALO_RUNNER_TEAM unless the thread is known to be one that may call MPI.
 */
halo_status halo_sweep_await(halo_exchange *exchange, int index, int64_t first, int64_t end, halo_runner runner);

/* Whether the program may read what a receive brings. The caller holds the lock. */
bool halo_sweep_has_arrived(const halo_exchange *exchange, int message);

#endif
