#include "store.h"

#include "failure.h"
#include "gpu.h"
#include "kernels.h"
#include "threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A cell of the table has slot + 1 in its low bits. The rest is from the hash, so a probe seldom reads an entry. */
#define SLOT_BITS ((UINT64_C(1) << 44) - 1)

static uint64_t hash_of(int row, int column) {
    uint64_t hash = ((uint64_t)row << 32 | (uint64_t)column) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static const cannon_entry *entry_in(const cannon_store *store, uint64_t cell) {
    return &store->entries[(cell & SLOT_BITS) - 1];
}

/* Where a block is in the table, or would be. */
static uint64_t *probe(const cannon_store *store, int row, int column) {
    const uint64_t hash = hash_of(row, column);
    for (uint64_t at = hash;; at++) {
        uint64_t *cell = &store->table[at & (store->table_size - 1)];
        if (*cell == 0) return cell;
        if ((*cell ^ hash) > SLOT_BITS) continue;
        if (entry_in(store, *cell)->row == row && entry_in(store, *cell)->column == column) return cell;
    }
}

static void enter(cannon_store *store, int64_t slot) {
    const cannon_entry *entry = &store->entries[slot];
    *probe(store, entry->row, entry->column) = (hash_of(entry->row, entry->column) & ~SLOT_BITS) | (slot + 1);
}

enum { HUGE_PAGE = 2 << 20 };

/* A sparse C grows during the multiply, where the faults on small pages can cost as much as the products. */
static void prefer_huge_pages(void *data, size_t bytes) {
    const size_t offset = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= HUGE_PAGE) madvise((char *)data - offset, offset + bytes, MADV_HUGEPAGE);
}

static bool grow_table(cannon_store *store) {
    const int64_t size = store->table_size ? 2 * store->table_size : 2;
    cannon_entry *entries = realloc(store->entries, size / 2 * sizeof *entries);
    if (entries) store->entries = entries;
    uint64_t *table = entries ? calloc(size, sizeof *table) : NULL;
    if (!table) return false;
    prefer_huge_pages(entries, size / 2 * sizeof *entries);
    prefer_huge_pages(table, size * sizeof *table);
    free(store->table);
    store->table = table;
    store->table_size = size;
    for (int64_t slot = 0; slot < store->count; slot++) enter(store, slot);
    return true;
}

/* Frees values that are on the heap or mapped. */
static void free_own_values(cannon_store *store) {
    if (store->place == CANNON_MAPPED)
        munmap(store->values, store->room * store->element_bytes);
    else
        free(store->values);
}

/* A mapping of whole huge pages keeps them when it grows. realloc's would be split, or copied. */
static bool map_values(cannon_store *store, size_t least) {
    const size_t bytes = (least + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    const bool is_first = store->place != CANNON_MAPPED;
    char *values = is_first ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                            : mremap(store->values, store->room * store->element_bytes, bytes, MREMAP_MAYMOVE);
    if (values == MAP_FAILED) return false;
    prefer_huge_pages(values, bytes);
    if (is_first && store->values) memcpy(values, store->values, cannon_store_bytes(store));
    if (is_first) free(store->values);
    store->values = values;
    store->place = CANNON_MAPPED;
    store->room = (int64_t)(bytes / store->element_bytes);
    return true;
}

static bool resize_values(cannon_store *store, int64_t room) {
    const size_t bytes = room * store->element_bytes;
    if (store->place == CANNON_MAPPED || bytes > HUGE_PAGE / 2) return map_values(store, bytes);
    char *values = realloc(store->values, bytes);
    if (!values) return false;
    store->values = values;
    store->room = room;
    return true;
}

static bool make_room(cannon_store *store, int64_t elements) {
    return *store->bytes_left >= (double)(elements * store->element_bytes) &&
           (2 * store->count < store->table_size || grow_table(store)) &&
           (store->elements + elements <= store->room ||
            resize_values(store, store->room + store->room / 2 + elements));
}

int64_t cannon_store_slot(const cannon_store *store, int row, int column) {
    return store->count ? (int64_t)(*probe(store, row, column) & SLOT_BITS) - 1 : -1;
}

int64_t cannon_store_find(const cannon_store *store, int row, int column) {
    const int64_t slot = cannon_store_slot(store, row, column);
    return slot < 0 ? -1 : store->entries[slot].offset;
}

void cannon_store_expect(const cannon_store *store, int row, int column) {
    if (store->table) __builtin_prefetch(&store->table[hash_of(row, column) & (store->table_size - 1)]);
}

int64_t cannon_store_claim(cannon_store *store, int row, int column, bool *is_new) {
    const int64_t found = cannon_store_find(store, row, column);
    *is_new = found < 0;
    if (found >= 0) return found;
    const int64_t elements = cannon_store_elements(store, row, column);
    if (!make_room(store, elements)) {
        cannon_fail("this rank has no memory for another block of %d by %d", cannon_axis_stored(store->rows, row),
                    cannon_axis_stored(store->columns, column));
        return -1;
    }
    store->entries[store->count] = (cannon_entry){row, column, store->elements, 0};
    enter(store, store->count++);
    store->elements += elements;
    *store->bytes_left -= (double)(elements * store->element_bytes);
    return store->elements - elements;
}

int64_t cannon_store_touch(cannon_store *store, int row, int column) {
    bool is_new = false;
    const int64_t offset = cannon_store_claim(store, row, column, &is_new);
    if (offset >= 0 && is_new)
        memset(store->values + offset * store->element_bytes, 0, (store->elements - offset) * store->element_bytes);
    return offset;
}

static size_t bytes_of(const cannon_store *store, const cannon_entry *entry) {
    return cannon_store_elements(store, entry->row, entry->column) * store->element_bytes;
}

void cannon_store_measure(const cannon_store *store, halo_datatype type, int threads, cannon_entry entries[]) {
    (void)threads;
    CANNON_OMP(parallel for num_threads(threads))
    for (int64_t i = 0; i < store->count; i++)
        entries[i].norm = cannon_norm_on_host(type, store->values + entries[i].offset * store->element_bytes,
                                              bytes_of(store, &entries[i]));
}

/* A store that is left with a third of its room gives the memory back. */
cannon_loss cannon_store_drop(cannon_store *store, double least) {
    cannon_loss loss = {0};
    const int64_t count = store->count;
    cannon_store_clear(store);
    for (int64_t slot = 0; slot < count; slot++) {
        cannon_entry entry = store->entries[slot];
        if (entry.norm < least) {
            loss.blocks++;
            loss.norms += entry.norm;
            continue;
        }
        if (loss.blocks)
            memmove(store->values + cannon_store_bytes(store), store->values + entry.offset * store->element_bytes,
                    bytes_of(store, &entry));
        entry.offset = store->elements;
        store->elements += cannon_store_elements(store, entry.row, entry.column);
        store->entries[store->count] = entry;
        enter(store, store->count++);
    }
    *store->bytes_left -= (double)cannon_store_bytes(store);
    if (store->elements < store->room / 3) (void)resize_values(store, store->elements + 1);
    return loss;
}

bool cannon_store_move(cannon_store *store, halo_context *ctx, cannon_place place, size_t bytes) {
    void *values = NULL;
    if (place == CANNON_PINNED && !gpu_alloc_pinned(bytes, &values)) return cannon_fail("%s", gpu_error());
    if (place == CANNON_SHARED && !cannon_halo_ok(halo_memory_alloc(ctx, bytes, HALO_MEMORY_HOST, &values)))
        return false;
    if (values && store->count) memcpy(values, store->values, cannon_store_bytes(store));
    free_own_values(store);
    store->values = values;
    store->place = place;
    store->room = (int64_t)(bytes / store->element_bytes);
    return true;
}

void cannon_store_clear(cannon_store *store) {
    if (store->count) memset(store->table, 0, store->table_size * sizeof *store->table);
    *store->bytes_left += (double)cannon_store_bytes(store);
    store->count = store->elements = 0;
}

void cannon_store_free(cannon_store *store, halo_context *ctx) {
    switch (store->place) {
    case CANNON_ON_HEAP:
    case CANNON_MAPPED: free_own_values(store); break;
    case CANNON_SHARED: halo_memory_free(ctx, store->values); break;
    case CANNON_PINNED: gpu_free_pinned(store->values); break;
    }
    free(store->entries);
    free(store->table);
}
