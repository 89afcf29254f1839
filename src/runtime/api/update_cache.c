#include "runtime/api/update_cache.h"

#include "core/prefetch.h"
#include "runtime/exchange/exchange.h"
#include "transport/lane.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_UPDATES = 8 }; /* whose plans are taken to be in the processor's cache */

int halo_update_free_lane(const halo_update_cache *cache) {
    size_t lane = 0;
    while (cache && lane < cache->updates.count && cache->updates.items[lane]->running) lane++;
    return (int)lane;
}

static halo_update_site **bucket_of(const halo_update_cache *cache, uint64_t hash) {
    return &cache->buckets[hash & (cache->nbuckets - 1)];
}

halo_update_site *halo_update_find(const halo_update_cache *cache, const halo_update_call *call) {
    if (!cache || cache->count == 0 || !halo_update_is_whole(call)) return NULL;
    const uint64_t hash = halo_update_hash(call);
    for (halo_update_site *site = *bucket_of(cache, hash); site; site = site->next) {
        if (site->hash != hash) continue;
        const halo_update_plan *plan = site->plan;
        halo_prefetch_write((const char *)site->meter->value);
        for (size_t at = 0; at < sizeof *plan + HALO_CACHE_LINE; at += HALO_CACHE_LINE)
            halo_prefetch_read((const char *)plan + at);
        if (cache->begun - plan->used > RECENT_UPDATES) halo_update_lines_fetch(&plan->lines);
        const bool same_name = call->name ? site->has_name && strcmp(site->name, call->name) == 0 : !site->has_name;
        if (same_name && halo_update_is_like(&plan->call, call)) return site;
    }
    return NULL;
}

halo_update_plan *halo_update_find_plan(const halo_update_cache *cache, const halo_update_call *call) {
    for (size_t i = 0; i < cache->nbuckets; i++)
        for (const halo_update_site *site = cache->buckets[i]; site; site = site->next)
            if (halo_update_is_like(&site->plan->call, call)) return site->plan;
    return NULL;
}

const halo_update_site *halo_update_find_serial(const halo_update_cache *cache, uint32_t serial) {
    for (size_t i = 0; i < cache->nbuckets; i++)
        for (const halo_update_site *site = cache->buckets[i]; site; site = site->next)
            if (site->serial == serial) return site;
    return NULL;
}

static void insert(const halo_update_cache *cache, halo_update_site *site) {
    site->next = *bucket_of(cache, site->hash);
    *bucket_of(cache, site->hash) = site;
}

/* The buckets stay sparse, since each site that a search passes is a miss in the processor's cache. */
static halo_status add_buckets(halo_update_cache *cache) {
    enum { BUCKETS_PER_SITE = 4, FIRST_BUCKETS = 16 };
    const size_t had = cache->nbuckets, wanted = had ? 2 * had : FIRST_BUCKETS;
    if (BUCKETS_PER_SITE * cache->count < had) return HALO_OK;
    halo_update_site **old = cache->buckets, **buckets = (halo_update_site **)halo_calloc(wanted, sizeof(void *));
    if (!buckets) return HALO_ERR_MEMORY;
    cache->buckets = buckets;
    cache->nbuckets = wanted;
    for (size_t i = 0; i < had; i++) {
        for (halo_update_site *site; (site = old[i]); insert(cache, site)) old[i] = site->next;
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

bool halo_update_has_failed_lane(const halo_update_cache *cache) {
    bool has_failed = false;
    for (size_t i = 0; i < cache->updates.count; i++) {
        if (cache->updates.items[i]->running) return false;
        has_failed |= cache->updates.items[i]->lane->failure.status != HALO_OK;
    }
    return has_failed;
}

void halo_update_catch_up(halo_update_cache *cache, uint64_t begun) {
    if (begun == cache->begun) return;
    cache->begun = begun;
    for (size_t i = 0; i < cache->updates.count; i++) cache->updates.items[i]->lane->abandoned = begun;
}

halo_status halo_update_vacate(halo_update *update) {
    if (!update->on_device) return HALO_OK;
    halo_exchange *exchange = halo_update_exchange(update->on_device);
    update->on_device = NULL;
    const halo_status status = halo_exchange_suspend(exchange);
    halo_exchange_resume(exchange);
    if (status == HALO_OK) return HALO_OK;
    update->lane->is_fragile = true;
    halo_lane_abandon(update->lane, status);
    return status;
}

static halo_update *update_of(const halo_update_cache *cache, const halo_update_site *site) {
    return cache->updates.items[site->plan->call.lane];
}

static void drop(halo_update *update, halo_update_site *site, bool retire) {
    if (update->on_device == site->plan) (void)halo_update_vacate(update);
    halo_update_site_free(site, retire);
}

static void remove_at(halo_update_cache *cache, halo_update_site **place, bool retire) {
    halo_update_site *site = *place;
    halo_update *update = update_of(cache, site);
    *place = site->next;
    cache->count--;
    if (update->running == site)
        update->is_forgotten = true;
    else
        drop(update, site, retire);
}

/* All ranks drop the same site, whatever is in flight. This is a collective call, which may wait for the GPU. */
static void drop_oldest(halo_update_cache *cache) {
    halo_update_site **oldest = NULL;
    for (size_t i = 0; i < cache->nbuckets; i++)
        for (halo_update_site **place = &cache->buckets[i]; *place; place = &(*place)->next)
            if (!oldest || (*place)->used < (*oldest)->used ||
                ((*place)->used == (*oldest)->used && (*place)->serial < (*oldest)->serial))
                oldest = place;
    if (oldest) remove_at(cache, oldest, false);
}

void halo_update_keep(halo_grid *grid, halo_update_site *site) {
    halo_update_cache *cache = grid->updates;
    if ((int64_t)cache->count == grid->ctx->options.update_cache) drop_oldest(cache);
    const halo_update_call call = halo_update_site_call(site);
    site->hash = halo_update_hash(&call);
    site->serial = cache->serials++;
    if (site->meter == site->plan->plan->meter) site->plan->serial = site->serial;
    site->used = cache->begun;
    insert(cache, site);
    cache->count++;
}

void halo_update_release(halo_update *update) {
    if (update->running && update->is_forgotten) drop(update, update->running, false);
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
            return HALO_FAIL(HALO_ERR_STATE, "%s is in flight, and awaits its end", first[i]->running->meter->label);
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
