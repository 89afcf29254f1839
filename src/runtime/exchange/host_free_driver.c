#include "runtime/exchange/host_free_driver.h"

#include "runtime/exchange/machine.h"
#include "runtime/exchange/progress_thread.h"
#include "runtime/exchange/stream.h"
#include "runtime/exchange/watch.h"

#include <assert.h>

/* All but `head` is under the exchange's lock. */
typedef struct {
    halo_driver head;
    uint64_t starts, finishes; /* enqueued */
    uint64_t served;           /* exchanges whose wait has been released */
    bool running;              /* the machine has neither completed the next of those nor failed */
    unsigned rounds;
    halo_watch watch;
} host_free_driver;

static host_free_driver *driver_of(const halo_exchange *exchange) {
    return (host_free_driver *)exchange->driver;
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

static bool advance(halo_work *work, halo_runner runner) {
    enum { ROUNDS_BETWEEN_CLOCKS = 64 };
    halo_exchange *exchange = (halo_exchange *)work;
    host_free_driver *driver = driver_of(exchange);
    if (driver->served == driver->starts || halo_mpi_has_ended()) return false;
    assert(exchange->pending.number == driver->served);
    /* The flag of packing also shows that the stream has passed the wait before, which is for equality. */
    bool packed;
    (void)halo_stream_reached(exchange, HALO_POINT_PACKED, HALO_NO_MESSAGE, &packed);
    halo_turn turn = HALO_TURN_IDLE;
    if (driver->running) turn = halo_machine_turn(exchange, runner);
    if (turn == HALO_TURN_COMPLETE || turn == HALO_TURN_FAILED) driver->running = false;
    if (driver->running && packed && driver->finishes > driver->served && driver->rounds++ % ROUNDS_BETWEEN_CLOCKS == 0)
        (void)halo_failure_keep(&exchange->failure,
                                halo_watch_check(&driver->watch, exchange, exchange->program->options->timeout,
                                                 runner == HALO_RUNNER_CALLER || halo_mpi_has_threads()));
    /* After a failure, each wait is released as the stream reaches it. */
    if (driver->running || !packed) return turn != HALO_TURN_IDLE;

    __atomic_store_n(driver->head.stream->arrived, (uint32_t)++driver->served, __ATOMIC_RELEASE);
    if (driver->served <= driver->finishes) halo_progress_thread_count_waits(-1);
    if (driver->served < driver->starts) begin_next(exchange);
    halo_progress_thread_count_work(-1);
    return true;
}

static halo_status launch_all(halo_exchange *exchange, bool unpacks) {
    const halo_program *program = exchange->program;
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++)
        if ((task->kind == HALO_TASK_UNPACK) == unpacks) HALO_TRY(halo_stream_launch(exchange, task));
    return HALO_OK;
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    (void)blocking;
    host_free_driver *driver = driver_of(exchange);
    halo_stream *own = driver->head.stream;
    HALO_TRY(halo_stream_follow(own, stream));
    HALO_TRY(halo_stream_copy_loopbacks(exchange));
    if (!exchange->work.listed) halo_work_add(&exchange->work);
    HALO_TRY(launch_all(exchange, false));
    if (exchange->program->nsends == 0) HALO_TRY(halo_stream_set(own, &own->packed));
    halo_work_lock(&exchange->work);
    if (driver->starts++ == driver->served) begin_next(exchange);
    halo_work_unlock(&exchange->work);
    halo_progress_thread_count_work(1);
    return HALO_OK;
}

static bool test(halo_exchange *exchange) {
    (void)exchange;
    (void)halo_progress_all(HALO_RUNNER_CALLER);
    return true;
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    const halo_program *program = exchange->program;
    host_free_driver *driver = driver_of(exchange);
    halo_stream *own = driver->head.stream;
    halo_work_lock(&exchange->work);
    if (driver->finishes++ >= driver->served) halo_progress_thread_count_waits(1);
    halo_work_unlock(&exchange->work);
    HALO_TRY(program->device->ops->stream_wait_flag(program->device, own->handle, own->arrived,
                                                    (uint32_t)program->connections->begun));
    for (const halo_route *route = program->routes + program->nsends; route < program->routes + program->nmessages;
         route++)
        if (route->staged) HALO_TRY(halo_stream_stage(exchange, route, route->channel->bytes));
    HALO_TRY(launch_all(exchange, true));
    HALO_TRY(halo_stream_end(own));
    return halo_stream_join(own, stream);
}

static bool is_served(halo_exchange *exchange) {
    halo_work_lock(&exchange->work);
    const bool served = driver_of(exchange)->served == driver_of(exchange)->starts;
    halo_work_unlock(&exchange->work);
    return served;
}

static void stop(halo_exchange *exchange) {
    host_free_driver *driver = driver_of(exchange);
    /* The stream's waits are released before MPI ends. */
    const bool drained = !halo_mpi_has_ended() && halo_stream_run_out(exchange);
    for (halo_waiter waiter = {0}; drained && !is_served(exchange);) (void)halo_wait_round(&waiter);
    if (exchange->work.listed) halo_work_remove(&exchange->work);
    if (driver->served < driver->finishes) halo_progress_thread_count_waits(-(int)(driver->finishes - driver->served));
    halo_progress_thread_count_work(-(int)(driver->starts - driver->served));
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
    exchange->driver = &driver->head;
    exchange->work.advance = advance;
    return halo_stream_open(exchange, pool);
}
