/*
 * Host-free mode. Start enqueues the packing and a flag; finish enqueues a wait for a second flag, then the unpacking.
 * Between the two flags the progress thread moves the messages, one exchange after another, and never calls the GPU
 * runtime. It sets the second flag only when the next exchange has room to pack, so start never has to wait.
 */
#include "runtime/engine.h"
#include "runtime/progress_thread.h"

atomic_int halo_host_free_engines;

halo_status halo_host_free_allow(const halo_engine *engine) {
    const halo_options *options = engine->options;
    const char *obstacle = NULL;
    for (int array = 0; array < engine->schedule.narrays; array++)
        if (engine->users[array] == HALO_BY_HOST) obstacle = "the plan also has host fields";
    for (int i = 0; i < engine->nlinks; i++)
        if (engine->links[i].message->variable) obstacle = "the plan has a variable face";
    if (options->check) obstacle = "check=on makes the host wait";
    if (options->progress == HALO_PROGRESS_INLINE) obstacle = "it needs the progress thread, and progress=inline";
    if (engine->nlinks > 0 && !engine->device->has_flags) obstacle = "this GPU's streams cannot wait for a flag";
    return obstacle ? HALO_FAIL(HALO_ERR_UNSUPPORTED, "host_free=on is refused: %s", obstacle) : HALO_OK;
}

static void bind_homes(halo_engine *engine, int first, int end) {
    for (const halo_link *link = engine->links + first; link < engine->links + end; link++)
        engine->base[link->slot] = halo_link_home(engine, link, engine->exchanges - 1);
}

static halo_status run_tasks(halo_engine *engine, bool unpacks) {
    for (const halo_task *task = engine->tasks; task < engine->tasks + engine->ntasks; task++)
        if (task->unpacks == unpacks) HALO_TRY(halo_stream_run(engine, task));
    return HALO_OK;
}

halo_status halo_host_free_start(halo_engine *engine) {
    bind_homes(engine, 0, engine->schedule.nsends);
    HALO_TRY(run_tasks(engine, false));
    /* The thread also takes this flag as the sign that the stream has passed the wait before. */
    if (engine->schedule.nsends == 0)
        HALO_TRY(engine->device->ops->stream_write_flag(engine->device, engine->stream, engine->packed.flag,
                                                        (uint32_t)engine->exchanges));
    halo_work_lock(&engine->work);
    if (engine->starts++ == engine->served && engine->failure.status == HALO_OK) halo_machine_reset(engine);
    halo_work_unlock(&engine->work);
    halo_progress_thread_engage();
    return HALO_OK;
}

halo_status halo_host_free_finish(halo_engine *engine) {
    halo_device *device = engine->device;
    halo_work_lock(&engine->work);
    if (engine->finishes++ >= engine->served) halo_progress_thread_owe(1);
    halo_work_unlock(&engine->work);
    HALO_TRY(device->ops->stream_wait_flag(device, engine->stream, engine->arrived, (uint32_t)engine->exchanges));
    for (const halo_link *link = engine->links + engine->schedule.nsends; link < engine->links + engine->nlinks; link++)
        if (link->staged) HALO_TRY(halo_stream_stage(engine, link, link->channel->bytes));
    bind_homes(engine, engine->schedule.nsends, engine->nlinks);
    for (const halo_link *link = engine->links; link < engine->links + engine->nlinks; link++)
        halo_link_count(engine, link, link->channel->bytes);
    HALO_TRY(run_tasks(engine, true));
    return halo_stream_end(engine);
}

/* Here a send is OPEN while it is sent but has no room for the next. */
static halo_status move_link(halo_engine *engine, halo_link *link) {
    halo_channel *channel = link->channel;
    const halo_transport *transport = channel->transport;
    bool ready = false;
    if (link->state == HALO_LINK_BLOCKED && !(link->follows && link[-1].state == HALO_LINK_BLOCKED))
        HALO_TRY(halo_mark_reached(engine, channel->sends ? link->packed : &engine->unpacked,
                                   engine->served + channel->sends, &ready));
    if (ready) {
        char *wire = halo_link_wire(engine, link, engine->served);
        if (link->held) halo_channel_release(channel);
        link->held = false;
        HALO_TRY(channel->sends ? transport->publish(channel, wire, channel->bytes) : transport->post(channel, wire));
        link->state = HALO_LINK_MOVING;
    }
    if (link->state == HALO_LINK_MOVING) {
        HALO_TRY(transport->poll(channel, &ready));
        if (ready) link->state = channel->sends ? HALO_LINK_OPEN : HALO_LINK_DONE;
        link->held = ready && !channel->sends;
    }
    if (link->state == HALO_LINK_OPEN) {
        HALO_TRY(halo_channel_acquire(channel, &ready));
        if (ready) link->state = HALO_LINK_DONE;
    }
    return HALO_OK;
}

static halo_status serve(halo_engine *engine, halo_runner runner, bool awaited, bool *moved) {
    enum { ROUNDS_BETWEEN_CLOCKS = 64 };
    for (halo_link *link = engine->links; link < engine->links + engine->nlinks; link++) {
        const halo_link_state before = link->state;
        if (before == HALO_LINK_DONE) continue;
        HALO_TRY(move_link(engine, link));
        if (link->state != before) *moved = true;
        if (link->state == HALO_LINK_DONE) engine->links_left--;
    }
    if (!awaited || engine->links_left == 0 || engine->watch.rounds++ % ROUNDS_BETWEEN_CLOCKS != 0) return HALO_OK;
    return halo_watch_check(engine, engine->options->timeout, runner == HALO_RUNNER_CALLER || halo_mpi_has_threads());
}

bool halo_host_free_advance(halo_work *work, halo_runner runner) {
    halo_engine *engine = (halo_engine *)work;
    if (engine->served == engine->starts || halo_mpi_has_ended()) return false;
    bool packed, moved = false;
    (void)halo_mark_reached(engine, &engine->packed, engine->served + 1, &packed);
    if (engine->failure.status == HALO_OK)
        (void)halo_failure_keep(&engine->failure,
                                serve(engine, runner, packed && engine->finishes > engine->served, &moved));
    /* After a failure each wait is released as the stream reaches it. */
    const bool failed = engine->failure.status != HALO_OK;
    if (!packed || (engine->links_left > 0 && !failed)) return moved;

    __atomic_store_n(engine->arrived, (uint32_t)++engine->served, __ATOMIC_RELEASE);
    if (engine->served <= engine->finishes) halo_progress_thread_owe(-1);
    engine->wiring->through += !failed;
    engine->watch = (halo_watch){0};
    if (!failed && engine->served < engine->starts) halo_machine_reset(engine);
    halo_progress_thread_relieve();
    return true;
}
