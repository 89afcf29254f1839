#include "runtime/exchange/sweep_driver.h"

#include "core/integers.h"
#include "runtime/diagnostics/checksums.h"
#include "runtime/diagnostics/layer_hashes.h"
#include "runtime/exchange/machine.h"
#include "runtime/exchange/sweep.h"

#include <string.h>

/* No other thread is in a call on this plan. */
static void reset(halo_sweep_driver *driver, int narrays, halo_sweep_stage stage) {
    const halo_sweep_program *sweep = driver->program;
    driver->stage = stage;
    for (int64_t i = 0; i < sweep->ngroups; i++) atomic_init(&driver->groups[i].ready, driver->none_ready[i]);
    for (int i = 0; i < narrays; i++) {
        halo_sweep_block *block = &driver->blocks[i];
        block->nlayers = sweep->arrays[i].nlayers;
        if (stage == HALO_SWEEP_BEGUN && !driver->hashes) block->quick = sweep->arrays[i].own;
        memset((void *)block->awaited, HALO_LAYER_DUE, (size_t)block->nlayers);
    }
    atomic_init(&driver->ready_bands_due, stage == HALO_SWEEP_PLAIN ? 0 : sweep->nready_bands);
    for (const halo_swept_array *array = sweep->arrays; array < sweep->arrays + narrays; array++)
        for (halo_sweep_side side = HALO_SIDE_READY; side <= HALO_SIDE_AWAIT; side++)
            for (int i = 0; i < array->nbands[side]; i++) {
                const halo_band *band = &array->bands[side][i];
                atomic_init(&driver->band_due[band->number],
                            side == HALO_SIDE_READY ? halo_band_group(band, band->end - 1) + 1 : 1);
            }
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    reset(halo_sweep_driver_of(exchange), exchange->program->schedule.narrays, HALO_SWEEP_PLAIN);
    return halo_host_ops.start(exchange, stream, blocking);
}

/* Takes the tasks from the machine, and the messages that would touch an array without one. */
static void withhold(halo_exchange *exchange) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_program *program = exchange->program;
    exchange->pending.first_task = NULL;
    for (int i = 0; i < program->ntasks; i++) {
        const halo_task *task = &program->tasks[i];
        driver->messages_due[i] = task->nmessages;
        exchange->pending.packs_left -= task->kind == HALO_TASK_PACK && task->nmessages == 0;
        halo_task_bind(program, task, exchange->base, exchange->pending.number);
    }
    for (int i = 0; i < program->nmessages; i++) {
        const halo_route *route = &program->routes[i];
        driver->gates_due[i] = driver->program->gates[i];
        if (driver->gates_due[i] > 0 && (route->ntasks == 0 || route->channel->loan.narrays > 0))
            exchange->pending.messages[i].state = HALO_MESSAGE_UNWRITTEN;
    }
}

static bool runs_whole(const halo_exchange *exchange, const halo_task *task) {
    for (const int *message = task->messages; message < task->messages + task->nmessages; message++)
        if (exchange->program->routes[*message].channel->loan.narrays > 0 ||
            (task->kind == HALO_TASK_PACK && exchange->pending.messages[*message].state != HALO_MESSAGE_OPEN))
            return true;
    return false;
}

/* For the groups of several layers, whose buffers have other addresses in each exchange. */
static void find_targets(const halo_exchange *exchange, const halo_band *band) {
    const halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const int64_t nlayers = halo_int_min(band->end - band->first, (int64_t)1 << band->shift);
    if (nlayers == 1 || band->nmessages == 0) return;
    for (int64_t group = 0; group <= halo_band_group(band, band->end - 1); group++) {
        halo_layer_target *targets = driver->groups[band->first_group + group].first_layer;
        int count = 0;
        for (const halo_band_part *part = band->parts; part < band->parts + band->nparts; part++)
            if (part->task != HALO_NO_TASK && !driver->whole[part->task])
                count += halo_layer_program_targets(part->copies, exchange->base, group, HALO_GROUP_TARGETS - count,
                                                    targets + count);
        for (int i = 0; i < HALO_GROUP_TARGETS; i++) targets[i].bytes = i < count ? targets[i].bytes / nlayers : 0;
    }
}

void halo_sweep_begin(halo_exchange *exchange) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_program *program = exchange->program;
    reset(driver, program->schedule.narrays, HALO_SWEEP_BEGUN);
    halo_host_driver_prepare(exchange);
    withhold(exchange);
    halo_host_driver_set_off(exchange, false);
    halo_work_lock(&exchange->work);
    for (int i = 0; i < program->ntasks; i++) driver->whole[i] = runs_whole(exchange, &program->tasks[i]);
    halo_work_unlock(&exchange->work);
    for (int i = 0; i < program->schedule.narrays; i++) {
        const halo_swept_array *array = &driver->program->arrays[i];
        for (int k = 0; k < array->nbands[HALO_SIDE_READY] && !array->interleaved; k++)
            find_targets(exchange, &array->bands[HALO_SIDE_READY][k]);
    }
}

bool halo_sweep_is_begun(const halo_exchange *exchange) {
    return halo_sweep_driver_of(exchange)->stage == HALO_SWEEP_BEGUN;
}

static void ready_the_rest(halo_exchange *exchange) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    halo_work_lock(&exchange->work); /* the progress thread reads the stage */
    driver->stage = HALO_SWEEP_STARTED;
    halo_work_unlock(&exchange->work);
    for (int index = 0; index < exchange->program->schedule.narrays && driver->ready_bands_due > 0; index++) {
        const halo_swept_array *array = &driver->program->arrays[index];
        for (int64_t first = array->own.first, last = first + array->own.count, end; first < last; first = end + 1) {
            for (end = first; end < last && !halo_layer_is_ready(&driver->blocks[index], end);) end++;
            (void)halo_sweep_ready(exchange, index, first, end);
        }
    }
}

void halo_sweep_start_begun(halo_exchange *exchange) {
    ready_the_rest(exchange);
    halo_work_lock(&exchange->work);
    (void)exchange->work.advance(&exchange->work, HALO_RUNNER_CALLER);
    halo_work_unlock(&exchange->work);
}

static bool waits_for_peer(const halo_exchange *exchange) {
    const halo_program *program = exchange->program;
    for (int i = 0; i < program->nmessages; i++)
        if (i < program->nsends ? exchange->pending.messages[i].state != HALO_MESSAGE_DONE
                                : !halo_sweep_has_arrived(exchange, i))
            return true;
    for (int peer = 0; exchange->checksums && peer < program->connections->npeers; peer++)
        if (halo_checksums_await(exchange, peer)) return true;
    return false;
}

/* It leaves the unpacking to the awaits. */
static bool test(halo_exchange *exchange) {
    if (halo_host_ops.test(exchange)) return true;
    if (halo_sweep_driver_of(exchange)->stage == HALO_SWEEP_PLAIN) return false;
    halo_work_lock(&exchange->work);
    const bool waits = waits_for_peer(exchange);
    halo_work_unlock(&exchange->work);
    return !waits;
}

static halo_status check_hashes(const halo_exchange *exchange) {
    const halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    for (int index = 0; index < exchange->program->schedule.narrays; index++) {
        const halo_swept_array *array = &driver->program->arrays[index];
        for (int64_t layer = array->own.first; layer < array->own.first + array->own.count; layer++)
            if (driver->hashes[array->first_flag + layer] !=
                halo_layer_hash(driver->spec, index, exchange->base[index], driver->program->axis, layer))
                return HALO_REFUSE("check=on: on rank %d the program changed %s after it was ready",
                                   exchange->program->connections->network->group->rank,
                                   halo_layer_name(driver->spec, index, layer).chars);
    }
    return HALO_OK;
}

static halo_status end_sweep(halo_exchange *exchange) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_program *program = exchange->program;
    ready_the_rest(exchange);
    for (int index = 0; index < program->schedule.narrays; index++)
        if (!halo_layers_are_awaited(&driver->blocks[index], 0, driver->program->arrays[index].nlayers))
            HALO_TRY(halo_sweep_await(exchange, index, 0, driver->program->arrays[index].nlayers, HALO_RUNNER_CALLER));
    halo_work_lock(&exchange->work);
    for (int i = program->ntasks - 1; i >= 0; i--)
        if (program->tasks[i].kind == HALO_TASK_UNPACK && program->tasks[i].nmessages > 0 && !driver->whole[i])
            halo_machine_add_task(exchange, i);
    driver->stage = HALO_SWEEP_FINISHING;
    halo_work_unlock(&exchange->work);
    return HALO_OK;
}

static halo_status complete(halo_exchange *exchange, void *stream) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    if (driver->stage == HALO_SWEEP_PLAIN) return halo_host_ops.finish(exchange, stream);
    halo_status status = driver->stage == HALO_SWEEP_FINISHING ? HALO_OK : end_sweep(exchange);
    if (status != HALO_OK && status != HALO_ERR_TIMEOUT) halo_host_ops.stop(exchange);
    HALO_TRY(status);
    HALO_TRY(halo_host_ops.finish(exchange, stream));
    driver->stage = HALO_SWEEP_PLAIN;
    return driver->hashes ? check_hashes(exchange) : HALO_OK;
}

static void close_blocks(const halo_exchange *exchange) {
    halo_sweep_block *blocks = halo_sweep_driver_of(exchange)->blocks;
    for (int i = 0; i < exchange->program->schedule.narrays; i++) blocks[i].nlayers = blocks[i].quick.count = 0;
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    const halo_status status = complete(exchange, stream);
    if (status != HALO_ERR_TIMEOUT) close_blocks(exchange);
    return status;
}

static halo_status launch(halo_exchange *exchange, const halo_task *task) {
    const halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const bool whole = driver->stage == HALO_SWEEP_PLAIN || driver->whole[task - exchange->program->tasks];
    return whole ? halo_host_ops.launch(exchange, task) : HALO_OK;
}

static void stop(halo_exchange *exchange) {
    halo_host_ops.stop(exchange);
    close_blocks(exchange);
}

static halo_status make_blocks(halo_exchange *exchange, halo_pool *pool) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_sweep_program *sweep = driver->program;
    const int narrays = exchange->program->schedule.narrays;
    driver->blocks = halo_pool_alloc(pool, (size_t)narrays, sizeof *driver->blocks);
    driver->groups = halo_pool_alloc(pool, (size_t)sweep->ngroups, sizeof *driver->groups);
    atomic_uchar *awaited = halo_pool_alloc(pool, (size_t)sweep->nlayers, sizeof *awaited);
    uint64_t *bits = halo_pool_alloc(pool, (size_t)sweep->nlayers, sizeof *bits);
    driver->none_ready = halo_pool_alloc(pool, (size_t)sweep->ngroups, sizeof(uint64_t));
    if (!driver->blocks || !driver->groups || !awaited || !bits || !driver->none_ready) return HALO_ERR_MEMORY;
    memset(driver->none_ready, 0xff, (size_t)sweep->ngroups * sizeof(uint64_t));
    for (int i = 0; i < narrays; i++) {
        const halo_swept_array *array = &sweep->arrays[i];
        driver->blocks[i] = (halo_sweep_block){
            .bits = bits + array->first_flag, driver->groups, awaited + array->first_flag, exchange, i};
        for (int k = 0; k < array->nbands[HALO_SIDE_READY]; k++) {
            const halo_band *band = &array->bands[HALO_SIDE_READY][k];
            for (int64_t layer = band->first; layer < band->end; layer++) {
                const int64_t group = band->first_group + halo_band_group(band, layer);
                const int64_t bit = (layer - band->first) % ((int64_t)1 << band->shift);
                bits[array->first_flag + layer] = (uint64_t)(64 * group + bit);
                driver->none_ready[group] &= ~((uint64_t)1 << bit);
            }
        }
    }
    return HALO_OK;
}

const halo_sweep_block *halo_sweep_blocks(const halo_exchange *exchange) {
    return halo_sweep_driver_of(exchange)->blocks;
}

halo_status halo_sweep_driver_create(halo_exchange *exchange, const halo_spec *spec, halo_pool *pool) {
    static const halo_driver_ops ops = {.start = start, .test = test, .finish = finish, .stop = stop, .launch = launch};
    const halo_program *program = exchange->program;
    const size_t nlayers = (size_t)program->sweep->nlayers, ntasks = (size_t)program->ntasks;
    halo_sweep_driver *driver = halo_pool_alloc(pool, 1, sizeof *driver);
    if (!driver) return HALO_ERR_MEMORY;
    HALO_TRY(halo_host_driver_init(exchange, &ops, pool, &driver->host));
    driver->program = program->sweep;
    driver->spec = spec;
    driver->mpi_thread = pthread_self();
    driver->all_may_call_mpi = halo_mpi_has_threads();
    for (int i = 0; i < program->nmessages; i++)
        driver->polls_library |= !program->routes[i].channel->ops->polls_cheaply;
    driver->whole = halo_pool_alloc(pool, ntasks, sizeof(bool));
    driver->band_due = halo_pool_alloc(pool, (size_t)program->sweep->nbands, sizeof driver->band_due[0]);
    driver->gates_due = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof(int));
    driver->messages_due = halo_pool_alloc(pool, ntasks, sizeof(int));
    if (!driver->whole || !driver->band_due || !driver->gates_due || !driver->messages_due) return HALO_ERR_MEMORY;
    HALO_TRY(make_blocks(exchange, pool));
    if (!program->options->check) return HALO_OK;
    driver->hashes = halo_pool_alloc(pool, nlayers, sizeof(uint64_t));
    return driver->hashes ? HALO_OK : HALO_ERR_MEMORY;
}
