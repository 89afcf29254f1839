/* The streams, events and flags of a halo_stream. */
#include "kernels/gpu_signal.h"
#include "runtime/exchange/stream.h"
#include "transport/lane_channel.h"

#include <string.h>

/* The device writes some flags and the host others, so each has a cache line. */
enum { FLAG_STRIDE = HALO_CACHE_LINE / sizeof(uint32_t) };

static halo_status open_mark(const halo_stream *stream, halo_mark *mark, size_t *nflags) {
    halo_device *device = stream->program->device;
    if (!stream->arrived) return device->ops->event_create(device, &mark->event);
    mark->flag = stream->arrived + FLAG_STRIDE * ++*nflags;
    return HALO_OK;
}

static halo_status open_marks(halo_stream *stream) {
    const halo_program *program = stream->program;
    halo_device *device = program->device;
    size_t nflags = 0;
    if (program->driver == HALO_DRIVER_HOST_FREE) {
        const size_t bytes = (size_t)(3 + program->nmessages) * HALO_CACHE_LINE;
        void *flags;
        HALO_TRY(device->ops->alloc(device, HALO_SPACE_PINNED, bytes, &flags));
        stream->arrived = memset(flags, 0, bytes);
        HALO_TRY(open_mark(stream, &stream->unpacked, &nflags));
    }
    HALO_TRY(open_mark(stream, &stream->packed, &nflags));
    for (int i = 0; i < program->nmessages; i++) {
        const halo_route *route = &program->routes[i];
        if (halo_route_has_mark(route)) HALO_TRY(open_mark(stream, &stream->staged[i], &nflags));
        /* A library or a copy writes such a face without following the stream. */
        const bool lands = i >= program->nsends && route->on_device && !route->home[0] &&
                           (!route->wire[0] || halo_route_is_transferred(route));
        if (lands && !stream->started.event) HALO_TRY(device->ops->event_create(device, &stream->started.event));
    }
    return HALO_OK;
}

/* In host-free mode all copies to the host come before the wait, and all from it after, so they could not overlap. */
static halo_status open_streams(halo_stream *stream) {
    const halo_program *program = stream->program;
    halo_device *device = program->device;
    /* Its waits would hold up any plan that shared a stream with it, and a peer may be waiting for that one. */
    if (program->driver == HALO_DRIVER_HOST_FREE) return device->ops->stream_create(device, &stream->own);
    halo_lane *lane = program->connections->lane;
    if (lane && lane->device != device) lane = NULL;
    stream->shares_copy_streams = lane;
    for (int i = 0; i < program->nmessages; i++) {
        void **copies = i < program->nsends ? &stream->down : &stream->up;
        if (!halo_route_is_transferred(&program->routes[i])) continue;
        void **kept = lane ? &lane->copy_streams[i >= program->nsends] : copies;
        if (!*kept) HALO_TRY(device->ops->stream_create(device, kept));
        *copies = *kept;
    }
    return HALO_OK;
}

/* A check's kernels, and the uploads of a kernel that has too many arrays, are tied to halo's stream. */
static bool may_borrow(const halo_program *program) {
    for (const halo_task *task = program->tasks; task < program->tasks + program->ntasks; task++)
        if (task->gpu && !halo_gpu_program_can_capture(task->gpu)) return false;
    return !program->options->check;
}

halo_status halo_stream_open(halo_exchange *exchange, halo_pool *pool) {
    const halo_program *program = exchange->program;
    const halo_schedule *schedule = &program->schedule;
    halo_device *device = program->device;
    halo_stream *stream = halo_pool_alloc(pool, 1, sizeof *stream);
    halo_mark *staged = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof *staged);
    if (!stream || !staged) return HALO_ERR_MEMORY;
    *stream = (halo_stream){program, program->stream, .staged = staged, .may_borrow = may_borrow(program),
                            .stateless = program->nmessages == 0 && schedule->nscratch == 0};
    exchange->driver->stream = stream;
    HALO_TRY(open_streams(stream));
    stream->callers = stream->handle = stream->own;
    HALO_TRY(device->ops->event_create(device, &stream->tie));
    HALO_TRY(device->ops->event_create(device, &stream->finished.event));
    HALO_TRY(open_marks(stream));
    if (program->has_variable || schedule->nloopbacks > 0) HALO_TRY(halo_gpu_signal_get(device, &stream->copier));
    if (halo_signals_count(program).by_device == 0) return HALO_OK;
    stream->unended = true;
    HALO_TRY(halo_signals_create(program, pool, stream->own, &stream->signals));
    return halo_stream_drain(stream);
}

static void close_event(halo_device *device, halo_event *event) {
    if (event) (void)device->ops->event_destroy(device, event);
}

static void close_stream(halo_device *device, void *stream) {
    if (stream) (void)device->ops->stream_destroy(device, stream);
}

void halo_stream_close(halo_stream *stream) {
    const halo_program *program = stream->program;
    halo_device *device = program->device;
    bool done = !stream->finished.pending;
    if (stream->untracked || stream->unended) (void)device->ops->synchronize(device);
    for (halo_waiter waiter = {0}; !done; (void)halo_wait_idle(&waiter))
        if (device->ops->event_query(device, stream->finished.event, &done) != HALO_OK) break;
    for (int i = 0; i < program->nmessages; i++) close_event(device, stream->staged[i].event);
    close_event(device, stream->tie);
    close_event(device, stream->started.event);
    close_event(device, stream->packed.event);
    close_event(device, stream->finished.event);
    if (!stream->shares_copy_streams) close_stream(device, stream->down);
    if (!stream->shares_copy_streams) close_stream(device, stream->up);
    if (stream->own != program->stream) close_stream(device, stream->own);
    if (stream->signals) halo_signals_destroy(stream->signals);
    if (stream->arrived) (void)device->ops->free(device, HALO_SPACE_PINNED, stream->arrived);
}
