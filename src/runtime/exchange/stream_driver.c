#include "runtime/exchange/stream_driver.h"

#include "runtime/exchange/host_driver.h"
#include "runtime/exchange/stream.h"

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    HALO_TRY(halo_stream_follow(exchange->driver->stream, stream));
    HALO_TRY(halo_stream_copy_loopbacks(exchange));
    return halo_host_ops.start(exchange, stream, blocking);
}

static bool test(halo_exchange *exchange) {
    return halo_host_ops.test(exchange);
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    HALO_TRY(halo_host_ops.finish(exchange, stream));
    return exchange->failure.status == HALO_OK ? halo_stream_join(exchange->driver->stream, stream) : HALO_OK;
}

static void stop(halo_exchange *exchange) {
    halo_host_ops.stop(exchange);
    if (exchange->driver->stream->unended) (void)halo_stream_run_out(exchange);
}

static halo_status launch(halo_exchange *exchange, const halo_task *task) {
    return task->on_device ? halo_stream_launch(exchange, task) : halo_host_ops.launch(exchange, task);
}

static halo_status complete(halo_exchange *exchange) {
    return halo_stream_end(exchange->driver->stream);
}

halo_status halo_stream_driver_create(halo_exchange *exchange, halo_pool *pool) {
    static const halo_driver_ops ops = {.admit = halo_stream_admit,
                                        .start = start,
                                        .test = test,
                                        .finish = finish,
                                        .stop = stop,
                                        .launch = launch,
                                        .reached = halo_stream_reached,
                                        .stage_arrival = halo_stream_stage,
                                        .complete = complete};
    HALO_TRY(halo_host_driver_create(exchange, &ops, pool));
    return halo_stream_open(exchange, pool);
}
