#include "runtime/exchange/stream_driver.h"

#include "runtime/exchange/host_driver.h"
#include "runtime/exchange/stream.h"

/* The call is about to return, with the exchange not ended. */
static halo_status give_back(halo_exchange *exchange, halo_status status) {
    halo_work_lock(&exchange->work);
    if (status != HALO_ERR_TIMEOUT) (void)halo_failure_keep(&exchange->failure, status);
    const halo_status given = halo_stream_give_back(exchange->driver->stream);
    halo_work_unlock(&exchange->work);
    return given == HALO_OK ? status : given;
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    halo_status status = halo_stream_begin(exchange, stream, blocking);
    if (status == HALO_OK) status = halo_host_ops.start(exchange, stream, blocking);
    const bool failed = status != HALO_OK || (blocking && exchange->failure.status != HALO_OK);
    return failed ? give_back(exchange, status) : HALO_OK;
}

static bool test(halo_exchange *exchange) {
    return halo_host_ops.test(exchange);
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    const halo_status status = halo_host_ops.finish(exchange, stream);
    if (status != HALO_OK || exchange->failure.status != HALO_OK) return give_back(exchange, status);
    return halo_stream_join(exchange->driver->stream, stream);
}

static void stop(halo_exchange *exchange) {
    halo_host_ops.stop(exchange);
    if (exchange->driver->stream->unended) (void)halo_stream_run_out(exchange);
}

static halo_status launch(halo_exchange *exchange, const halo_task *task) {
    if (!task->on_device) return halo_host_ops.launch(exchange, task);
    HALO_TRY(halo_stream_launch(exchange, task));
    return halo_stream_pass_on(exchange, task);
}

static halo_status complete(halo_exchange *exchange) {
    return halo_stream_end(exchange->driver->stream);
}

/* Another wait, or the progress thread, gives it a turn. A library that is given device memory needs its GPU current.
 */
static bool advance(halo_work *work, halo_runner runner) {
    halo_exchange *exchange = (halo_exchange *)work;
    halo_device *device = exchange->program->device;
    if (!halo_host_driver_may_advance(exchange, runner)) return false;
    halo_scope scope;
    const halo_status status = device->ops->enter(device, &scope);
    (void)halo_failure_keep(&exchange->failure, status);
    const bool moved = halo_host_driver_advance(exchange, runner);
    if (status == HALO_OK) device->ops->leave(&scope);
    return moved;
}

halo_status halo_stream_driver_create(halo_exchange *exchange, halo_pool *pool) {
    static const halo_driver_ops ops = {.admit = halo_stream_admit,
                                        .start = start,
                                        .test = test,
                                        .finish = finish,
                                        .stop = stop,
                                        .launch = launch,
                                        .reached = halo_stream_reached,
                                        .stage_arrival = halo_stream_stage_arrival,
                                        .complete = complete};
    HALO_TRY(halo_host_driver_create(exchange, &ops, pool));
    exchange->work.advance = advance;
    return halo_stream_open(exchange, pool);
}
