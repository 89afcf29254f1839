#include "runtime/exchange/exchange.h"

#include "runtime/diagnostics/checksums.h"
#include "runtime/diagnostics/races.h"
#include "runtime/exchange/stream.h"
#include "runtime/exchange/sweep_driver.h"
#include "transport/alarm.h"

/* Keeps a failure, tells the peers of it, and returns the exchange's first one. */
static halo_status outcome(halo_exchange *exchange, halo_status status) {
    if (status == HALO_OK && !exchange->work.listed && exchange->failure.status == HALO_OK) return HALO_OK;
    status = halo_exchange_fail(exchange, status);
    if (status == HALO_OK || exchange->reported) return status;
    exchange->reported = true;
    /* The arrays are the program's again, so a peer that comes late must not take what it finds in them. */
    for (const halo_pending_message *send = exchange->pending.messages; send < exchange->pending.receives; send++)
        if (send->route->channel->loan.narrays > 0) (void)halo_channel_cancel(send->route->channel);
    const halo_stream *stream = exchange->driver->stream;
    if (stream && stream->signals) halo_signals_stop(stream->signals);
    halo_alarm_raise(exchange->program->connections);
    return status;
}

static halo_status admit(halo_exchange *exchange, void *stream, bool starting) {
    if (!exchange->driver->ops->admit) return HALO_OK;
    const halo_status status = exchange->driver->ops->admit(exchange, stream, starting);
    return status == HALO_ERR_UNSUPPORTED ? status : outcome(exchange, status);
}

static halo_status start(halo_exchange *exchange, void *stream, bool blocking) {
    HALO_TRY(admit(exchange, stream, true));
    exchange->program->connections->begun++;
    if (exchange->program->has_sums) exchange->float_mode = halo_floats_mode();
    halo_status status = exchange->races ? halo_races_start(exchange, stream) : HALO_OK;
    if (status == HALO_OK) status = exchange->driver->ops->start(exchange, stream, blocking);
    /* What goes wrong in an exchange that others may be moving is left for test or finish to report. */
    return status == HALO_OK && exchange->work.listed ? HALO_OK : outcome(exchange, status);
}

halo_status halo_exchange_start(halo_exchange *exchange, void *stream, bool blocking) {
    halo_device *device = exchange->program->device;
    if (!device && stream) HALO_TRY(halo_device_await_writers(stream));
    if (!device) return start(exchange, stream, blocking);
    halo_scope scope;
    halo_status status = device->ops->enter(device, &scope);
    if (status != HALO_OK) return outcome(exchange, status);
    status = start(exchange, stream, blocking);
    device->ops->leave(&scope);
    return status;
}

halo_status halo_exchange_begin(halo_exchange *exchange) {
    exchange->program->connections->begun++;
    exchange->float_mode = halo_floats_mode();
    if (exchange->races) halo_races_begin(exchange);
    halo_sweep_begin(exchange);
    return exchange->work.listed ? HALO_OK : outcome(exchange, HALO_OK);
}

halo_status halo_exchange_test(halo_exchange *exchange, int *done) {
    if (exchange->races) halo_races_allow_unpacking(exchange);
    const bool ended = exchange->driver->ops->test(exchange);
    if (ended) HALO_TRY(outcome(exchange, HALO_OK));
    *done = ended;
    return HALO_OK;
}

static void count(const halo_exchange *exchange) {
    const halo_program *program = exchange->program;
    int64_t bytes[] = {program->fixed_bytes[HALO_FLOW_SEND], program->fixed_bytes[HALO_FLOW_RECV]};
    for (int i = 0; program->has_variable && i < program->nmessages; i++)
        if (program->routes[i].message->variable)
            bytes[i >= program->nsends] += exchange->length[program->routes[i].message->array];
    double *value = exchange->meter->value;
    value[HALO_STAT_EXCHANGES]++;
    value[HALO_STAT_BYTES_SENT] += (double)bytes[0];
    value[HALO_STAT_BYTES_RECEIVED] += (double)bytes[1];
    value[HALO_STAT_MESSAGES_SENT] += program->nsends;
}

static halo_status finish(halo_exchange *exchange, void *stream) {
    HALO_TRY(admit(exchange, stream, false));
    if (exchange->races) halo_races_allow_unpacking(exchange);
    const halo_status status = exchange->driver->ops->finish(exchange, stream);
    if (status == HALO_ERR_TIMEOUT) return status;
    HALO_TRY(outcome(exchange, status));
    count(exchange);
    return exchange->races ? outcome(exchange, halo_races_finish(exchange, stream)) : HALO_OK;
}

halo_status halo_exchange_finish(halo_exchange *exchange, void *stream) {
    halo_device *device = exchange->program->device;
    if (!device) return finish(exchange, stream);
    halo_scope scope;
    halo_status status = device->ops->enter(device, &scope);
    if (status != HALO_OK) return outcome(exchange, status);
    status = finish(exchange, stream);
    device->ops->leave(&scope);
    return status;
}

halo_status halo_exchange_stop(halo_exchange *exchange) {
    if (exchange->program->connections->begun == 0) return HALO_OK;
    exchange->driver->ops->stop(exchange);
    return outcome(exchange, HALO_OK);
}

static void cancel_messages(halo_exchange *exchange) {
    if (exchange->checksums) halo_checksums_cancel(exchange);
    for (int i = 0; i < exchange->program->nmessages; i++)
        if (exchange->pending.messages[i].state == HALO_MESSAGE_MOVING &&
            !halo_channel_cancel(exchange->program->routes[i].channel))
            exchange->keep_buffers = true;
}

void halo_exchange_give_up(halo_exchange *exchange, halo_status status) {
    exchange->driver->ops->stop(exchange);
    (void)outcome(exchange, status);
    cancel_messages(exchange);
}

static void pin_buffers(halo_exchange *exchange, bool pin) {
    const halo_program *program = exchange->program;
    /* The channels of a suspended exchange may by now hold the buffers of another. */
    if (exchange->has_channels == pin) return;
    exchange->has_channels = pin;
    for (const halo_route *route = program->routes; route < program->routes + program->nmessages; route++)
        if (route->wire[0] && route->channel->ops->pin)
            route->channel->ops->pin(route->channel, pin ? route->wire[0] : NULL);
}

void halo_exchange_resume(halo_exchange *exchange) {
    pin_buffers(exchange, true);
}

void halo_exchange_close(halo_exchange *exchange) {
    if (halo_exchange_stop(exchange) != HALO_OK) cancel_messages(exchange);
    pin_buffers(exchange, false);
}

halo_status halo_exchange_suspend(halo_exchange *exchange) {
    if (exchange->driver->stream) HALO_TRY(halo_stream_drain(exchange->driver->stream));
    for (int i = 0; i < exchange->program->nmessages; i++) {
        if (exchange->pending.messages[i].held) HALO_TRY(halo_channel_release(exchange->program->routes[i].channel));
        exchange->pending.messages[i].held = false;
    }
    pin_buffers(exchange, false);
    return HALO_OK;
}
