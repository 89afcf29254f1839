#include "runtime/exchange/host_driver.h"

#include "core/interrupt.h"
#include "runtime/exchange/machine.h"
#include "runtime/exchange/progress_thread.h"

#include <assert.h>

static halo_host_driver *driver_of(const halo_exchange *exchange) {
    return (halo_host_driver *)exchange->driver;
}

static bool is_running(const halo_exchange *exchange) {
    return atomic_load_explicit(&driver_of(exchange)->running, memory_order_acquire);
}

static void end(halo_exchange *exchange) {
    atomic_store_explicit(&driver_of(exchange)->running, false, memory_order_release);
}

/* Says whether anything moved. */
static bool take_turn(halo_exchange *exchange, halo_runner runner) {
    const halo_turn turn = halo_machine_turn(exchange, runner);
    if (turn == HALO_TURN_COMPLETE || turn == HALO_TURN_FAILED) end(exchange);
    return turn != HALO_TURN_IDLE;
}

/* The progress thread stays awake while an exchange that needs it is both listed and running. */
static void count_for_thread(const halo_exchange *exchange, int change) {
    if (exchange->program->needs_thread) halo_progress_thread_count_work(change);
}

bool halo_host_driver_may_advance(const halo_exchange *exchange, halo_runner runner) {
    const halo_program *program = exchange->program;
    if (!is_running(exchange) || halo_mpi_has_ended()) return false;
    return runner != HALO_RUNNER_THREAD ||
           (program->needs_thread && (!program->device || halo_progress_thread_may_call_gpu()));
}

bool halo_host_driver_advance(halo_exchange *exchange, halo_runner runner) {
    const bool moved = take_turn(exchange, runner);
    if (!is_running(exchange)) count_for_thread(exchange, -1);
    return moved;
}

static bool advance(halo_work *work, halo_runner runner) {
    halo_exchange *exchange = (halo_exchange *)work;
    return halo_host_driver_may_advance(exchange, runner) && halo_host_driver_advance(exchange, runner);
}

/* Lets other threads and other waits move it. */
static void list(halo_exchange *exchange) {
    if (!is_running(exchange)) return;
    halo_work_add(&exchange->work);
    count_for_thread(exchange, 1);
}

static void unlist(halo_exchange *exchange) {
    if (!exchange->work.listed) return;
    halo_work_remove(&exchange->work);
    if (is_running(exchange)) count_for_thread(exchange, -1);
}

void halo_host_driver_prepare(halo_exchange *exchange) {
    halo_host_driver *driver = driver_of(exchange);
    const halo_program *program = exchange->program;
    assert(!is_running(exchange) && !exchange->work.listed);
    for (int i = 0; i < program->schedule.nloopbacks; i++) {
        const halo_loopback *loop = &program->schedule.loopbacks[i];
        const int64_t bytes = exchange->length[loop->to] = exchange->length[loop->from];
        if (bytes != 0 && program->users[loop->to] == HALO_BY_HOST)
            memcpy(exchange->base[loop->to], exchange->base[loop->from], (size_t)bytes);
    }
    driver->tests = (halo_waiter){0};
    driver->watch = (halo_watch){0};
    atomic_store_explicit(&driver->running, true, memory_order_relaxed);
    halo_machine_begin(exchange, program->connections->begun - 1);
}

void halo_host_driver_set_off(halo_exchange *exchange, bool blocking) {
    (void)take_turn(exchange, HALO_RUNNER_CALLER);
    if (!blocking) list(exchange);
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    (void)stream;
    halo_host_driver_prepare(exchange);
    halo_host_driver_set_off(exchange, blocking);
    return HALO_OK;
}

void halo_host_driver_reset_watch(halo_exchange *exchange) {
    halo_work_lock(&exchange->work);
    driver_of(exchange)->watch.since = exchange->program->options->timeout > 0 ? halo_seconds() : 0;
    halo_work_unlock(&exchange->work);
}

halo_status halo_host_driver_look_around(halo_exchange *exchange, double timeout, halo_runner runner) {
    HALO_TRY(halo_interrupt_check(HALO_ERR_TIMEOUT));
    halo_work_lock(&exchange->work);
    halo_status status = is_running(exchange) ? halo_watch_check(&driver_of(exchange)->watch, exchange, timeout,
                                                                 runner != HALO_RUNNER_TEAM)
                                              : HALO_OK;
    if (status != HALO_ERR_TIMEOUT && halo_failure_keep(&exchange->failure, status) != HALO_OK) {
        end(exchange);
        if (exchange->work.listed) count_for_thread(exchange, -1);
        status = HALO_OK;
    }
    halo_work_unlock(&exchange->work);
    return status;
}

static bool test(halo_exchange *exchange) {
    /* A loop of tests is a wait, and must not keep a crowded core from the peer. */
    if (!is_running(exchange))
        (void)halo_progress_all(HALO_RUNNER_CALLER);
    else if (halo_wait_round(&driver_of(exchange)->tests))
        (void)halo_host_driver_look_around(exchange, 0, HALO_RUNNER_CALLER);
    return !is_running(exchange);
}

/* The time in which nothing moved, for the statistics. */
typedef struct {
    double since, until;
} idle_span;

static void close_span(halo_meter *meter, idle_span *idle) {
    if (idle->since != 0)
        halo_meter_record(meter, HALO_STAT_WAIT_SECONDS, HALO_RUNNER_CALLER, idle->since, idle->until);
    idle->since = 0;
}

static halo_status wait_for_peers(halo_exchange *exchange) {
    enum { ROUNDS_BETWEEN_LOOKS = 4096 }; /* in case other plans keep moving */
    const double timeout = exchange->program->options->timeout;
    halo_meter *meter = exchange->meter;
    halo_waiter waiter = {0};
    halo_status status = HALO_OK;
    idle_span idle = {0};
    driver_of(exchange)->watch.since = timeout > 0 ? halo_seconds() : 0;
    for (unsigned round = 1; status == HALO_OK && is_running(exchange); round++) {
        const double begun = halo_meter_begin(meter);
        bool moved = take_turn(exchange, HALO_RUNNER_CALLER);
        if (!is_running(exchange)) break;
        if (halo_progress_all(HALO_RUNNER_CALLER)) moved = true;
        if (moved) waiter = (halo_waiter){0};
        if ((!moved && halo_wait_idle(&waiter)) || round % ROUNDS_BETWEEN_LOOKS == 0)
            status = halo_host_driver_look_around(exchange, timeout, HALO_RUNNER_CALLER);
        if (moved)
            close_span(meter, &idle);
        else if (meter->timed)
            idle = (idle_span){idle.since != 0 ? idle.since : begun, halo_seconds()};
    }
    close_span(meter, &idle);
    return status;
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    (void)stream;
    unlist(exchange);
    if (!is_running(exchange)) return HALO_OK;
    const halo_status status = wait_for_peers(exchange);
    list(exchange);
    return status;
}

static void stop(halo_exchange *exchange) {
    unlist(exchange);
    end(exchange);
}

static inline __attribute__((always_inline)) halo_status run_task(halo_exchange *exchange, const halo_task *task) {
    assert(!task->on_device);
    if (exchange->dummy) return HALO_OK;
    const halo_program *program = exchange->program;
    const int threads = (int)program->options->threads;
    halo_task_bind(program, task, exchange->base, exchange->pending.number);
    if (task->streaming) {
        halo_stores_run(&driver_of(exchange)->stores[task - program->tasks + task->chooser], task->host,
                        task->streaming, exchange->base, threads, program->routes[task->messages[0]].message->paced);
        return HALO_OK;
    }
    const halo_route *route = task->direct ? &program->routes[task->messages[0]] : NULL;
    const bool lent = route && route->channel->ops->borrow(route->channel, &exchange->base[route->first_borrowed]);
    halo_host_program_run(lent ? task->direct : task->host, exchange->base, threads);
    return HALO_OK;
}

__attribute__((noinline)) static halo_status run_in_mode(halo_exchange *exchange, const halo_task *task) {
    const halo_float_state before = halo_floats_enter(exchange->float_mode);
    const halo_status status = run_task(exchange, task);
    halo_floats_leave(before);
    return status;
}

static halo_status launch(halo_exchange *exchange, const halo_task *task) {
    return exchange->program->has_sums ? run_in_mode(exchange, task) : run_task(exchange, task);
}

const halo_driver_ops halo_host_ops = {.start = start, .test = test, .finish = finish, .stop = stop, .launch = launch};

halo_status halo_host_driver_init(halo_exchange *exchange, const halo_driver_ops *ops, halo_pool *pool,
                                  halo_host_driver *driver) {
    driver->head.ops = ops;
    driver->stores = halo_pool_alloc(pool, (size_t)exchange->program->ntasks, sizeof(halo_store_choice));
    exchange->driver = &driver->head;
    exchange->work.advance = advance;
    exchange->work.takes_team = !exchange->program->device;
    return driver->stores ? HALO_OK : HALO_ERR_MEMORY;
}

halo_status halo_host_driver_create(halo_exchange *exchange, const halo_driver_ops *ops, halo_pool *pool) {
    halo_host_driver *driver = halo_pool_alloc(pool, 1, sizeof *driver);
    return driver ? halo_host_driver_init(exchange, ops, pool, driver) : HALO_ERR_MEMORY;
}
