/* An engine's life. */
#include "runtime/engine.h"

#include "runtime/check.h"
#include "runtime/progress_thread.h"
#include "transport/ucx.h"

#include <stdlib.h>

int halo_copy_user(const halo_engine *engine, const halo_copy *copy) {
    return engine->users[copy->to.slot < engine->schedule.narrays ? copy->to.slot : copy->from[0].slot];
}

static void mark_users(halo_engine *engine, const halo_copy_list *list) {
    for (const halo_copy *copy = list->items; copy < list->items + list->count; copy++) {
        const unsigned char user = (unsigned char)halo_copy_user(engine, copy);
        engine->users[copy->to.slot] |= user;
        for (int i = 0; i < copy->nfrom; i++) engine->users[copy->from[i].slot] |= user;
    }
}

halo_status halo_engine_create(const halo_planner *planner, const halo_spec *spec, halo_device *device,
                               const halo_options *options, halo_meter *meter, halo_engine **made) {
    halo_engine *engine = *made = halo_calloc(1, sizeof *engine);
    if (!engine) return HALO_ERR_MEMORY;
    engine->options = options;
    engine->meter = meter;
    engine->device = device;
    const halo_schedule *schedule = &engine->schedule;
    HALO_TRY(halo_planner_schedule(planner, &engine->schedule));
    engine->users = halo_pool_alloc(&engine->pool, (size_t)halo_slot_count(schedule), 1);
    if (!engine->users) return HALO_ERR_MEMORY;

    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    for (int i = 0; i < narrays; i++)
        if (!arrays[i].ignored && halo_view_count(&arrays[i].view) > 0)
            engine->users[i] = arrays[i].view.memory == HALO_MEMORY_DEVICE ? HALO_BY_DEVICE : HALO_BY_HOST;
    for (int i = 0; i < schedule->nsends + schedule->nrecvs; i++) {
        const int array = halo_message_at(schedule, i)->array;
        if (array >= 0) engine->users[narrays + i] = engine->users[array];
    }
    mark_users(engine, &schedule->pack);
    mark_users(engine, &schedule->unpack);
    for (const halo_loopback *loop = schedule->loopbacks; loop < schedule->loopbacks + schedule->nloopbacks; loop++)
        if (engine->users[loop->from] != engine->users[loop->to])
            return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                             "%s is a variable face that the rank sends to itself, so both its "
                             "ends must be in one kind of memory",
                             halo_spec_label(spec, arrays[loop->from].field));
    return HALO_OK;
}

static halo_status make_links(halo_engine *engine) {
    const halo_wiring *wiring = engine->wiring;
    engine->links = halo_pool_alloc(&engine->pool, (size_t)wiring->nroutes, sizeof(halo_link));
    if (!engine->links) return HALO_ERR_MEMORY;
    engine->nlinks = wiring->nroutes;
    for (int i = 0; i < engine->nlinks; i++) {
        halo_channel *channel = wiring->routes[i].channel;
        const halo_channel *before = i > 0 ? wiring->routes[i - 1].channel : NULL;
        engine->links[i] = (halo_link){.channel = channel,
                                       .message = halo_message_at(&engine->schedule, i),
                                       .route = &wiring->routes[i],
                                       .slot = engine->schedule.narrays + i,
                                       .follows = channel->transport->in_order && before &&
                                                  before->peer == channel->peer && before->sends == channel->sends,
                                       .state = HALO_LINK_DONE};
        if (channel->transport->calls_mpi) engine->calls_mpi = true;
    }
    return HALO_OK;
}

static const char *why_pinned(const halo_engine *engine) {
    const halo_wiring *wiring = engine->wiring;
    if (engine->host_free) return "host-free mode uses no GPU-aware library";
    if (engine->options->check) return "check=on reads each message on the host";
    if (wiring->uses_ucx)
        return engine->options->gpu_aware != HALO_SWITCH_OFF && halo_ucx_takes(wiring->ctx->ucx, engine->device->vendor)
                   ? NULL
                   : "UCX does not take this device's buffers, or gpu_aware=off";
    return wiring->aware[engine->device->vendor] ? NULL : wiring->aware_reason[engine->device->vendor];
}

static halo_status hire_threads(halo_engine *engine) {
    if (engine->options->threads > 1) {
        HALO_TRY(halo_host_threads_reserve((int)engine->options->threads));
        engine->has_threads = true;
    }
    if (engine->nlinks == 0 || !(engine->host_free || engine->options->progress == HALO_PROGRESS_THREAD))
        return HALO_OK;
    if (engine->calls_mpi && !halo_mpi_has_threads())
        return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                         "%s needs a progress thread that calls MPI, so MPI must be initialised "
                         "with MPI_THREAD_MULTIPLE",
                         engine->host_free ? "host_free=on" : "progress=thread");
    HALO_TRY(halo_progress_thread_hire(&engine->wiring->ctx->node));
    engine->threaded = true;
    if (engine->host_free) atomic_fetch_add(&halo_host_free_engines, 1);
    return HALO_OK;
}

halo_status halo_engine_build(halo_engine *engine, const halo_spec *spec, halo_wiring *wiring) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(spec, &narrays);
    engine->wiring = wiring;
    /* After the schedule's slots come those of borrowed arrays, or one for a check's snapshot. */
    const int nslots = halo_slot_count(&engine->schedule) + wiring->nborrowed + 1;
    engine->base = halo_pool_alloc(&engine->pool, (size_t)nslots, sizeof(char *));
    engine->length = halo_pool_alloc(&engine->pool, (size_t)narrays, sizeof(int64_t));
    if (!engine->base || !engine->length) return HALO_ERR_MEMORY;
    for (int i = 0; i < narrays; i++) engine->base[i] = arrays[i].view.data, engine->length[i] = -1;
    HALO_TRY(make_links(engine));

    if (engine->device && engine->options->host_free) HALO_TRY(halo_host_free_allow(engine));
    /* With no messages, start and finish only enqueue anyway. */
    engine->host_free = engine->device && engine->options->host_free && engine->nlinks > 0;
    engine->work.advance = engine->host_free ? halo_host_free_advance : halo_machine_advance;
    if (engine->device) engine->why_pinned = why_pinned(engine);
    HALO_TRY(halo_engine_make_buffers(engine));
    if (engine->device) HALO_TRY(halo_stream_open(engine));
    HALO_TRY(halo_engine_make_tasks(engine));
    engine->check = engine->options->check;
    if (engine->check) HALO_TRY(halo_races_create(engine, spec));
    if (engine->check) HALO_TRY(halo_sums_create(engine));
    HALO_TRY(hire_threads(engine));
    halo_engine_wake(engine);
    return HALO_OK;
}

static void pin_buffers(const halo_engine *engine, bool pin) {
    for (const halo_link *link = engine->links; link < engine->links + engine->nlinks; link++)
        if (link->wire && link->channel->transport->pin)
            link->channel->transport->pin(link->channel, pin ? link->wire : NULL);
}

void halo_engine_wake(halo_engine *engine) {
    pin_buffers(engine, true);
}

halo_status halo_engine_rest(halo_engine *engine) {
    if (engine->device) HALO_TRY(halo_stream_drain(engine));
    for (halo_link *link = engine->links; link < engine->links + engine->nlinks; link++) {
        if (link->held) halo_channel_release(link->channel);
        link->held = false;
    }
    pin_buffers(engine, false);
    return HALO_OK;
}

static void free_engine(halo_engine *engine) {
    if (engine->device) halo_stream_close(engine);
    halo_races_destroy(engine);
    for (int i = 0; i < engine->ntasks; i++) halo_gpu_program_destroy(engine->tasks[i].gpu);
    if (engine->pinned_buffers)
        (void)engine->device->ops->free(engine->device, HALO_SPACE_PINNED, engine->pinned_buffers);
    if (engine->device_buffers)
        (void)engine->device->ops->free(engine->device, HALO_SPACE_DEVICE, engine->device_buffers);
    free(engine->host_buffers);
    free(engine->checksums);
    halo_schedule_clear(&engine->schedule);
    halo_pool_clear(&engine->pool);
    free(engine);
}

static void free_remnant(halo_remnant *remnant, bool peers_are_done) {
    (void)peers_are_done;
    free_engine((halo_engine *)((char *)remnant - offsetof(halo_engine, remnant)));
}

void halo_engine_abandon(halo_engine *engine) {
    if (engine->sums && !halo_sums_cancel(engine)) engine->checksums = NULL;
    bool quiet = true;
    for (const halo_link *link = engine->links; link < engine->links + engine->nlinks; link++)
        if (link->state == HALO_LINK_MOVING && !halo_channel_cancel(link->channel)) quiet = false;
    if (!quiet) engine->host_buffers = engine->pinned_buffers = engine->device_buffers = NULL;
}

void halo_engine_destroy(halo_engine *engine, bool retire) {
    if (!engine) return;
    if (engine->failure.status != HALO_OK) halo_engine_abandon(engine);
    pin_buffers(engine, false);
    if (engine->has_threads) halo_host_threads_release();
    if (engine->threaded) halo_progress_thread_dismiss();
    if (engine->threaded && engine->host_free) atomic_fetch_sub(&halo_host_free_engines, 1);
    if (retire && engine->device && engine->wiring) {
        engine->remnant = (halo_remnant){.number = engine->wiring->remnant.number, .free = free_remnant};
        halo_context_retire(engine->wiring->ctx, &engine->remnant);
    } else {
        free_engine(engine);
    }
}
