#include "kernels/gpu_tables.h"

#include "core/progress.h"

#include <string.h>

/* A long table goes up in parts: the pinned memory stays until the end, because freeing it may wait for the device. */
enum { MAX_PART_BYTES = 1 << 20 };

/* The stream may be held up by another plan, which needs its turns. */
static halo_status await_upload(halo_gpu_tables *tables, size_t set) {
    halo_waiter waiter = {0};
    for (bool done = false;; (void)halo_wait_round(&waiter)) {
        HALO_TRY(tables->device->ops->event_query(tables->device, tables->sets[set].uploaded, &done));
        if (done) return HALO_OK;
    }
}

static halo_status upload(halo_gpu_tables *tables, size_t set, size_t offset, const void *data, size_t bytes,
                          void *stream) {
    halo_device *device = tables->device;
    char *staged = tables->staging + set * tables->set_bytes;
    memcpy(staged, data, bytes);
    HALO_TRY(device->ops->copy(device, tables->resident + offset, staged, bytes, stream));
    return device->ops->event_record(device, tables->sets[set].uploaded, stream);
}

static halo_status allocate(halo_device *device, halo_space space, size_t bytes, char **data) {
    void *memory = NULL;
    HALO_TRY(device->ops->alloc(device, space, bytes, &memory));
    *data = memory;
    return HALO_OK;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

halo_status halo_gpu_tables_init(halo_gpu_tables *tables, halo_device *device, const halo_gpu_layout *layout,
                                 bool with_bases, void *stream) {
    *tables = (halo_gpu_tables){.device = device,
                                .table_bytes = layout->table.count * sizeof(int64_t),
                                .set_bytes = with_bases ? layout->bases.count * sizeof(uint64_t) : 0};
    const size_t all_sets = HALO_GPU_BASE_SETS * tables->set_bytes;
    const size_t part = smaller(tables->table_bytes, MAX_PART_BYTES);
    HALO_TRY(allocate(device, HALO_SPACE_DEVICE, tables->table_bytes + all_sets, &tables->resident));
    HALO_TRY(allocate(device, HALO_SPACE_PINNED, part > all_sets ? part : all_sets, &tables->staging));
    for (size_t set = 0; set < (with_bases ? HALO_GPU_BASE_SETS : 1); set++)
        HALO_TRY(device->ops->event_create(device, &tables->sets[set].uploaded));
    for (size_t at = 0; at < tables->table_bytes; at += part) {
        const char *from = (const char *)layout->table.items + at;
        HALO_TRY(upload(tables, 0, at, from, smaller(part, tables->table_bytes - at), stream));
        HALO_TRY(await_upload(tables, 0));
    }
    return HALO_OK;
}

/* Whether a set holds these addresses. `*found` is that set, or else the longest unused. */
static bool find_set(const halo_gpu_tables *tables, const uint64_t addresses[], size_t *found) {
    *found = 0;
    for (size_t set = 0; set < HALO_GPU_BASE_SETS; set++) {
        const char *staged = tables->staging + set * tables->set_bytes;
        const bool same = tables->sets[set].used && memcmp(staged, addresses, tables->set_bytes) == 0;
        if (same || tables->sets[set].used < tables->sets[*found].used) *found = set;
        if (same) return true;
    }
    return false;
}

halo_status halo_gpu_tables_place_bases(halo_gpu_tables *tables, const uint64_t addresses[], void *stream,
                                        const char **bases) {
    size_t set = 0;
    const bool known = find_set(tables, addresses, &set);
    const size_t offset = tables->table_bytes + set * tables->set_bytes;
    if (!known) {
        HALO_TRY(await_upload(tables, set));
        tables->sets[set].used = 0;
        HALO_TRY(upload(tables, set, offset, addresses, tables->set_bytes, stream));
    }
    tables->sets[set].used = ++tables->clock;
    *bases = tables->resident + offset;
    return HALO_OK;
}

void halo_gpu_tables_clear(halo_gpu_tables *tables) {
    halo_device *device = tables->device;
    if (tables->resident) (void)device->ops->free(device, HALO_SPACE_DEVICE, tables->resident);
    if (tables->staging) (void)device->ops->free(device, HALO_SPACE_PINNED, tables->staging);
    for (size_t set = 0; set < HALO_GPU_BASE_SETS; set++)
        if (tables->sets[set].uploaded) (void)device->ops->event_destroy(device, tables->sets[set].uploaded);
    *tables = (halo_gpu_tables){0};
}
