/* Both checks for races are more lists of copies: fills that poison the ghosts, and moves that take a snapshot. */
#include "runtime/diagnostics/races.h"

#include "runtime/exchange/stream.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xff }; /* in every byte: NaN, or -1 */

typedef struct {
    halo_host_program *host;
    halo_gpu_program *gpu;
} kernels;

typedef struct halo_race_check {
    halo_pool *pool;
    const halo_spec *spec;
    kernels poison, gather;
    halo_copy_list gathers;
    size_t bytes;    /* of a snapshot */
    char *snapshots; /* at start, then at finish */
} races;

static halo_status add_poison(halo_exchange *exchange, halo_copy copy, halo_copy_list *list) {
    copy.nfrom = 0;
    copy.adds = false;
    memset(copy.value, POISON, sizeof copy.value);
    halo_copy_simplify(&copy);
    return halo_copy_append(list, exchange->races->pool, &copy);
}

static halo_status add_gather(halo_exchange *exchange, halo_copy copy) {
    halo_end from = copy.from[0];
    from.negate = copy.adds = false;
    copy.from = &from;
    copy.to = (halo_end){.slot = halo_snapshot_slot(exchange->program), .offset = (int64_t)exchange->races->bytes};
    int64_t stride = halo_datatype_info(copy.type)->size;
    for (int axis = copy.ndim - 1; axis >= 0; stride *= copy.extent[axis--]) copy.to.stride[axis] = stride;
    exchange->races->bytes += halo_round_up((size_t)stride, HALO_MAX_TYPE_BYTES);
    halo_copy_simplify(&copy);
    return halo_copy_append(&exchange->races->gathers, exchange->races->pool, &copy);
}

static halo_status list_copies(halo_exchange *exchange, halo_copy_list *poisons) {
    const halo_schedule *schedule = &exchange->program->schedule;
    const halo_copy_list *lists[] = {&schedule->pack, &schedule->local, &schedule->unpack};
    /* Where values are combined, the exchange itself may change cells that it sends. */
    bool watches = true;
    for (size_t i = 0; i < schedule->unpack.count; i++)
        if (schedule->ordered && schedule->unpack.items[i].nfrom > 1) watches = false;
    for (int k = 0; k < 3; k++) {
        for (const halo_copy *copy = lists[k]->items; copy < lists[k]->items + lists[k]->count; copy++) {
            if (copy->to.slot < schedule->narrays && copy->nfrom <= 1) HALO_TRY(add_poison(exchange, *copy, poisons));
            if (watches && copy->nfrom == 1 && copy->from->slot < schedule->narrays)
                HALO_TRY(add_gather(exchange, *copy));
        }
    }
    for (int i = 0; i < exchange->program->nmessages; i++) {
        const halo_message *message = halo_message_at(schedule, i);
        if (message->array < 0 || message->variable) continue;
        halo_end span = {.slot = message->array, .offset = message->offset, .stride = {1}};
        const halo_copy copy = {HALO_TYPE_BYTE, .ndim = 1,    .nfrom = 1, .extent = {message->bytes},
                                .to = span,     .from = &span};
        if (i >= schedule->nsends) HALO_TRY(add_poison(exchange, copy, poisons));
        if (i < schedule->nsends && watches) HALO_TRY(add_gather(exchange, copy));
    }
    return HALO_OK;
}

static halo_status compile(halo_exchange *exchange, const halo_copy_list *list, kernels *made) {
    halo_copy_list host = {0}, device = {0};
    halo_status status = HALO_OK;
    for (const halo_copy *copy = list->items; copy < list->items + list->count && status == HALO_OK; copy++)
        status = halo_copy_user(exchange->program, copy) == HALO_BY_HOST ? HALO_PUSH(&host, *copy)
                                                                         : HALO_PUSH(&device, *copy);
    if (status == HALO_OK)
        status = halo_host_program_create(exchange->races->pool, host.items, host.count,
                                          exchange->program->schedule.narrays, &made->host);
    if (status == HALO_OK && device.count > 0)
        status = halo_gpu_program_create(exchange->program->device, device.items, device.count,
                                         exchange->program->options, exchange->program->stream, &made->gpu);
    free(host.items);
    free(device.items);
    return status;
}

halo_status halo_races_create(halo_exchange *exchange, const halo_spec *spec, halo_pool *pool) {
    races *check = exchange->races = halo_pool_alloc(pool, 1, sizeof *check);
    if (!check) return HALO_ERR_MEMORY;
    check->pool = pool;
    check->spec = spec;
    halo_copy_list poisons = {0};
    halo_status status = list_copies(exchange, &poisons);
    if (status == HALO_OK) status = compile(exchange, &poisons, &check->poison);
    free(poisons.items);
    HALO_TRY(status);
    HALO_TRY(compile(exchange, &check->gathers, &check->gather));

    void *snapshots = check->gather.gpu ? NULL : halo_buffer_alloc(2 * check->bytes);
    if (check->gather.gpu)
        HALO_TRY(exchange->program->device->ops->alloc(exchange->program->device, HALO_SPACE_PINNED, 2 * check->bytes,
                                                       &snapshots));
    check->snapshots = snapshots;
    return snapshots ? HALO_OK : HALO_ERR_MEMORY;
}

void halo_races_destroy(halo_exchange *exchange) {
    races *check = exchange->races;
    if (!check->gather.gpu)
        free(check->snapshots);
    else if (check->snapshots)
        (void)exchange->program->device->ops->free(exchange->program->device, HALO_SPACE_PINNED, check->snapshots);
    halo_gpu_program_destroy(check->poison.gpu);
    halo_gpu_program_destroy(check->gather.gpu);
    free(check->gathers.items);
}

static halo_status run(halo_exchange *exchange, const kernels *copies) {
    halo_host_program_run(copies->host, exchange->base, 1);
    if (!copies->gpu) return HALO_OK;
    assert(exchange->driver->stream);
    return halo_gpu_program_launch(copies->gpu, exchange->base, exchange->driver->stream->handle);
}

halo_status halo_races_start(halo_exchange *exchange, void *stream) {
    races *check = exchange->races;
    exchange->holds_poison = true;
    exchange->begun = false;
    if (exchange->dummy) return HALO_OK;
    if (exchange->driver->stream) HALO_TRY(halo_stream_follow(exchange->driver->stream, stream));
    exchange->base[halo_snapshot_slot(exchange->program)] = check->snapshots;
    HALO_TRY(run(exchange, &check->gather));
    return run(exchange, &check->poison);
}

void halo_races_begin(halo_exchange *exchange) {
    exchange->begun = true;
    halo_host_program_run(exchange->races->poison.host, exchange->base, 1);
}

void halo_races_allow_unpacking(halo_exchange *exchange) {
    halo_work_lock(&exchange->work);
    exchange->holds_poison = false;
    halo_work_unlock(&exchange->work);
}

halo_status halo_races_finish(halo_exchange *exchange, void *stream) {
    if (exchange->dummy || exchange->begun) return HALO_OK;
    const races *check = exchange->races;
    const char *before = check->snapshots;
    const char *after = exchange->base[halo_snapshot_slot(exchange->program)] = check->snapshots + check->bytes;
    if (check->gather.gpu) HALO_TRY(halo_stream_follow(exchange->driver->stream, stream));
    HALO_TRY(run(exchange, &check->gather));
    if (check->gather.gpu) HALO_TRY(halo_stream_drain(exchange->driver->stream));

    for (const halo_copy *copy = check->gathers.items; copy < check->gathers.items + check->gathers.count; copy++) {
        if (memcmp(before + copy->to.offset, after + copy->to.offset, (size_t)halo_copy_bytes(copy)) == 0) continue;
        int narrays;
        const int field = halo_spec_arrays(check->spec, &narrays)[copy->from->slot].field;
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "check=on: on rank %d the program changed cells of %s, which the plan sends, "
                         "between start and finish",
                         exchange->program->connections->network->group->rank, halo_spec_label(check->spec, field));
    }
    return HALO_OK;
}
