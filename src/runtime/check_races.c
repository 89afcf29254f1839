/* Both checks for races are more lists of copies: fills that poison the ghosts, and moves that take a snapshot. */
#include "runtime/check.h"

#include <stdlib.h>
#include <string.h>

enum { POISON = 0xff }; /* in every byte: NaN, or -1 */

typedef struct {
    halo_host_program *host;
    halo_gpu_program *gpu;
} program;

typedef struct halo_races {
    const halo_spec *spec;
    program poison, gather;
    halo_copy_list gathers;
    size_t bytes;    /* of a snapshot */
    char *snapshots; /* at start, then at finish */
} races;

static halo_status add_poison(halo_engine *engine, halo_copy copy, halo_copy_list *list) {
    copy.nfrom = 0;
    memset(copy.value, POISON, sizeof copy.value);
    halo_copy_simplify(&copy);
    return halo_copy_append(list, &engine->pool, &copy);
}

static halo_status add_gather(halo_engine *engine, halo_copy copy) {
    halo_end from = copy.from[0];
    from.negate = false;
    copy.from = &from;
    copy.to = (halo_end){.slot = halo_slot_count(&engine->schedule), .offset = (int64_t)engine->races->bytes};
    int64_t stride = halo_datatype_info(copy.type)->size;
    for (int axis = copy.ndim - 1; axis >= 0; stride *= copy.extent[axis--]) copy.to.stride[axis] = stride;
    engine->races->bytes += halo_round_up((size_t)stride, HALO_MAX_TYPE_BYTES);
    halo_copy_simplify(&copy);
    return halo_copy_append(&engine->races->gathers, &engine->pool, &copy);
}

static halo_status list_copies(halo_engine *engine, halo_copy_list *poisons) {
    const halo_schedule *schedule = &engine->schedule;
    const halo_copy_list *lists[] = {&schedule->pack, &schedule->local, &schedule->unpack};
    /* Where values are combined, the exchange itself may change cells that it sends. */
    bool watches = true;
    for (size_t i = 0; i < schedule->unpack.count; i++)
        if (schedule->ordered && schedule->unpack.items[i].nfrom > 1) watches = false;
    for (int k = 0; k < 3; k++) {
        for (const halo_copy *copy = lists[k]->items; copy < lists[k]->items + lists[k]->count; copy++) {
            if (copy->to.slot < schedule->narrays && copy->nfrom <= 1) HALO_TRY(add_poison(engine, *copy, poisons));
            if (watches && copy->nfrom == 1 && copy->from->slot < schedule->narrays)
                HALO_TRY(add_gather(engine, *copy));
        }
    }
    for (const halo_link *link = engine->links; link < engine->links + engine->nlinks; link++) {
        if (link->message->array < 0 || link->message->variable) continue;
        halo_end span = {.slot = link->message->array, .offset = link->message->offset, .stride = {1}};
        const halo_copy copy = {HALO_TYPE_BYTE, .ndim = 1,    .nfrom = 1, .extent = {link->message->bytes},
                                .to = span,     .from = &span};
        if (!link->channel->sends) HALO_TRY(add_poison(engine, copy, poisons));
        if (link->channel->sends && watches) HALO_TRY(add_gather(engine, copy));
    }
    return HALO_OK;
}

static halo_status compile(halo_engine *engine, const halo_copy_list *list, program *made) {
    halo_copy_list host = {0}, device = {0};
    halo_status status = HALO_OK;
    for (const halo_copy *copy = list->items; copy < list->items + list->count && status == HALO_OK; copy++)
        status = halo_copy_user(engine, copy) == HALO_BY_HOST ? HALO_PUSH(&host, *copy) : HALO_PUSH(&device, *copy);
    if (status == HALO_OK)
        status = halo_host_program_create(&engine->pool, host.items, host.count, engine->schedule.narrays, &made->host);
    if (status == HALO_OK && device.count > 0)
        status = halo_gpu_program_create(engine->device, device.items, device.count, engine->options,
                                         engine->own_stream, &made->gpu);
    free(host.items);
    free(device.items);
    return status;
}

halo_status halo_races_create(halo_engine *engine, const halo_spec *spec) {
    races *check = engine->races = halo_pool_alloc(&engine->pool, 1, sizeof *check);
    if (!check) return HALO_ERR_MEMORY;
    check->spec = spec;
    halo_copy_list poisons = {0};
    halo_status status = list_copies(engine, &poisons);
    if (status == HALO_OK) status = compile(engine, &poisons, &check->poison);
    free(poisons.items);
    HALO_TRY(status);
    HALO_TRY(compile(engine, &check->gathers, &check->gather));

    void *snapshots = check->gather.gpu ? NULL : halo_buffer_alloc(2 * check->bytes);
    if (check->gather.gpu)
        HALO_TRY(engine->device->ops->alloc(engine->device, HALO_SPACE_PINNED, 2 * check->bytes, &snapshots));
    check->snapshots = snapshots;
    return snapshots ? HALO_OK : HALO_ERR_MEMORY;
}

void halo_races_destroy(halo_engine *engine) {
    races *check = engine->races;
    if (!check) return;
    if (!check->gather.gpu)
        free(check->snapshots);
    else if (check->snapshots)
        (void)engine->device->ops->free(engine->device, HALO_SPACE_PINNED, check->snapshots);
    halo_gpu_program_destroy(check->poison.gpu);
    halo_gpu_program_destroy(check->gather.gpu);
    free(check->gathers.items);
}

static halo_status run(halo_engine *engine, const program *copies) {
    halo_host_program_run(copies->host, engine->base, 1);
    return copies->gpu ? halo_gpu_program_launch(copies->gpu, engine->base, engine->stream) : HALO_OK;
}

halo_status halo_races_start(halo_engine *engine) {
    races *check = engine->races;
    engine->base[halo_slot_count(&engine->schedule)] = check->snapshots;
    HALO_TRY(run(engine, &check->gather));
    return run(engine, &check->poison);
}

halo_status halo_races_finish(halo_engine *engine, void *stream) {
    const races *check = engine->races;
    const char *before = check->snapshots;
    const char *after = engine->base[halo_slot_count(&engine->schedule)] = check->snapshots + check->bytes;
    if (check->gather.gpu) HALO_TRY(halo_stream_follow(engine, stream));
    HALO_TRY(run(engine, &check->gather));
    if (check->gather.gpu) HALO_TRY(halo_stream_drain(engine));

    for (const halo_copy *copy = check->gathers.items; copy < check->gathers.items + check->gathers.count; copy++) {
        if (memcmp(before + copy->to.offset, after + copy->to.offset, (size_t)halo_copy_bytes(copy)) == 0) continue;
        int narrays;
        const int field = halo_spec_arrays(check->spec, &narrays)[copy->from->slot].field;
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "check=on: on rank %d the program changed cells of %s, which the plan sends, "
                         "between start and finish",
                         engine->wiring->ctx->group.rank, halo_spec_label(check->spec, field));
    }
    return HALO_OK;
}
