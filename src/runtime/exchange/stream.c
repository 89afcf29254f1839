#include "runtime/exchange/stream.h"

#include <assert.h>
#include <string.h>

/* The device writes some flags and the host others, so each has a cache line. */
enum { FLAG_STRIDE = HALO_CACHE_LINE / sizeof(uint32_t) };

static halo_status open_mark(const halo_stream *stream, halo_mark *mark, size_t *nflags) {
    halo_device *device = stream->program->device;
    if (!stream->arrived) return device->ops->event_create(device, &mark->event);
    mark->flag = stream->arrived + FLAG_STRIDE * ++*nflags;
    return HALO_OK;
}

static bool has_mark(const halo_route *route) {
    return (route->staged && route->channel->sends) || (route->on_device && route->message->paced);
}

halo_status halo_stream_open(halo_exchange *exchange, halo_pool *pool) {
    const halo_program *program = exchange->program;
    halo_device *device = program->device;
    halo_stream *stream = halo_pool_alloc(pool, 1, sizeof *stream);
    halo_mark *staged = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof *staged);
    if (!stream || !staged) return HALO_ERR_MEMORY;
    *stream = (halo_stream){program, program->stream, .staged = staged};
    exchange->driver->stream = stream;
    HALO_TRY(device->ops->event_create(device, &stream->started));
    HALO_TRY(device->ops->event_create(device, &stream->finished));
    size_t nflags = 0;
    if (program->driver == HALO_DRIVER_HOST_FREE) {
        const size_t bytes = (size_t)(3 + program->nsends) * HALO_CACHE_LINE;
        void *flags;
        HALO_TRY(device->ops->alloc(device, HALO_SPACE_PINNED, bytes, &flags));
        stream->arrived = memset(flags, 0, bytes);
        HALO_TRY(open_mark(stream, &stream->unpacked, &nflags));
    } else {
        stream->unpacked.event = stream->finished;
    }
    HALO_TRY(open_mark(stream, &stream->packed, &nflags));
    for (int i = 0; i < program->nmessages; i++)
        if (has_mark(&program->routes[i])) HALO_TRY(open_mark(stream, &staged[i], &nflags));
    return HALO_OK;
}

static halo_status await(halo_device *device, halo_event *event, bool move_others) {
    halo_waiter waiter = {0};
    for (bool done = false;; (void)(move_others ? halo_wait_round(&waiter) : halo_wait_idle(&waiter))) {
        HALO_TRY(device->ops->event_query(device, event, &done));
        if (done) return HALO_OK;
    }
}

halo_status halo_stream_drain(halo_stream *stream) {
    halo_device *device = stream->program->device;
    /* A failed exchange stopped somewhere before its last event. */
    if (stream->unended) HALO_TRY(device->ops->event_record(device, stream->finished, stream->program->stream));
    stream->unended = false;
    return await(device, stream->finished, true);
}

/* A failure makes the progress thread release the stream's waits, so a device that works drains at the second try. */
bool halo_stream_run_out(halo_exchange *exchange) {
    const halo_status status = halo_stream_drain(exchange->driver->stream);
    if (status == HALO_OK) return true;
    (void)halo_exchange_fail(exchange, status);
    return halo_stream_drain(exchange->driver->stream) == HALO_OK;
}

static void close_event(halo_device *device, halo_event *event) {
    if (event) (void)device->ops->event_destroy(device, event);
}

void halo_stream_close(halo_stream *stream) {
    halo_device *device = stream->program->device;
    if (stream->finished) (void)await(device, stream->finished, false);
    for (int i = 0; i < stream->program->nmessages; i++) close_event(device, stream->staged[i].event);
    close_event(device, stream->started);
    close_event(device, stream->finished);
    close_event(device, stream->packed.event);
    if (stream->arrived) (void)device->ops->free(device, HALO_SPACE_PINNED, stream->arrived);
}

halo_status halo_stream_set(const halo_stream *stream, const halo_mark *mark) {
    halo_device *device = stream->program->device;
    if (stream->captured) return HALO_OK;
    if (!mark->flag) return device->ops->event_record(device, mark->event, stream->handle);
    return device->ops->stream_write_flag(device, stream->handle, mark->flag,
                                          (uint32_t)stream->program->connections->begun);
}

halo_status halo_stream_reached(halo_exchange *exchange, halo_point point, int message, bool *yes) {
    const halo_stream *stream = exchange->driver->stream;
    halo_device *device = exchange->program->device;
    const bool staged = message != HALO_NO_MESSAGE && has_mark(&exchange->program->routes[message]);
    const halo_mark mark = point == HALO_POINT_STARTED             ? (halo_mark){.event = stream->started}
                           : point == HALO_POINT_PREVIOUS_UNPACKED ? stream->unpacked
                           : staged                                ? stream->staged[message]
                                                                   : stream->packed;
    /* The progress thread of host-free mode must never call the GPU runtime. */
    assert(mark.flag || !stream->arrived);
    if (!mark.flag) return device->ops->event_query(device, mark.event, yes);
    const uint32_t exchanges = (uint32_t)exchange->pending.number + (point == HALO_POINT_PACKED);
    *yes = (int32_t)(__atomic_load_n(mark.flag, __ATOMIC_ACQUIRE) - exchanges) >= 0;
    return HALO_OK;
}

static halo_status allow_capture(const halo_program *program) {
    const char *obstacle = program->nmessages > 0    ? "it exchanges with other ranks"
                           : program->options->check ? "check=on"
                                                     : NULL;
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks && !obstacle; task++) {
        if (!task->on_device) obstacle = "it has host fields";
        if (task->gpu && !halo_gpu_program_can_capture(task->gpu)) obstacle = "it has too many arrays";
    }
    if (program->schedule.nloopbacks > 0) obstacle = "it has variable faces";
    if (!obstacle) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, and the plan cannot be part of a graph: %s",
                     obstacle);
}

halo_status halo_stream_admit(halo_exchange *exchange, void *callers, bool starting) {
    const halo_program *program = exchange->program;
    halo_stream *stream = exchange->driver->stream;
    bool capturing;
    HALO_TRY(program->device->ops->stream_is_capturing(program->device, callers, &capturing));
    if (starting && capturing) HALO_TRY(allow_capture(program));
    if (starting) {
        stream->captured = capturing;
        stream->handle = capturing ? callers : program->stream;
    } else if (stream->captured ? callers != stream->handle : capturing) {
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a graph must capture start and finish together, on one stream");
    }
    return HALO_OK;
}

halo_status halo_stream_follow(halo_stream *stream, void *callers) {
    halo_device *device = stream->program->device;
    if (stream->captured) return HALO_OK;
    stream->unended = true;
    HALO_TRY(device->ops->event_record(device, stream->started, callers));
    return device->ops->stream_wait_event(device, stream->handle, stream->started);
}

static halo_status copy(const halo_stream *stream, void *to, const void *from, size_t bytes) {
    halo_device *device = stream->program->device;
    return bytes == 0 ? HALO_OK : device->ops->copy(device, to, from, bytes, stream->handle);
}

halo_status halo_stream_copy_loopbacks(halo_exchange *exchange) {
    const halo_program *program = exchange->program;
    for (int i = 0; i < program->schedule.nloopbacks; i++) {
        const halo_loopback *loop = &program->schedule.loopbacks[i];
        const int64_t bytes = exchange->length[loop->to] = exchange->length[loop->from];
        if (program->users[loop->to] == HALO_BY_DEVICE)
            HALO_TRY(
                copy(exchange->driver->stream, exchange->base[loop->to], exchange->base[loop->from], (size_t)bytes));
    }
    return HALO_OK;
}

halo_status halo_stream_stage(halo_exchange *exchange, const halo_route *route, size_t length) {
    assert(route->staged);
    if (exchange->dummy) return HALO_OK;
    const uint64_t number = exchange->program->connections->begun - 1;
    char *home = halo_route_home(route, exchange->base, number), *wire = halo_route_wire(route, exchange->base, number);
    const bool sends = route->channel->sends;
    return copy(exchange->driver->stream, sends ? wire : home, sends ? home : wire, length);
}

halo_status halo_stream_launch(halo_exchange *exchange, const halo_task *task) {
    assert(task->on_device);
    const halo_program *program = exchange->program;
    const halo_stream *stream = exchange->driver->stream;
    halo_task_bind(program, task, exchange->base, program->connections->begun - 1);
    if (task->gpu) halo_gpu_program_set_mode(task->gpu, exchange->float_mode);
    if (task->gpu && !exchange->dummy) HALO_TRY(halo_gpu_program_launch(task->gpu, exchange->base, stream->handle));
    if (task->kind == HALO_TASK_UNPACK) {
        const bool paced = task->nmessages == 1 && has_mark(&program->routes[task->messages[0]]);
        return paced ? halo_stream_set(stream, &stream->staged[task->messages[0]]) : HALO_OK;
    }
    if (task->nmessages > 0 || program->schedule.ordered) HALO_TRY(halo_stream_set(stream, &stream->packed));
    for (const int *message = task->messages; message < task->messages + task->nmessages; message++) {
        const halo_route *route = &program->routes[*message];
        if (route->staged) HALO_TRY(halo_stream_stage(exchange, route, halo_exchange_length(exchange, route)));
        if (has_mark(route)) HALO_TRY(halo_stream_set(stream, &stream->staged[*message]));
    }
    return HALO_OK;
}

halo_status halo_stream_end(halo_stream *stream) {
    if (stream->unpacked.flag) HALO_TRY(halo_stream_set(stream, &stream->unpacked));
    HALO_TRY(halo_stream_set(stream, &(halo_mark){.event = stream->finished}));
    stream->unended = false;
    return HALO_OK;
}

halo_status halo_stream_join(halo_stream *stream, void *callers) {
    halo_device *device = stream->program->device;
    return stream->captured ? HALO_OK : device->ops->stream_wait_event(device, callers, stream->finished);
}
