/*
 * The common path of either call takes no lock: the thread that makes the last layer of a group ready, or is the first
 * to await one of them, runs the group's copies. The lock is for the edges of a band. The thread that runs a band's
 * last group hands its messages to the machine, and the first that awaits a band asks the machine for its messages.
 */
#include "runtime/exchange/sweep.h"

#include "core/integers.h"
#include "runtime/diagnostics/layer_hashes.h"
#include "runtime/diagnostics/races.h"
#include "runtime/exchange/machine.h"

#include <assert.h>
#include <inttypes.h>

/* Seconds. A poll of a network library costs up to a microsecond for each message. */
static const double BETWEEN_POLLS = 20e-6;
enum { PAUSE_PER_POLL = 10 }; /* and at least this many times what the last poll took */

static const halo_band *band_at(const halo_swept_array *array, halo_sweep_side side, int64_t layer) {
    const halo_band *band = array->bands[side];
    for (int count = array->nbands[side]; count > 1; count -= count / 2)
        if (band[count / 2].first <= layer) band += count / 2;
    assert(layer >= band->first && layer < band->end);
    return band;
}

static unsigned flag_of(const atomic_uchar *flag) {
    return atomic_load_explicit(flag, memory_order_acquire);
}

static void run_parts(const halo_exchange *exchange, const halo_band *band, int64_t group, int way) {
    const bool *whole = halo_sweep_driver_of(exchange)->whole;
    for (const halo_band_part *part = band->parts; part < band->parts + band->nparts; part++)
        if (part->task == HALO_NO_TASK || !whole[part->task])
            halo_layer_program_run(part->copies, exchange->base, group, way);
}

__attribute__((noinline)) static void run_with_care(halo_exchange *exchange, const halo_band *band, int64_t group,
                                                    int way, halo_stat phase) {
    const double begun = halo_meter_begin(exchange->meter);
    const halo_float_state before = halo_floats_enter(exchange->float_mode);
    run_parts(exchange, band, group, way);
    halo_floats_leave(before);
    if (!exchange->meter->timed) return;
    const double ended = halo_seconds();
    halo_work_lock(&exchange->work);
    halo_meter_record(exchange->meter, phase, HALO_RUNNER_CALLER, begun, ended);
    halo_work_unlock(&exchange->work);
}

static void run_group(halo_exchange *exchange, const halo_band *band, int64_t group, int way, halo_stat phase) {
    if (exchange->program->has_sums || exchange->meter->timed)
        run_with_care(exchange, band, group, way, phase);
    else
        run_parts(exchange, band, group, way);
}

static bool may_be_lent(const halo_exchange *exchange, int message) {
    return exchange->program->routes[message].channel->loan.narrays > 0;
}

/* All the layers that a message waits for are ready. */
static void open_gate(halo_exchange *exchange, int message) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const int task = driver->program->task_of[message];
    if (exchange->pending.messages[message].state == HALO_MESSAGE_UNWRITTEN)
        exchange->pending.messages[message].state = HALO_MESSAGE_BLOCKED;
    if (task != HALO_NO_TASK && --driver->messages_due[task] == 0) halo_machine_add_task(exchange, task);
    const halo_runner runner = halo_sweep_runner(driver);
    if (halo_host_driver_may_advance(exchange, runner)) halo_machine_push(exchange, runner, message);
}

__attribute__((noinline)) static void close_band(halo_exchange *exchange, const halo_band *band) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_program *program = exchange->program;
    halo_work_lock(&exchange->work);
    for (const int *message = band->messages; message < band->messages + band->nmessages; message++)
        if (--driver->gates_due[*message] == 0) open_gate(exchange, *message);
    const bool last = atomic_fetch_sub_explicit(&driver->ready_bands_due, 1, memory_order_release) == 1;
    for (int recv = program->nsends; last && recv < program->nmessages; recv++)
        if (may_be_lent(exchange, recv) && driver->program->task_of[recv] != HALO_NO_TASK)
            halo_machine_add_task(exchange, driver->program->task_of[recv]);
    if (last) (void)exchange->work.advance(&exchange->work, halo_sweep_runner(driver));
    halo_work_unlock(&exchange->work);
}

/* Keeps the network busy during the sweep, and sends what threads that may not call MPI have completed. */
__attribute__((noinline)) static void poll_libraries(halo_exchange *exchange) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    if (!pthread_equal(driver->mpi_thread, pthread_self())) return;
    const double begun = halo_seconds();
    if (begun < driver->next_poll) return;
    halo_work_lock(&exchange->work);
    (void)exchange->work.advance(&exchange->work, HALO_RUNNER_CALLER);
    halo_work_unlock(&exchange->work);
    const double ended = halo_seconds(), pause = PAUSE_PER_POLL * (ended - begun);
    driver->next_poll = ended + (pause > BETWEEN_POLLS ? pause : BETWEEN_POLLS);
}

void halo_sweep_pack(halo_exchange *exchange, int index, int64_t layer) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_swept_array *array = &driver->program->arrays[index];
    const halo_band *band = band_at(array, HALO_SIDE_READY, layer);
    if (band->nparts > 0 && !array->interleaved) {
        const int64_t group = halo_band_group(band, layer);
        const halo_group_state *own = &driver->groups[band->first_group + group];
        const bool up = group < halo_band_group(band, band->end - 1) && own[1].ready != UINT64_MAX;
        const int way = up ? 1 : group > 0 && own[-1].ready != UINT64_MAX ? -1 : 0;
        run_group(exchange, band, group, own->first_layer[0].bytes == 0 ? way : 0, HALO_STAT_PACK_SECONDS);
    }
    if (atomic_fetch_sub_explicit(&driver->band_due[band->number], 1, memory_order_acq_rel) == 1) {
        if (array->interleaved) run_group(exchange, band, 0, 0, HALO_STAT_PACK_SECONDS);
        close_band(exchange, band);
    }
    if (driver->polls_library && band->nmessages > 0) poll_libraries(exchange);
}

int64_t halo_sweep_ready(halo_exchange *exchange, int index, int64_t first, int64_t end) {
    const halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_swept_array *array = &driver->program->arrays[index];
    const halo_sweep_block *block = &driver->blocks[index];
    first = halo_int_max(first, array->own.first);
    end = halo_int_min(end, array->own.first + array->own.count);
    for (int64_t layer = first; layer < end; layer++)
        if (halo_layer_is_ready(block, layer)) return layer;
    for (int64_t layer = first; layer < end; layer++) {
        if (driver->hashes)
            driver->hashes[array->first_flag + layer] =
                halo_layer_hash(driver->spec, index, exchange->base[index], driver->program->axis, layer);
        if (!halo_layer_make_ready(block, layer)) return layer;
    }
    return -1;
}

bool halo_sweep_has_arrived(const halo_exchange *exchange, int message) {
    const halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_message_state state = exchange->pending.messages[message].state;
    const int task = driver->program->task_of[message];
    return state == HALO_MESSAGE_DONE || (state == HALO_MESSAGE_OPEN && task != HALO_NO_TASK && !driver->whole[task]);
}

/* What a band still waits for. */
typedef struct {
    bool anything;
    int mpi_peer; /* one whose message only MPI can move, or -1 */
} wants;

static void want(const halo_exchange *exchange, int message, wants *left) {
    const halo_channel *channel = exchange->program->routes[message].channel;
    left->anything = true;
    if (channel->ops->calls_mpi) left->mpi_peer = channel->peer;
}

static wants wants_of(const halo_exchange *exchange, const halo_band *band) {
    const halo_program *program = exchange->program;
    wants left = {false, -1};
    if (halo_sweep_driver_of(exchange)->stage == HALO_SWEEP_PLAIN) {
        for (int recv = program->nsends; recv < program->nmessages; recv++)
            if (exchange->pending.messages[recv].state != HALO_MESSAGE_DONE) want(exchange, recv, &left);
        for (const halo_pending_task *task = exchange->pending.first_task; task; task = task->next)
            left.anything |= task->task->kind != HALO_TASK_PACK;
        return left;
    }
    for (const int *recv = band->messages; recv < band->messages + band->nmessages; recv++)
        if (!halo_sweep_has_arrived(exchange, *recv)) want(exchange, *recv, &left);
    /* Sums overwrite cells that are also sent. */
    left.anything |= program->schedule.ordered && exchange->pending.packs_left > 0;
    return left;
}

static halo_status refuse_unready(const halo_sweep_driver *driver, int narrays) {
    for (int index = 0; index < narrays; index++) {
        const halo_swept_array *array = &driver->program->arrays[index];
        for (int64_t layer = array->own.first; layer < array->own.first + array->own.count; layer++)
            if (!halo_layer_is_ready(&driver->blocks[index], layer))
                return HALO_FAIL(HALO_ERR_STATE, "it could never return, because %s is not ready",
                                 halo_layer_name(driver->spec, index, layer).chars);
    }
    return HALO_FAIL(HALO_ERR_STATE, "another thread is still making a layer ready");
}

/* One look under the lock, with a turn of the machine if that is needed. */
static halo_status look(halo_exchange *exchange, const halo_band *band, halo_runner runner, bool *open, bool *moved) {
    halo_work_lock(&exchange->work);
    wants left = wants_of(exchange, band);
    *moved = left.anything && exchange->work.advance(&exchange->work, runner);
    if (*moved) left = wants_of(exchange, band);
    const halo_status status = halo_failure_raise(&exchange->failure);
    halo_work_unlock(&exchange->work);
    *open = !left.anything;
    if (status != HALO_OK || left.mpi_peer < 0 || runner != HALO_RUNNER_TEAM) return status;
    return HALO_FAIL(
        HALO_ERR_STATE,
        "it needs a message from rank %d, and this thread may not call MPI. Call halo_plan_test() until it "
        "reports done, or initialise MPI with MPI_THREAD_MULTIPLE",
        left.mpi_peer);
}

__attribute__((noinline)) static halo_status open_band(halo_exchange *exchange, const halo_band *band,
                                                       halo_runner runner) {
    enum { ROUNDS_BETWEEN_LOOKS = 4096 }; /* in case other plans keep moving */
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    if (atomic_load_explicit(&driver->ready_bands_due, memory_order_acquire) > 0)
        return refuse_unready(driver, exchange->program->schedule.narrays);
    HALO_TRY(halo_mpi_require_unended());
    if (exchange->races) halo_races_allow_unpacking(exchange);
    const double begun = halo_meter_begin(exchange->meter);
    halo_waiter waiter = {0};
    unsigned round = 0;
    for (bool open, moved; true; round++) {
        HALO_TRY(look(exchange, band, runner, &open, &moved));
        if (open) break;
        if (round == 0) halo_host_driver_reset_watch(exchange);
        if (halo_progress_all(runner) || moved) waiter = (halo_waiter){0};
        if (halo_wait_idle(&waiter) || (round + 1) % ROUNDS_BETWEEN_LOOKS == 0)
            HALO_TRY(halo_host_driver_look_around(exchange, exchange->program->options->timeout, runner));
    }
    atomic_store_explicit(&driver->band_due[band->number], 0, memory_order_release);
    if (round == 0 || !exchange->meter->timed) return HALO_OK;
    halo_work_lock(&exchange->work);
    halo_meter_end(exchange->meter, HALO_STAT_WAIT_SECONDS, HALO_RUNNER_CALLER, begun);
    halo_work_unlock(&exchange->work);
    return HALO_OK;
}

/* Runs the copies of the group that has a layer, or waits for the thread that does. */
static void unpack_group(halo_exchange *exchange, const halo_band *band, atomic_uchar flags[], int64_t layer) {
    const int64_t group = halo_band_group(band, layer), first = band->first + (group << band->shift);
    const int64_t end = halo_int_min(first + ((int64_t)1 << band->shift), band->end);
    unsigned char seen = HALO_LAYER_DUE;
    if (band->nparts > 0 && halo_sweep_driver_of(exchange)->stage != HALO_SWEEP_PLAIN) {
        if (!atomic_compare_exchange_strong(&flags[first], &seen, HALO_LAYER_BUSY)) {
            for (halo_waiter waiter = {0}; flag_of(&flags[layer]) != HALO_LAYER_DONE;) (void)halo_wait_idle(&waiter);
            return;
        }
        const bool up = end < band->end && flag_of(&flags[end]) == HALO_LAYER_DUE;
        const bool down = group > 0 && flag_of(&flags[first - 1]) == HALO_LAYER_DUE;
        run_group(exchange, band, group, up ? 1 : down ? -1 : 0, HALO_STAT_UNPACK_SECONDS);
    }
    for (layer = first; layer < end; layer++)
        atomic_store_explicit(&flags[layer], HALO_LAYER_DONE, memory_order_release);
}

halo_status halo_sweep_await(halo_exchange *exchange, int index, int64_t first, int64_t end, halo_runner runner) {
    halo_sweep_driver *driver = halo_sweep_driver_of(exchange);
    const halo_swept_array *array = &driver->program->arrays[index];
    atomic_uchar *flags = driver->blocks[index].awaited;
    if (array->interleaved && first < end) first = 0, end = 1;
    for (int64_t layer = first; layer < end; layer++) {
        if (flag_of(&flags[layer]) == HALO_LAYER_DONE) continue;
        const halo_band *band = band_at(array, HALO_SIDE_AWAIT, layer);
        if (atomic_load_explicit(&driver->band_due[band->number], memory_order_acquire) != 0)
            HALO_TRY(open_band(exchange, band, runner == HALO_RUNNER_TEAM ? halo_sweep_runner(driver) : runner));
        unpack_group(exchange, band, flags, layer);
    }
    return HALO_OK;
}
