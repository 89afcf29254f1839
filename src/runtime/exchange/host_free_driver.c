#include "runtime/exchange/host_free_driver.h"

#include "runtime/exchange/machine.h"
#include "runtime/exchange/progress_thread.h"
#include "runtime/exchange/stream.h"
#include "runtime/exchange/watch.h"

#include <assert.h>

enum { ROUNDS_BETWEEN_CLOCKS = 64 };

/* What follows `needs` is under the exchange's lock. Only exchanges that the host moves are counted. */
typedef struct {
    halo_driver head;
    halo_host_free_needs needs;
    uint64_t starts, finishes; /* enqueued */
    uint64_t served;           /* exchanges whose wait has been released */
    bool running;              /* the machine has neither completed the next of those nor failed */
    unsigned rounds;
    halo_watch watch;
} host_free_driver;

/* A library that takes device memory asks the driver about every buffer, and may then wait for the driver's lock. */
static bool calls_driver(const halo_program *program, const halo_channel *channel) {
    const halo_vendor vendor = program->device->vendor;
    if (channel->ops->ring != HALO_RING_NONE) return false;
    /* It does so even if it is refused device memory for another rank's sake. */
    if (channel->ops->calls_mpi && program->options->gpu_aware == HALO_SWITCH_AUTO)
        return program->connections->network->asked[vendor].aware;
    return !channel->ops->refuses_device(channel, vendor);
}

halo_host_free_needs halo_host_free_needs_of(const halo_program *program) {
    const halo_options *options = program->options;
    const halo_signal_census census = halo_signals_count(program);
    halo_host_free_needs needs = {.moves = census.by_host > 0, .flags = census.by_host + census.by_bell > 0};
    bool calls_mpi = false;
    for (const halo_route *route = program->routes; route < program->routes + program->nmessages; route++) {
        needs.waits |= calls_driver(program, route->channel);
        calls_mpi |= route->channel->ops->calls_mpi;
    }
    needs.helps = needs.waits && options->progress != HALO_PROGRESS_INLINE && (!calls_mpi || halo_mpi_has_threads());
    /* A kernel times its own wait, but a stream cannot. */
    const bool must_time = census.by_bell > 0 && options->timeout > 0 && options->progress == HALO_PROGRESS_AUTO;
    needs.watches = census.by_device > 0 && (must_time || options->progress == HALO_PROGRESS_THREAD);
    needs.thread = needs.watches || needs.helps || (needs.moves && !needs.waits);
    return needs;
}

static host_free_driver *driver_of(const halo_exchange *exchange) {
    return (host_free_driver *)exchange->driver;
}

static void count_for_thread(const host_free_driver *driver, int64_t exchanges, int64_t waits) {
    if (!driver->needs.waits) halo_progress_thread_count_waits((int)waits);
    if (!driver->needs.waits || driver->needs.helps) halo_progress_thread_count_work((int)exchanges);
}

static void begin_next(halo_exchange *exchange) {
    host_free_driver *driver = driver_of(exchange);
    driver->watch = (halo_watch){0};
    driver->running = exchange->failure.status == HALO_OK;
    if (driver->running)
        halo_machine_begin(exchange, driver->served);
    else
        exchange->pending.number = driver->served;
}

static bool may_call_mpi(halo_runner runner) {
    return !halo_mpi_has_ended() && (runner == HALO_RUNNER_CALLER || halo_mpi_has_threads());
}

static bool serve(halo_exchange *exchange, halo_runner runner, bool looks) {
    host_free_driver *driver = driver_of(exchange);
    assert(exchange->pending.number == driver->served);
    /* The flag of packing also shows that the stream has passed the wait before, which is for equality. */
    bool packed;
    (void)halo_stream_reached(exchange, HALO_POINT_PACKED, HALO_NO_MESSAGE, &packed);
    halo_turn turn = HALO_TURN_IDLE;
    if (driver->running) turn = halo_machine_turn(exchange, runner);
    if (turn == HALO_TURN_COMPLETE || turn == HALO_TURN_FAILED) driver->running = false;
    if (driver->running && packed && driver->finishes > driver->served && looks)
        (void)halo_failure_keep(
            &exchange->failure,
            halo_watch_check(&driver->watch, exchange, exchange->program->options->timeout, may_call_mpi(runner)));
    /* After a failure, each wait is released as the stream reaches it. */
    if (driver->running || !packed) return turn != HALO_TURN_IDLE;

    __atomic_store_n(driver->head.stream->arrived, (uint32_t)++driver->served, __ATOMIC_RELEASE);
    if (driver->served < driver->starts) begin_next(exchange);
    count_for_thread(driver, -1, -(driver->served <= driver->finishes));
    return true;
}

static void watch_links(halo_exchange *exchange, bool with_mpi) {
    halo_signals *signals = exchange->driver->stream->signals;
    if (!signals) return;
    if (exchange->failure.status == HALO_OK &&
        halo_failure_keep(&exchange->failure, halo_signals_check(signals, exchange)) == HALO_OK)
        (void)halo_failure_keep(&exchange->failure, halo_signals_watch(signals, exchange, with_mpi));
    if (exchange->failure.status != HALO_OK) halo_signals_stop(signals);
}

/* While a stream may be waiting for the thread, it calls no library that may call the GPU runtime. */
static bool may_serve(const host_free_driver *driver, halo_runner runner) {
    if (halo_mpi_has_ended()) return false;
    return runner != HALO_RUNNER_THREAD || !driver->needs.waits ||
           (driver->needs.helps && halo_progress_thread_may_call_gpu());
}

static bool advance(halo_work *work, halo_runner runner) {
    halo_exchange *exchange = (halo_exchange *)work;
    host_free_driver *driver = driver_of(exchange);
    const bool looks = driver->rounds++ % ROUNDS_BETWEEN_CLOCKS == 0;
    const bool moved = driver->served < driver->starts && may_serve(driver, runner) && serve(exchange, runner, looks);
    if (looks || exchange->failure.status != HALO_OK)
        watch_links(exchange, runner == HALO_RUNNER_CALLER && may_call_mpi(runner));
    return moved;
}

static void look(halo_exchange *exchange) {
    halo_work_lock(&exchange->work);
    watch_links(exchange, false);
    halo_work_unlock(&exchange->work);
}

typedef halo_status task_step(halo_exchange *exchange, const halo_task *task);

static halo_status for_each(halo_exchange *exchange, halo_task_kind kind, task_step *step) {
    const halo_program *program = exchange->program;
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++)
        if (task->kind == kind) HALO_TRY(step(exchange, task));
    return HALO_OK;
}

static halo_status hand_to_host(halo_exchange *exchange) {
    host_free_driver *driver = driver_of(exchange);
    HALO_TRY(for_each(exchange, HALO_TASK_PACK, halo_stream_pass_on));
    if (exchange->program->npacks == 0) HALO_TRY(halo_stream_set(driver->head.stream, &driver->head.stream->packed));
    halo_work_lock(&exchange->work);
    if (driver->starts++ == driver->served) begin_next(exchange);
    halo_work_unlock(&exchange->work);
    count_for_thread(driver, 1, 0);
    return HALO_OK;
}

static halo_status enqueue_start(halo_exchange *exchange, void *stream, bool blocking) {
    const host_free_driver *driver = driver_of(exchange);
    const halo_stream *own = driver->head.stream;
    HALO_TRY(halo_stream_begin(exchange, stream, blocking));
    HALO_TRY(for_each(exchange, HALO_TASK_PACK, halo_stream_launch));
    if (own->signals) HALO_TRY(halo_signals_post(own->signals, own->handle));
    if (driver->needs.moves) HALO_TRY(hand_to_host(exchange));
    return for_each(exchange, HALO_TASK_LOCAL, halo_stream_launch);
}

/* The failure comes first, so that no wait that is enqueued from now on holds its stream. */
static halo_status fail(halo_exchange *exchange, halo_status status) {
    (void)halo_exchange_fail(exchange, status);
    look(exchange);
    (void)halo_stream_give_back(exchange->driver->stream);
    return status;
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    if (!exchange->work.listed) {
        halo_work_add(&exchange->work);
        if (driver_of(exchange)->needs.watches) halo_progress_thread_count_work(1);
    }
    const halo_status status = enqueue_start(exchange, stream, blocking);
    return status == HALO_OK ? HALO_OK : fail(exchange, status);
}

static bool is_served(halo_exchange *exchange) {
    halo_work_lock(&exchange->work);
    const bool served = driver_of(exchange)->served == driver_of(exchange)->starts;
    halo_work_unlock(&exchange->work);
    return served;
}

static bool test(halo_exchange *exchange) {
    (void)halo_progress_all(HALO_RUNNER_CALLER);
    look(exchange);
    return !driver_of(exchange)->needs.waits || is_served(exchange);
}

static halo_status take_from_host(halo_exchange *exchange) {
    const halo_program *program = exchange->program;
    host_free_driver *driver = driver_of(exchange);
    const halo_stream *own = driver->head.stream;
    halo_work_lock(&exchange->work);
    if (driver->finishes++ >= driver->served) count_for_thread(driver, 0, 1);
    halo_work_unlock(&exchange->work);
    for (halo_waiter waiter = {0}; driver->needs.waits && !is_served(exchange);) (void)halo_wait_round(&waiter);
    if (!driver->needs.waits)
        HALO_TRY(program->device->ops->stream_wait_flag(program->device, own->handle, own->arrived,
                                                        (uint32_t)program->connections->begun));
    for (const halo_route *route = program->routes + program->nsends; route < program->routes + program->nmessages;
         route++)
        if (route->staged) HALO_TRY(halo_stream_stage_arrival(exchange, route, route->channel->bytes));
    return HALO_OK;
}

static halo_status enqueue_finish(halo_exchange *exchange, void *stream) {
    const host_free_driver *driver = driver_of(exchange);
    halo_stream *own = driver->head.stream;
    if (driver->needs.moves) HALO_TRY(take_from_host(exchange));
    if (own->signals) HALO_TRY(halo_signals_await(own->signals, own->handle));
    HALO_TRY(for_each(exchange, HALO_TASK_UNPACK, halo_stream_launch));
    if (driver->needs.moves) HALO_TRY(halo_stream_set(own, &own->unpacked));
    HALO_TRY(halo_stream_end(own));
    return halo_stream_join(own, stream);
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    const halo_status status = enqueue_finish(exchange, stream);
    if (status != HALO_OK) return fail(exchange, status);
    look(exchange);
    return HALO_OK;
}

/* A wait that a graph has begun is not on halo's stream. */
static bool has_ended(halo_exchange *exchange) {
    const halo_signals *signals = exchange->driver->stream->signals;
    return is_served(exchange) && !(signals && halo_signals_are_awaited(signals));
}

static void stop(halo_exchange *exchange) {
    host_free_driver *driver = driver_of(exchange);
    /* The waits that the host must release were released before MPI ended. */
    const bool drained = !(driver->needs.moves && halo_mpi_has_ended()) && halo_stream_run_out(exchange);
    for (halo_waiter waiter = {0}; drained && !has_ended(exchange);) (void)halo_wait_round(&waiter);
    look(exchange);
    if (!exchange->work.listed) return;
    halo_work_remove(&exchange->work);
    if (driver->needs.watches) halo_progress_thread_count_work(-1);
    count_for_thread(driver, -(int64_t)(driver->starts - driver->served),
                     driver->served < driver->finishes ? -(int64_t)(driver->finishes - driver->served) : 0);
    driver->served = driver->starts;
}

halo_status halo_host_free_driver_create(halo_exchange *exchange, halo_pool *pool) {
    static const halo_driver_ops ops = {.admit = halo_stream_admit,
                                        .start = start,
                                        .test = test,
                                        .finish = finish,
                                        .stop = stop,
                                        .reached = halo_stream_reached,
                                        .runs_ahead = true};
    host_free_driver *driver = halo_pool_alloc(pool, 1, sizeof *driver);
    if (!driver) return HALO_ERR_MEMORY;
    driver->head.ops = &ops;
    driver->needs = halo_host_free_needs_of(exchange->program);
    exchange->driver = &driver->head;
    exchange->work.advance = advance;
    return halo_stream_open(exchange, pool);
}
