#include "runtime/diagnostics/changes.h"

#include <stdlib.h>
#include <string.h>

struct halo_changes {
    halo_exchange *exchange;
    halo_device *device; /* NULL unless it writes device arrays */
    halo_host_program *host;
    halo_gpu_program *gpu;
    halo_event *taken;
    size_t bytes;    /* of a snapshot */
    char *snapshots; /* before, then after */
    bool captured;
    halo_pool pool;
};

/* Appends a move from what `copy` writes to the snapshot. */
static halo_status add_gather(halo_changes *changes, const halo_copy *copy, halo_copy_list *list) {
    halo_end from = copy->to;
    halo_copy gather = {.type = copy->type, .ndim = copy->ndim, .nfrom = 1, .from = &from};
    gather.to = (halo_end){.slot = halo_snapshot_slot(changes->exchange->program), .offset = (int64_t)changes->bytes};
    int64_t stride = halo_datatype_info(copy->type)->size;
    for (int axis = copy->ndim - 1; axis >= 0; stride *= copy->extent[axis--]) {
        gather.extent[axis] = copy->extent[axis];
        gather.to.stride[axis] = stride;
    }
    changes->bytes += halo_round_up((size_t)stride, HALO_MAX_TYPE_BYTES);
    halo_copy_simplify(&gather);
    return halo_copy_append(list, &changes->pool, &gather);
}

static halo_status compile(halo_changes *changes, halo_copy_list *host, halo_copy_list *device) {
    const halo_program *program = changes->exchange->program;
    const halo_copy_list *lists[] = {&program->schedule.local, &program->schedule.unpack};
    for (int k = 0; k < 2; k++)
        for (const halo_copy *copy = lists[k]->items; copy < lists[k]->items + lists[k]->count; copy++)
            HALO_TRY(add_gather(changes, copy, halo_copy_user(program, copy) == HALO_BY_HOST ? host : device));
    HALO_TRY(
        halo_host_program_create(&changes->pool, host->items, host->count, program->schedule.narrays, &changes->host));
    if (device->count == 0) return HALO_OK;
    changes->device = program->device;
    HALO_TRY(program->device->ops->event_create(program->device, &changes->taken));
    return halo_gpu_program_create(program->device, device->items, device->count, program->options, program->stream,
                                   &changes->gpu);
}

halo_status halo_changes_create(halo_exchange *exchange, halo_changes **made) {
    halo_changes *changes = *made = halo_calloc(1, sizeof *changes);
    if (!changes) return HALO_ERR_MEMORY;
    changes->exchange = exchange;
    halo_copy_list host = {0}, device = {0};
    const halo_status status = compile(changes, &host, &device);
    free(host.items);
    free(device.items);
    HALO_TRY(status);
    void *snapshots = changes->device ? NULL : halo_buffer_alloc(2 * changes->bytes);
    if (changes->device)
        HALO_TRY(changes->device->ops->alloc(changes->device, HALO_SPACE_PINNED, 2 * changes->bytes, &snapshots));
    if (!snapshots) return HALO_ERR_MEMORY;
    /* The gaps between the gathers are compared too. */
    changes->snapshots = memset(snapshots, 0, 2 * changes->bytes);
    return HALO_OK;
}

void halo_changes_destroy(halo_changes *changes) {
    if (!changes) return;
    halo_device *device = changes->device;
    if (!device) free(changes->snapshots);
    if (device && changes->snapshots) (void)device->ops->free(device, HALO_SPACE_PINNED, changes->snapshots);
    if (device && changes->taken) (void)device->ops->event_destroy(device, changes->taken);
    halo_gpu_program_destroy(changes->gpu);
    halo_pool_clear(&changes->pool);
    free(changes);
}

static halo_status take_snapshot(const halo_changes *changes, char *snapshot, void *stream) {
    char **base = changes->exchange->base;
    base[halo_snapshot_slot(changes->exchange->program)] = snapshot;
    halo_host_program_run(changes->host, base, 1);
    if (!changes->device) return HALO_OK;
    HALO_TRY(halo_gpu_program_launch(changes->gpu, base, stream));
    HALO_TRY(changes->device->ops->event_record(changes->device, changes->taken, stream));
    halo_waiter waiter = {0};
    for (bool done = false;; (void)halo_wait_round(&waiter)) {
        HALO_TRY(changes->device->ops->event_query(changes->device, changes->taken, &done));
        if (done) return HALO_OK;
    }
}

halo_status halo_changes_begin(halo_changes *changes, void *stream) {
    halo_device *device = changes->device;
    if (device) HALO_TRY(device->ops->stream_is_capturing(device, stream, &changes->captured));
    return changes->captured ? HALO_OK : take_snapshot(changes, changes->snapshots, stream);
}

halo_status halo_changes_end(halo_changes *changes, void *stream) {
    if (changes->captured) return HALO_OK;
    char *after = changes->snapshots + changes->bytes;
    HALO_TRY(take_snapshot(changes, after, stream));
    if (memcmp(changes->snapshots, after, changes->bytes) != 0) return HALO_OK;
    return halo_meter_note_no_change(changes->exchange->meter);
}
