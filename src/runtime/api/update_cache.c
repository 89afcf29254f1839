#include "runtime/api/update_cache.h"

#include "core/prefetch.h"
#include "runtime/exchange/exchange.h"
#include "transport/alarm.h"
#include "transport/lane.h"

#include <stdlib.h>

enum { RECENT_UPDATES = 8 }; /* whose plans are taken to be in the processor's cache */

int halo_update_free_lane(const halo_update_cache *cache) {
    size_t lane = 0;
    while (cache && lane < cache->updates.count && cache->updates.items[lane]->running) lane++;
    return (int)lane;
}

static halo_update_plan **bucket_of(const halo_update_cache *cache, uint64_t hash) {
    return &cache->buckets[hash & (cache->nbuckets - 1)];
}

halo_update_plan *halo_update_find(const halo_update_cache *cache, const halo_update_call *call) {
    if (!cache || cache->count == 0 || !halo_update_is_whole(call)) return NULL;
    const uint64_t hash = halo_update_hash(call);
    for (halo_update_plan *entry = *bucket_of(cache, hash); entry; entry = entry->next) {
        for (size_t at = HALO_CACHE_LINE; at < sizeof *entry + HALO_CACHE_LINE; at += HALO_CACHE_LINE)
            halo_prefetch_read((const char *)entry + at);
        if (entry->hash != hash) continue;
        if (cache->begun - entry->used > RECENT_UPDATES) halo_update_lines_fetch(&entry->lines);
        if (halo_update_is_like(&entry->call, call)) return entry;
    }
    return NULL;
}

const halo_update_plan *halo_update_find_serial(const halo_update_cache *cache, uint32_t serial) {
    for (size_t i = 0; i < cache->nbuckets; i++)
        for (const halo_update_plan *entry = cache->buckets[i]; entry; entry = entry->next)
            if (entry->serial == serial) return entry;
    return NULL;
}

static void insert(const halo_update_cache *cache, halo_update_plan *entry) {
    entry->next = *bucket_of(cache, entry->hash);
    *bucket_of(cache, entry->hash) = entry;
}

/* The buckets stay sparse, since each plan that a search passes is a miss in the processor's cache. */
static halo_status add_buckets(halo_update_cache *cache) {
    enum { BUCKETS_PER_PLAN = 4, FIRST_BUCKETS = 16 };
    const size_t had = cache->nbuckets, wanted = had ? 2 * had : FIRST_BUCKETS;
    if (BUCKETS_PER_PLAN * cache->count < had) return HALO_OK;
    halo_update_plan **old = cache->buckets, **buckets = (halo_update_plan **)halo_calloc(wanted, sizeof(void *));
    if (!buckets) return HALO_ERR_MEMORY;
    cache->buckets = buckets;
    cache->nbuckets = wanted;
    for (size_t i = 0; i < had; i++) {
        for (halo_update_plan *entry; (entry = old[i]); insert(cache, entry)) old[i] = entry->next;
    }
    free((void *)old);
    return HALO_OK;
}

halo_status halo_update_make_room(halo_grid *grid, int lane) {
    if (!grid->updates && !(grid->updates = halo_calloc(1, sizeof *grid->updates))) return HALO_ERR_MEMORY;
    halo_update_cache *cache = grid->updates;
    HALO_TRY(add_buckets(cache));
    if ((size_t)lane < cache->updates.count) return HALO_OK;
    halo_update *update = halo_calloc(1, sizeof *update);
    halo_lane *made = halo_lane_create(&grid->ctx->network, &grid->ctx->options);
    if (!update || !made || HALO_PUSH(&cache->updates, update) != HALO_OK) {
        halo_lane_close(made);
        free(update);
        return HALO_ERR_MEMORY;
    }
    update->grid = grid;
    update->lane = made;
    return HALO_OK;
}

halo_status halo_update_fail_grid(halo_grid *grid, halo_status status) {
    halo_update_cache *cache = grid->updates;
    (void)halo_failure_keep(&cache->failure, status);
    for (size_t i = 0; i < cache->updates.count; i++) halo_alarm_raise_lane(cache->updates.items[i]->lane);
    return status;
}

halo_status halo_update_vacate(halo_update *update) {
    if (!update->on_device) return HALO_OK;
    halo_exchange *exchange = halo_update_exchange(update->on_device);
    update->on_device = NULL;
    const halo_status status = halo_exchange_suspend(exchange);
    halo_exchange_resume(exchange);
    return status == HALO_OK ? HALO_OK : halo_update_fail_grid(update->grid, status);
}

static halo_update *update_of(const halo_update_cache *cache, const halo_update_plan *entry) {
    return cache->updates.items[entry->call.lane];
}

static void drop(halo_update *update, halo_update_plan *entry, bool retire) {
    if (update->on_device == entry) (void)halo_update_vacate(update);
    halo_update_plan_free(entry, retire);
}

static void remove_at(halo_update_cache *cache, halo_update_plan **place, bool retire) {
    halo_update_plan *entry = *place;
    halo_update *update = update_of(cache, entry);
    *place = entry->next;
    cache->count--;
    if (update->running == entry)
        update->is_forgotten = true;
    else
        drop(update, entry, retire);
}

/* All ranks drop the same plan, whatever is in flight. This is a collective call, which may wait for the GPU. */
static void drop_oldest(halo_update_cache *cache) {
    halo_update_plan **oldest = NULL;
    for (size_t i = 0; i < cache->nbuckets; i++)
        for (halo_update_plan **place = &cache->buckets[i]; *place; place = &(*place)->next)
            if (!oldest || (*place)->used < (*oldest)->used ||
                ((*place)->used == (*oldest)->used && (*place)->serial < (*oldest)->serial))
                oldest = place;
    if (oldest) remove_at(cache, oldest, false);
}

void halo_update_keep(halo_grid *grid, halo_update_plan *entry) {
    halo_update_cache *cache = grid->updates;
    if ((int64_t)cache->count == grid->ctx->options.update_cache) drop_oldest(cache);
    entry->hash = halo_update_hash(&entry->call);
    entry->serial = cache->serials++;
    entry->used = cache->begun;
    insert(cache, entry);
    cache->count++;
}

void halo_update_release(halo_update *update) {
    if (update->is_forgotten) drop(update, update->running, false);
    update->is_forgotten = false;
    update->running = NULL;
}

void halo_grid_forget_updates(halo_grid *grid) {
    halo_update_cache *cache = grid->updates;
    for (size_t i = 0; cache && i < cache->nbuckets; i++)
        while (cache->buckets[i]) remove_at(cache, &cache->buckets[i], true);
}

halo_status halo_grid_close_updates(halo_grid *grid) {
    halo_update_cache *cache = grid->updates;
    if (!cache) return HALO_OK;
    halo_update **const first = cache->updates.items;
    /* After MPI's end, an update can never be ended. */
    for (size_t i = 0; i < cache->updates.count; i++)
        if (first[i]->running && halo_mpi_alive())
            return HALO_FAIL(HALO_ERR_STATE, "%s is in flight, and awaits its end",
                             first[i]->running->plan->meter->label);
    /* What the device may still read is retired with the lane. */
    for (size_t i = 0; i < cache->updates.count; i++) first[i]->on_device = NULL;
    halo_grid_forget_updates(grid);
    for (size_t i = 0; i < cache->updates.count; i++) {
        halo_update_release(first[i]);
        halo_lane_close(first[i]->lane);
        free(first[i]);
    }
    free((void *)first);
    free((void *)cache->buckets);
    free(cache);
    grid->updates = NULL;
    return HALO_OK;
}
