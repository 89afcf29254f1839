#include "runtime/exchange/stream.h"

#include "kernels/gpu_signal.h"

#include <assert.h>
#include <limits.h>

/* Makes `later` follow what is on `earlier` now. */
static halo_status tie(const halo_stream *stream, void *earlier, void *later) {
    halo_device *device = stream->program->device;
    if (earlier == later) return HALO_OK;
    HALO_TRY(device->ops->event_record(device, stream->tie, earlier));
    return device->ops->stream_wait_event(device, later, stream->tie);
}

static halo_status set_on(const halo_stream *stream, halo_mark *mark, void *handle) {
    halo_device *device = stream->program->device;
    if (stream->captured) return HALO_OK;
    if (mark->flag)
        return device->ops->stream_write_flag(device, handle, mark->flag,
                                              (uint32_t)stream->program->connections->begun);
    mark->pending = true;
    mark->asker = INT_MAX;
    return device->ops->event_record(device, mark->event, handle);
}

halo_status halo_stream_set(const halo_stream *stream, halo_mark *mark) {
    return set_on(stream, mark, stream->handle);
}

/* The machine goes through the messages in order, so the first that asks in each round asks for all. */
static halo_status ask_event(halo_device *device, halo_mark *mark, int message, bool *yes) {
    *yes = !mark->pending;
    const bool new_round = message <= mark->asker;
    mark->asker = message;
    if (*yes || !new_round) return HALO_OK;
    HALO_TRY(device->ops->event_query(device, mark->event, yes));
    mark->pending = !*yes;
    return HALO_OK;
}

static halo_mark *mark_of(halo_stream *stream, halo_point point, int message) {
    if (point == HALO_POINT_STARTED) return &stream->started;
    if (point == HALO_POINT_PREVIOUS_UNPACKED) return stream->arrived ? &stream->unpacked : &stream->finished;
    const bool own = message != HALO_NO_MESSAGE && halo_route_has_mark(&stream->program->routes[message]);
    return own ? &stream->staged[message] : &stream->packed;
}

halo_status halo_stream_reached(halo_exchange *exchange, halo_point point, int message, bool *yes) {
    halo_stream *stream = exchange->driver->stream;
    halo_mark *mark = mark_of(stream, point, message);
    /* The progress thread of host-free mode must never call the GPU runtime. */
    assert(mark->flag || !stream->arrived);
    if (mark->flag) {
        const uint32_t exchanges = (uint32_t)exchange->pending.number + (point == HALO_POINT_PACKED);
        *yes = (int32_t)(__atomic_load_n(mark->flag, __ATOMIC_ACQUIRE) - exchanges) >= 0;
        return HALO_OK;
    }
    /* The first look at the receives must not hold up the packing, which is what the peers wait for. */
    *yes = !mark->pending;
    if (exchange->pending.fresh && exchange->pending.packs_left > 0) return HALO_OK;
    return ask_event(exchange->program->device, mark, message, yes);
}

halo_status halo_stream_drain(halo_stream *stream) {
    halo_device *device = stream->program->device;
    stream->captured = false;
    /* A failed exchange stopped somewhere before its last event, and some that borrow a stream record none. */
    if (stream->unended) {
        if (stream->down) HALO_TRY(tie(stream, stream->down, stream->own));
        if (stream->up) HALO_TRY(tie(stream, stream->up, stream->own));
        HALO_TRY(set_on(stream, &stream->finished, stream->own));
    }
    stream->unended = false;
    bool done = false;
    for (halo_waiter waiter = {0};; (void)halo_wait_round(&waiter)) {
        HALO_TRY(ask_event(device, &stream->finished, HALO_NO_MESSAGE, &done));
        if (done) return HALO_OK;
    }
}

/* A failure releases the stream's waits, so a device that works drains at the second try. */
bool halo_stream_run_out(halo_exchange *exchange) {
    const halo_status status = halo_stream_drain(exchange->driver->stream);
    if (status == HALO_OK) return true;
    (void)halo_exchange_fail(exchange, status);
    return halo_stream_drain(exchange->driver->stream) == HALO_OK;
}

static bool has_host_arrays(const halo_program *program) {
    return memchr(program->users, HALO_BY_HOST, (size_t)program->schedule.narrays);
}

static halo_status allow_capture(const halo_stream *stream) {
    const halo_program *program = stream->program;
    const char *obstacle = NULL;
    if (!stream->may_borrow) obstacle = program->options->check ? "check=on" : "it has too many arrays";
    if (halo_signals_count(program).by_host > 0)
        obstacle = "it exchanges with other ranks, and not only by IPC under host_free=on";
    if (has_host_arrays(program)) obstacle = "it has host fields";
    if (stream->copier) obstacle = "it has variable faces";
    if (!obstacle) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, and the plan cannot be part of a graph: %s",
                     obstacle);
}

/* With no links, a captured start holds the whole exchange. */
static bool may_finish_on(const halo_stream *stream, const void *callers, bool capturing) {
    if (!stream->captured) return !capturing;
    return callers == stream->captured_on && (capturing || !stream->signals);
}

halo_status halo_stream_admit(halo_exchange *exchange, void *callers, bool starting) {
    const halo_program *program = exchange->program;
    halo_stream *stream = exchange->driver->stream;
    if (!starting && stream->blocking) return HALO_OK;
    bool capturing;
    HALO_TRY(program->device->ops->stream_is_capturing(program->device, callers, &capturing));
    if (!starting && !may_finish_on(stream, callers, capturing))
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a graph must capture start and finish together, on one stream");
    if (!starting) return HALO_OK;
    if (capturing) HALO_TRY(allow_capture(stream));
    stream->captured = capturing;
    return program->device->reaches_pageable && has_host_arrays(program) ? halo_device_await_writers(callers) : HALO_OK;
}

halo_status halo_stream_follow(halo_stream *stream, void *callers) {
    stream->handle = stream->own;
    stream->unended = true;
    return tie(stream, callers, stream->own);
}

/* Both vendors give this handle to each thread's own default stream. */
static bool is_per_thread(const void *stream) {
    return (uintptr_t)stream == 2;
}

static halo_status borrow(halo_stream *stream, void *callers) {
    const bool follows = callers == stream->callers && !is_per_thread(callers);
    if (!follows && !stream->stateless) HALO_TRY(tie(stream, stream->own, callers));
    stream->handle = callers;
    return HALO_OK;
}

static halo_status copy_by_kernel(const halo_stream *stream, void *to, const void *from, size_t bytes, void *handle) {
    const struct halo_gpu_signal_arguments copy = {.to = to, .from = from, .count = bytes, .action = HALO_SIGNAL_COPY};
    return halo_gpu_signal_launch(stream->program->device, stream->copier, &copy, handle);
}

static halo_status copy_loopbacks(halo_exchange *exchange) {
    const halo_program *program = exchange->program;
    for (int i = 0; i < program->schedule.nloopbacks; i++) {
        const halo_loopback *loop = &program->schedule.loopbacks[i];
        const int64_t bytes = exchange->length[loop->to] = exchange->length[loop->from];
        if (program->users[loop->to] == HALO_BY_DEVICE)
            HALO_TRY(copy_by_kernel(exchange->driver->stream, exchange->base[loop->to], exchange->base[loop->from],
                                    (size_t)bytes, exchange->driver->stream->handle));
    }
    return HALO_OK;
}

halo_status halo_stream_begin(halo_exchange *exchange, void *callers, bool blocking) {
    halo_stream *stream = exchange->driver->stream;
    stream->blocking = blocking;
    /* A graph gets no branch of halo's: a driver might run its wait before another plan's post, and deadlock. */
    if (stream->captured) {
        stream->handle = stream->captured_on = callers;
        stream->untracked = true;
        return HALO_OK;
    }
    const bool borrows = blocking && stream->may_borrow && callers != stream->own;
    HALO_TRY(borrows ? borrow(stream, callers) : halo_stream_follow(stream, callers));
    stream->callers = callers;
    stream->joined = false;
    if (stream->started.event) HALO_TRY(halo_stream_set(stream, &stream->started));
    return copy_loopbacks(exchange);
}

halo_status halo_stream_give_back(halo_stream *stream) {
    void *borrowed = stream->handle;
    stream->blocking = false;
    if (borrowed == stream->own) return HALO_OK;
    stream->handle = stream->own;
    if (stream->captured) return HALO_OK;
    HALO_TRY(halo_stream_follow(stream, borrowed));
    if (stream->started.pending) HALO_TRY(halo_stream_set(stream, &stream->started));
    for (int i = 0; i < stream->program->nmessages; i++) {
        const halo_route *route = &stream->program->routes[i];
        const bool is_on_down = route->channel->sends && halo_route_is_transferred(route);
        if (stream->staged[i].pending && !is_on_down) HALO_TRY(halo_stream_set(stream, &stream->staged[i]));
    }
    return stream->packed.pending ? halo_stream_set(stream, &stream->packed) : HALO_OK;
}

static halo_status stage(const halo_exchange *exchange, const halo_route *route, size_t length, void *handle) {
    assert(route->staged);
    const halo_stream *stream = exchange->driver->stream;
    halo_device *device = exchange->program->device;
    if (exchange->dummy || length == 0) return HALO_OK;
    const uint64_t number = exchange->program->connections->begun - 1;
    char *home = halo_route_home(route, exchange->base, number), *wire = halo_route_wire(route, exchange->base, number);
    char *to = route->channel->sends ? wire : home, *from = route->channel->sends ? home : wire;
    /* Only a variable face can be in host memory, for which the driver's copy would make the host wait. */
    halo_device *holder = device;
    if (route->message->variable) HALO_TRY(halo_device_of(home, &holder));
    return holder ? device->ops->copy(device, to, from, length, handle)
                  : copy_by_kernel(stream, to, from, length, handle);
}

halo_status halo_stream_stage_arrival(halo_exchange *exchange, const halo_route *route, size_t length) {
    halo_stream *stream = exchange->driver->stream;
    halo_device *device = exchange->program->device;
    if (!stream->up || !halo_route_is_transferred(route)) return stage(exchange, route, length, stream->handle);
    if (!route->home[0]) HALO_TRY(device->ops->stream_wait_event(device, stream->up, stream->started.event));
    stream->uploaded = true;
    return stage(exchange, route, length, stream->up);
}

halo_status halo_stream_launch(halo_exchange *exchange, const halo_task *task) {
    assert(task->on_device);
    const halo_program *program = exchange->program;
    halo_stream *stream = exchange->driver->stream;
    if (stream->uploaded && task->kind == HALO_TASK_UNPACK) {
        stream->uploaded = false;
        HALO_TRY(tie(stream, stream->up, stream->handle));
    }
    if (!task->gpu || exchange->dummy) return HALO_OK;
    halo_task_bind(program, task, exchange->base, program->connections->begun - 1);
    if (stream->signals) halo_signals_bind(stream->signals, exchange->base);
    halo_gpu_program_set_mode(task->gpu, exchange->float_mode);
    return halo_gpu_program_launch(task->gpu, exchange->base, stream->handle);
}

static halo_status stage_sends(halo_exchange *exchange, const halo_task *task, bool transferred, void *handle) {
    halo_stream *stream = exchange->driver->stream;
    for (const int *message = task->messages; message < task->messages + task->nmessages; message++) {
        const halo_route *route = &exchange->program->routes[*message];
        if (halo_route_is_transferred(route) != transferred) continue;
        if (route->staged) HALO_TRY(stage(exchange, route, halo_exchange_length(exchange, route), handle));
        if (halo_route_has_mark(route)) HALO_TRY(set_on(stream, &stream->staged[*message], handle));
    }
    return HALO_OK;
}

halo_status halo_stream_pass_on(halo_exchange *exchange, const halo_task *task) {
    halo_stream *stream = exchange->driver->stream;
    halo_device *device = exchange->program->device;
    if (task->kind == HALO_TASK_UNPACK && task->nmessages == 1 &&
        halo_route_has_mark(&exchange->program->routes[task->messages[0]]))
        return halo_stream_set(stream, &stream->staged[task->messages[0]]);
    if (task->kind != HALO_TASK_PACK || stream->stateless) return HALO_OK;
    HALO_TRY(stage_sends(exchange, task, false, stream->handle));
    HALO_TRY(halo_stream_set(stream, &stream->packed));
    if (stream->down) HALO_TRY(device->ops->stream_wait_event(device, stream->down, stream->packed.event));
    return stage_sends(exchange, task, true, stream->down ? stream->down : stream->handle);
}

halo_status halo_stream_end(halo_stream *stream) {
    void *ran_on = stream->handle;
    stream->handle = stream->own;
    if (stream->captured) return HALO_OK;
    stream->joined = ran_on != stream->own;
    if (stream->joined && stream->stateless) {
        stream->untracked = true;
        return HALO_OK;
    }
    /* Halo's stream follows, so that the next exchange and the end of the plan can, on whichever stream they are. */
    if (stream->joined) HALO_TRY(halo_stream_follow(stream, ran_on));
    if (stream->joined && stream->arrived) return HALO_OK;
    HALO_TRY(halo_stream_set(stream, &stream->finished));
    stream->unended = false;
    return HALO_OK;
}

halo_status halo_stream_join(halo_stream *stream, void *callers) {
    halo_device *device = stream->program->device;
    stream->blocking = false;
    if (stream->captured) return HALO_OK;
    const bool follows = stream->joined && callers == stream->callers;
    stream->callers = callers;
    if (follows || callers == stream->own) return HALO_OK;
    return device->ops->stream_wait_event(device, callers, stream->finished.event);
}
