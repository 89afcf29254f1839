#include "store.h"

#include "failure.h"
#include "gpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Where a block is in the table, or would be. */
static int64_t *probe(const cannon_store *store, int row, int column) {
    const uint64_t mask = (uint64_t)store->table_size - 1;
    uint64_t hash = ((uint64_t)row << 32 | (uint64_t)column) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    for (uint64_t at = hash >> 24;; at++) {
        int64_t *cell = &store->table[at & mask];
        if (*cell == 0) return cell;
        const cannon_entry *entry = &store->entries[*cell - 1];
        if (entry->row == row && entry->column == column) return cell;
    }
}

static bool out_of_memory(const cannon_store *store) {
    return cannon_fail("this rank has no memory for another block of %d by %d", store->rows, store->columns);
}

static bool grow_table(cannon_store *store) {
    const int64_t size = store->table_size ? 2 * store->table_size : 2;
    cannon_entry *entries = realloc(store->entries, size / 2 * sizeof *entries);
    if (entries) store->entries = entries;
    int64_t *table = entries ? calloc(size, sizeof *table) : NULL;
    if (!table) return out_of_memory(store);
    free(store->table);
    store->table = table;
    store->table_size = size;
    for (int64_t slot = 0; slot < store->count; slot++)
        *probe(store, entries[slot].row, entries[slot].column) = slot + 1;
    return true;
}

/* A sparse C grows during the multiply, where the faults on small pages can cost as much as the products. */
static void prefer_huge_pages(char *data, size_t bytes) {
    const size_t offset = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= (size_t)4 << 20) madvise(data - offset, offset + bytes, MADV_HUGEPAGE);
}

static bool grow_values(cannon_store *store) {
    const int64_t room = store->room + store->room / 2 + 1;
    char *values = realloc(store->values, room * store->block_bytes);
    if (!values) return out_of_memory(store);
    prefer_huge_pages(values, room * store->block_bytes);
    store->values = values;
    store->room = room;
    return true;
}

static bool make_room(cannon_store *store) {
    if (*store->bytes_left < (double)store->block_bytes) return out_of_memory(store);
    return (2 * store->count < store->table_size || grow_table(store)) &&
           (store->count < store->room || grow_values(store));
}

int64_t cannon_store_find(const cannon_store *store, int row, int column) {
    return store->count ? *probe(store, row, column) - 1 : -1;
}

int64_t cannon_store_touch(cannon_store *store, int row, int column) {
    int64_t slot = cannon_store_find(store, row, column);
    if (slot >= 0) return slot;
    if (!make_room(store)) return -1;
    slot = store->count++;
    *store->bytes_left -= (double)store->block_bytes;
    store->entries[slot] = (cannon_entry){row, column, slot, 0};
    *probe(store, row, column) = slot + 1;
    memset(store->values + slot * store->block_bytes, 0, store->block_bytes);
    return slot;
}

bool cannon_store_move(cannon_store *store, halo_context *ctx, cannon_place place, size_t bytes) {
    void *values = NULL;
    if (place == CANNON_PINNED && !gpu_alloc_pinned(bytes, &values)) return cannon_fail("%s", gpu_error());
    if (place == CANNON_SHARED && !cannon_halo_ok(halo_memory_alloc(ctx, bytes, HALO_MEMORY_HOST, &values)))
        return false;
    if (values && store->count) memcpy(values, store->values, store->count * store->block_bytes);
    free(store->values);
    store->values = values;
    store->place = place;
    store->room = store->block_bytes ? (int64_t)(bytes / store->block_bytes) : 0;
    return true;
}

void cannon_store_clear(cannon_store *store) {
    if (store->count) memset(store->table, 0, store->table_size * sizeof *store->table);
    *store->bytes_left += (double)(store->count * store->block_bytes);
    store->count = 0;
}

void cannon_store_free(cannon_store *store, halo_context *ctx) {
    switch (store->place) {
    case CANNON_ON_HEAP: free(store->values); break;
    case CANNON_SHARED: halo_memory_free(ctx, store->values); break;
    case CANNON_PINNED: gpu_free_pinned(store->values); break;
    }
    free(store->entries);
    free(store->table);
}
