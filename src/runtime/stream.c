/* The device's side of an exchange, on a stream of halo's own that events tie to the caller's. */
#include "runtime/engine.h"

#include <string.h>

/* The device writes some flags and the host others, so each has a cache line. */
enum { FLAG_STRIDE = HALO_CACHE_LINE / sizeof(uint32_t) };

static halo_status open_mark(halo_engine *engine, halo_mark *mark, int *nflags) {
    if (!engine->host_free) return engine->device->ops->event_create(engine->device, &mark->event);
    *nflags += 1;
    mark->flag = engine->arrived + (size_t)FLAG_STRIDE * (size_t)*nflags;
    return HALO_OK;
}

halo_status halo_stream_open(halo_engine *engine) {
    halo_device *device = engine->device;
    const int nsends = engine->schedule.nsends;
    HALO_TRY(halo_context_stream(engine->wiring->ctx, device, engine->wiring->remnant.number, &engine->own_stream));
    HALO_TRY(device->ops->event_create(device, &engine->started));
    HALO_TRY(device->ops->event_create(device, &engine->finished));
    if (engine->host_free) {
        const size_t bytes = (size_t)(3 + nsends) * HALO_CACHE_LINE;
        void *flags;
        HALO_TRY(device->ops->alloc(device, HALO_SPACE_PINNED, bytes, &flags));
        engine->arrived = memset(flags, 0, bytes);
    }
    int nflags = 0;
    HALO_TRY(open_mark(engine, &engine->packed, &nflags));
    if (engine->host_free)
        HALO_TRY(open_mark(engine, &engine->unpacked, &nflags));
    else
        engine->unpacked.event = engine->finished;
    for (halo_link *link = engine->links; link < engine->links + nsends; link++) {
        link->packed = link->staged ? halo_pool_alloc(&engine->pool, 1, sizeof(halo_mark)) : &engine->packed;
        if (!link->packed) return HALO_ERR_MEMORY;
        if (link->staged) HALO_TRY(open_mark(engine, link->packed, &nflags));
    }
    return HALO_OK;
}

static halo_status await(halo_device *device, halo_event *event, bool move_others) {
    halo_waiter waiter = {0};
    for (bool done = false;; (void)(move_others ? halo_wait_round(&waiter) : halo_wait_idle(&waiter))) {
        HALO_TRY(device->ops->event_query(device, event, &done));
        if (done) return HALO_OK;
    }
}

halo_status halo_stream_drain(halo_engine *engine) {
    /* A failed exchange stopped somewhere before its last event. */
    if (engine->unended)
        HALO_TRY(engine->device->ops->event_record(engine->device, engine->finished, engine->own_stream));
    engine->unended = false;
    return await(engine->device, engine->finished, true);
}

static void close_event(halo_device *device, halo_event *event) {
    if (event) (void)device->ops->event_destroy(device, event);
}

void halo_stream_close(halo_engine *engine) {
    halo_device *device = engine->device;
    if (engine->finished) (void)await(device, engine->finished, false);
    for (const halo_link *link = engine->links; link < engine->links + engine->nlinks; link++)
        if (link->packed && link->staged) close_event(device, link->packed->event);
    close_event(device, engine->started);
    close_event(device, engine->finished);
    close_event(device, engine->packed.event);
    if (engine->arrived) (void)device->ops->free(device, HALO_SPACE_PINNED, engine->arrived);
}

static halo_status set_mark(const halo_engine *engine, const halo_mark *mark) {
    halo_device *device = engine->device;
    if (engine->captured) return HALO_OK;
    if (mark->flag)
        return device->ops->stream_write_flag(device, engine->stream, mark->flag, (uint32_t)engine->exchanges);
    return device->ops->event_record(device, mark->event, engine->stream);
}

halo_status halo_mark_reached(const halo_engine *engine, const halo_mark *mark, uint64_t exchanges, bool *reached) {
    if (!mark->flag) return engine->device->ops->event_query(engine->device, mark->event, reached);
    *reached = (int32_t)(__atomic_load_n(mark->flag, __ATOMIC_ACQUIRE) - (uint32_t)exchanges) >= 0;
    return HALO_OK;
}

static halo_status allow_capture(const halo_engine *engine) {
    const char *obstacle = engine->nlinks > 0 ? "it exchanges with other ranks" : engine->check ? "check=on" : NULL;
    for (const halo_task *task = engine->tasks; task < engine->tasks + engine->ntasks && !obstacle; task++) {
        if (!task->on_device) obstacle = "it has host fields";
        if (task->gpu && !halo_gpu_program_can_capture(task->gpu)) obstacle = "it has too many arrays";
    }
    if (engine->schedule.nloopbacks > 0) obstacle = "it has variable faces";
    if (!obstacle) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the stream is being captured, and the plan cannot be part of a graph: %s",
                     obstacle);
}

halo_status halo_stream_admit(halo_engine *engine, void *stream, bool starting) {
    bool capturing;
    HALO_TRY(engine->device->ops->stream_is_capturing(engine->device, stream, &capturing));
    if (starting && capturing) HALO_TRY(allow_capture(engine));
    if (starting) {
        engine->captured = capturing;
        engine->stream = capturing ? stream : engine->own_stream;
    } else if (engine->captured ? stream != engine->stream : capturing) {
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a graph must capture start and finish together, on one stream");
    }
    return HALO_OK;
}

halo_status halo_stream_follow(halo_engine *engine, void *stream) {
    halo_device *device = engine->device;
    if (engine->captured) return HALO_OK;
    engine->unended = true;
    HALO_TRY(device->ops->event_record(device, engine->started, stream));
    return device->ops->stream_wait_event(device, engine->stream, engine->started);
}

halo_status halo_stream_stage(const halo_engine *engine, const halo_link *link, size_t length) {
    char *home = halo_link_home(engine, link, engine->exchanges - 1),
         *wire = halo_link_wire(engine, link, engine->exchanges - 1);
    if (length == 0 || engine->spoiled) return HALO_OK;
    const bool sends = link->channel->sends;
    return engine->device->ops->copy(engine->device, sends ? wire : home, sends ? home : wire, length, engine->stream);
}

halo_status halo_stream_run(halo_engine *engine, const halo_task *task) {
    if (task->gpu && !engine->spoiled) HALO_TRY(halo_gpu_program_launch(task->gpu, engine->base, engine->stream));
    if (task->unpacks) return HALO_OK;
    if (task->nlinks > 0 || engine->schedule.ordered) HALO_TRY(set_mark(engine, &engine->packed));
    for (int i = 0; i < task->nlinks; i++) {
        const halo_link *link = &engine->links[task->links[i]];
        if (!link->staged) continue;
        HALO_TRY(halo_stream_stage(engine, link, halo_link_length(engine, link)));
        HALO_TRY(set_mark(engine, link->packed));
    }
    return HALO_OK;
}

halo_status halo_stream_end(halo_engine *engine) {
    if (engine->host_free) HALO_TRY(set_mark(engine, &engine->unpacked));
    HALO_TRY(set_mark(engine, &(halo_mark){.event = engine->finished}));
    engine->unended = false;
    return HALO_OK;
}

halo_status halo_stream_join(halo_engine *engine, void *stream) {
    return engine->captured ? HALO_OK
                            : engine->device->ops->stream_wait_event(engine->device, stream, engine->finished);
}
