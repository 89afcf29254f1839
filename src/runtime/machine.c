/* The state machine of an exchange: see the states in engine.h. Nothing here waits or allocates. */
#include "runtime/check.h"
#include "runtime/engine.h"
#include "runtime/progress_thread.h"
#include "transport/shm.h"

/* One call of halo_machine_advance(). */
typedef struct {
    halo_engine *engine;
    halo_runner runner;
    uint64_t exchange;
    bool moved;
    bool has_work; /* a task may be ready */
} turn;

void halo_machine_reset(halo_engine *engine) {
    engine->first_send = engine->first_task = engine->packs_left = 0;
    engine->first_recv = engine->schedule.nsends;
    engine->fresh = true;
    engine->links_left = engine->nlinks;
    engine->tasks_left = engine->ntasks;
    for (halo_link *link = engine->links; link < engine->links + engine->nlinks; link++) {
        link->state = HALO_LINK_BLOCKED;
        link->tasks_left = (link->host_task != NULL) + (link->device_task != NULL);
    }
    for (halo_task *task = engine->tasks; task < engine->tasks + engine->ntasks; task++) {
        task->waiting = task->nlinks;
        engine->packs_left += !task->unpacks && !task->is_local;
    }
}

/*
 * Polling a library can cost a system call, or set a whole transfer going that then stalls behind the next task.
 * So it waits until no task is ready.
 */
static bool worth_polling(const turn *now, const halo_link *link) {
    return !now->has_work || link->channel->ring[0];
}

static void enter(turn *now, halo_link *link, halo_link_state state) {
    link->state = state;
    now->moved = true;
    if (state == HALO_LINK_DONE) now->engine->links_left--;
    if (state != HALO_LINK_OPEN) return;
    now->engine->base[link->slot] = halo_link_home(now->engine, link, now->exchange);
    if (link->host_task) link->host_task->waiting--;
    if (link->device_task) link->device_task->waiting--;
}

static void strike(turn *now, halo_task *task) {
    halo_engine *engine = now->engine;
    task->waiting = -1;
    engine->tasks_left--;
    engine->packs_left -= !task->unpacks && !task->is_local;
    for (int i = 0; i < task->nlinks; i++) engine->links[task->links[i]].tasks_left--;
    now->moved = true;
}

static void count_sent(turn *now, halo_link *link, size_t length) {
    halo_link_count(now->engine, link, length);
    enter(now, link, HALO_LINK_MOVING);
}

static halo_status acquire(turn *now, halo_link *link) {
    bool ready, lent = false;
    HALO_TRY(halo_channel_acquire(link->channel, &ready));
    if (!ready) return HALO_OK;
    const size_t length = halo_link_length(now->engine, link);
    if (link->route->narrays > 0)
        HALO_TRY(halo_shm_lend(link->channel, now->engine->base, link->route->arrays, length, &lent));
    if (lent && link->host_task) strike(now, link->host_task);
    if (lent)
        count_sent(now, link, length);
    else
        enter(now, link, HALO_LINK_OPEN);
    return HALO_OK;
}

static halo_status publish(turn *now, halo_link *link) {
    halo_engine *engine = now->engine;
    bool ready = link->tasks_left == 0 && !halo_link_must_wait(link);
    if (ready && link->on_device) HALO_TRY(halo_mark_reached(engine, link->packed, engine->exchanges, &ready));
    if (!ready) return HALO_OK;
    const char *data = halo_link_wire(engine, link, now->exchange);
    const size_t length = engine->spoiled ? 0 : halo_link_length(engine, link);
    if (engine->check) halo_sums_note(engine, link, data, length);
    const double begin = halo_meter_begin(engine->meter);
    HALO_TRY(link->channel->transport->publish(link->channel, data, length));
    if (!link->host_task) halo_meter_end(engine->meter, HALO_STAT_PACK_SECONDS, now->runner, begin);
    count_sent(now, link, length);
    return HALO_OK;
}

static halo_status move_send(turn *now, halo_link *link) {
    if (link->state == HALO_LINK_BLOCKED) HALO_TRY(acquire(now, link));
    if (link->state == HALO_LINK_OPEN) HALO_TRY(publish(now, link));
    if (link->state != HALO_LINK_MOVING || !worth_polling(now, link)) return HALO_OK;
    bool done;
    HALO_TRY(link->channel->transport->poll(link->channel, &done));
    if (done) enter(now, link, HALO_LINK_DONE);
    return HALO_OK;
}

static halo_status post(turn *now, halo_link *link) {
    halo_engine *engine = now->engine;
    bool ready = !halo_link_must_wait(link);
    /* The device may still be unpacking the message before, or reading the ghosts that this one lands on. */
    if (ready && link->held) HALO_TRY(halo_mark_reached(engine, &engine->unpacked, now->exchange, &ready));
    if (ready && link->on_device && link->message->array >= 0 && !link->staged)
        HALO_TRY(engine->device->ops->event_query(engine->device, engine->started, &ready));
    if (!ready) return HALO_OK;
    if (link->held) halo_channel_release(link->channel);
    link->held = false;
    HALO_TRY(link->channel->transport->post(link->channel, halo_link_wire(engine, link, now->exchange)));
    enter(now, link, HALO_LINK_MOVING);
    return HALO_OK;
}

static halo_status poll_arrival(turn *now, halo_link *link) {
    halo_engine *engine = now->engine;
    const double begin = halo_meter_begin(engine->meter);
    bool arrived;
    HALO_TRY(link->channel->transport->poll(link->channel, &arrived));
    if (!arrived) return HALO_OK;
    const size_t length = link->channel->length;
    if (link->message->variable)
        engine->length[link->message->array] = (int64_t)length;
    else if (length == 0)
        engine->spoiled_by = link->channel->peer;
    if (engine->check) halo_sums_note(engine, link, halo_link_wire(engine, link, now->exchange), length);
    if (link->staged) HALO_TRY(halo_stream_stage(engine, link, length));
    if (!link->host_task) halo_meter_end(engine->meter, HALO_STAT_UNPACK_SECONDS, now->runner, begin);
    halo_link_count(engine, link, length);
    enter(now, link, HALO_LINK_OPEN);
    return HALO_OK;
}

static halo_status move_recv(turn *now, halo_link *link) {
    if (link->state == HALO_LINK_BLOCKED) HALO_TRY(post(now, link));
    if (link->state == HALO_LINK_MOVING && worth_polling(now, link)) HALO_TRY(poll_arrival(now, link));
    if (link->state != HALO_LINK_OPEN || link->tasks_left > 0) return HALO_OK;
    link->held = link->on_device;
    if (!link->held) halo_channel_release(link->channel);
    enter(now, link, HALO_LINK_DONE);
    return HALO_OK;
}

static halo_status move_links(turn *now, int *first, int end, halo_status (*move)(turn *, halo_link *)) {
    halo_link *links = now->engine->links;
    while (*first < end && links[*first].state == HALO_LINK_DONE) ++*first;
    for (int i = *first; i < end; i++)
        if (links[i].state != HALO_LINK_DONE) HALO_TRY(move(now, &links[i]));
    return HALO_OK;
}

/* Where the host and the device meet in scratch memory, each waits for the other's use of it. */
static halo_status is_ready(const turn *now, const halo_task *task, bool *ready) {
    const halo_engine *engine = now->engine;
    const bool ordered = engine->schedule.ordered;
    *ready = task->waiting == 0 && !(ordered && task->unpacks && engine->packs_left > 0);
    if (!*ready || task->on_device) return HALO_OK;
    /* A check keeps the poison in the ghosts for as long as it can. */
    if (engine->check && (task->unpacks || task->is_local)) *ready = engine->finishing;
    if (!*ready || !ordered || !engine->device || task->is_local) return HALO_OK;
    return task->unpacks ? halo_mark_reached(engine, &engine->packed, engine->exchanges, ready)
                         : halo_mark_reached(engine, &engine->unpacked, now->exchange, ready);
}

static halo_status run(turn *now, halo_task *task) {
    halo_engine *engine = now->engine;
    const double begin = halo_meter_begin(engine->meter);
    if (task->on_device) {
        HALO_TRY(halo_stream_run(engine, task));
    } else if (task->streaming && !engine->spoiled) {
        halo_stores_run(&task->stores, task->host, task->streaming, engine->base, (int)engine->options->threads);
    } else if (!engine->spoiled) {
        const halo_link *link = task->direct ? &engine->links[task->links[0]] : NULL;
        const bool lent = link && halo_shm_borrow(link->channel, &engine->base[link->route->first_slot]);
        halo_host_program_run(lent ? task->direct : task->host, engine->base, (int)engine->options->threads);
    }
    halo_meter_end(engine->meter, task->unpacks ? HALO_STAT_UNPACK_SECONDS : HALO_STAT_PACK_SECONDS, now->runner,
                   begin);
    strike(now, task);
    return HALO_OK;
}

/* Runs the most urgent tasks that are ready. Few run between two scans of the links, unless the links are many. */
static halo_status run_next(turn *now, bool *ran) {
    enum { MOST_SCANS = 64 };
    halo_engine *engine = now->engine;
    while (engine->first_task < engine->ntasks && engine->tasks[engine->first_task].waiting < 0) engine->first_task++;
    *ran = false;
    for (int i = engine->first_task, left = 1 + engine->ntasks / MOST_SCANS; i < engine->ntasks && left > 0; i++) {
        halo_task *task = &engine->tasks[i];
        bool ready;
        HALO_TRY(is_ready(now, task, &ready));
        if (!ready) continue;
        HALO_TRY(run(now, task));
        *ran = now->has_work = true;
        left--;
        for (int k = 0; k < task->nlinks && !task->unpacks; k++)
            HALO_TRY(move_send(now, &engine->links[task->links[k]]));
    }
    return HALO_OK;
}

static halo_status advance(turn *now, bool *complete) {
    halo_engine *engine = now->engine;
    for (bool last = false; !last;) {
        /* A message that finds its receive posted is not copied on arrival. */
        HALO_TRY(move_links(now, &engine->first_recv, engine->nlinks, move_recv));
        HALO_TRY(move_links(now, &engine->first_send, engine->schedule.nsends, move_send));
        bool ran;
        HALO_TRY(run_next(now, &ran));
        last = !ran && !now->has_work;
        now->has_work = ran;
    }
    *complete = engine->links_left == 0 && engine->tasks_left == 0;
    if (engine->check) HALO_TRY(halo_sums_advance(engine, complete));
    engine->wiring->through += *complete;
    return *complete && engine->device ? halo_stream_end(engine) : HALO_OK;
}

bool halo_machine_advance(halo_work *work, halo_runner runner) {
    halo_engine *engine = (halo_engine *)work;
    if (atomic_load_explicit(&engine->complete, memory_order_relaxed) || halo_mpi_has_ended()) return false;
    if (runner == HALO_RUNNER_THREAD && (!engine->threaded || (engine->device && atomic_load(&halo_host_free_engines))))
        return false;
    turn now = {engine, runner, engine->exchanges - 1, .has_work = engine->fresh};
    engine->fresh = false;
    bool complete = false;
    if (halo_failure_keep(&engine->failure, advance(&now, &complete)) == HALO_OK && !complete) return now.moved;
    halo_machine_stop(engine);
    return true;
}

void halo_machine_stop(halo_engine *engine) {
    if (engine->threaded) halo_progress_thread_relieve();
    atomic_store_explicit(&engine->complete, true, memory_order_release);
}
