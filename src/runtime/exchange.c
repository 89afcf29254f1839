/* Start, test and finish on an engine. Between start and finish it is in the process's list of work in flight. */
#include "runtime/check.h"
#include "runtime/engine.h"
#include "runtime/progress_thread.h"

#include <string.h>

/* Keeps `status` as the engine's failure, unless it has one, and makes that failure this thread's. */
static halo_status outcome(halo_engine *engine, halo_status status) {
    if (engine->listed) halo_work_lock(&engine->work);
    (void)halo_failure_keep(&engine->failure, status);
    status = halo_failure_raise(&engine->failure);
    if (engine->listed) halo_work_unlock(&engine->work);
    if (status != HALO_OK && !engine->alarmed) {
        engine->alarmed = true;
        halo_wiring_raise_alarm(engine->wiring);
    }
    return status;
}

static void set_listed(halo_engine *engine, bool listed) {
    if (listed && !engine->listed) halo_work_add(&engine->work);
    if (!listed && engine->listed) halo_work_remove(&engine->work);
    engine->listed = listed;
}

static halo_status copy_loopbacks(halo_engine *engine) {
    const halo_schedule *schedule = &engine->schedule;
    for (const halo_loopback *loop = schedule->loopbacks; loop < schedule->loopbacks + schedule->nloopbacks; loop++) {
        const size_t bytes = (size_t)(engine->length[loop->to] = engine->length[loop->from]);
        char *to = engine->base[loop->to], *from = engine->base[loop->from];
        if (bytes != 0 && engine->users[loop->to] == HALO_BY_HOST) memcpy(to, from, bytes);
        if (bytes != 0 && engine->device && engine->users[loop->to] == HALO_BY_DEVICE)
            HALO_TRY(engine->device->ops->copy(engine->device, to, from, bytes, engine->stream));
    }
    return HALO_OK;
}

static halo_status begin(halo_engine *engine, void *stream) {
    engine->exchanges++;
    if (engine->device) HALO_TRY(halo_stream_follow(engine, stream));
    if (engine->check && !engine->spoiled) HALO_TRY(halo_races_start(engine));
    HALO_TRY(copy_loopbacks(engine));
    if (engine->host_free) {
        set_listed(engine, true);
        return halo_host_free_start(engine);
    }
    engine->finishing = false;
    engine->spoiled_by = -1;
    engine->watch = (halo_watch){0};
    atomic_store_explicit(&engine->complete, false, memory_order_relaxed);
    halo_machine_reset(engine);
    if (engine->threaded) halo_progress_thread_engage();
    (void)halo_machine_advance(&engine->work, HALO_RUNNER_CALLER);
    set_listed(engine, !atomic_load_explicit(&engine->complete, memory_order_relaxed));
    return HALO_OK;
}

/* A refusal changes nothing, but a failure of the driver is the engine's end. */
static halo_status admit(halo_engine *engine, void *stream, bool starting) {
    if (!engine->device) return HALO_OK;
    const halo_status status = halo_stream_admit(engine, stream, starting);
    if (status == HALO_ERR_UNSUPPORTED || (status == HALO_OK && !engine->host_free)) return status;
    return outcome(engine, status);
}

halo_status halo_engine_start(halo_engine *engine, void *stream) {
    HALO_TRY(admit(engine, stream, true));
    const halo_status status = begin(engine, stream);
    /* What goes wrong in an exchange that is still in flight is left for test or finish to report. */
    return status == HALO_OK && engine->listed ? HALO_OK : outcome(engine, status);
}

static bool is_complete(const halo_engine *engine) {
    return atomic_load_explicit(&engine->complete, memory_order_acquire);
}

/* Looks at the clock and at the peers. Only a timeout comes back; any other failure ends the exchange. */
static halo_status look_around(halo_engine *engine, double timeout) {
    halo_work_lock(&engine->work);
    halo_status status = is_complete(engine) ? HALO_OK : halo_watch_check(engine, timeout, true);
    if (status != HALO_ERR_TIMEOUT && halo_failure_keep(&engine->failure, status) != HALO_OK) {
        halo_machine_stop(engine);
        status = HALO_OK;
    }
    halo_work_unlock(&engine->work);
    return status;
}

/* From here on, a check lets the ghosts be filled. */
static void allow_unpacking(halo_engine *engine) {
    halo_work_lock(&engine->work);
    engine->finishing = true;
    halo_work_unlock(&engine->work);
}

halo_status halo_engine_test(halo_engine *engine, int *done) {
    if (engine->check) allow_unpacking(engine);
    if (engine->host_free || is_complete(engine)) {
        (void)halo_progress_all(HALO_RUNNER_CALLER);
    } else {
        /* A loop of tests is a wait, and must not keep a crowded core from the peer. */
        if (halo_wait_round(&engine->watch.tests)) (void)look_around(engine, 0);
        if (!is_complete(engine)) {
            *done = 0;
            return HALO_OK;
        }
    }
    HALO_TRY(outcome(engine, HALO_OK));
    *done = 1;
    return HALO_OK;
}

static halo_status wait_for_peers(halo_engine *engine) {
    enum { ROUNDS_BETWEEN_LOOKS = 4096 }; /* in case other plans keep moving */
    halo_meter *meter = engine->meter;
    halo_waiter waiter = {0};
    halo_status status = HALO_OK;
    double idle_since = 0, idle_until = 0;
    /* Only the caller's thread uses the watch in this mode. */
    engine->watch.since = engine->options->timeout > 0 ? halo_seconds() : 0;
    for (unsigned round = 1; status == HALO_OK && !is_complete(engine); round++) {
        const double begun = halo_meter_begin(meter);
        if (halo_wait_round(&waiter) || round % ROUNDS_BETWEEN_LOOKS == 0)
            status = look_around(engine, engine->options->timeout);
        if (!meter->timed) continue;
        if (waiter.idle_rounds > 0) {
            if (idle_since == 0) idle_since = begun;
            idle_until = halo_seconds();
        }
        if (idle_since != 0 && (waiter.idle_rounds == 0 || status != HALO_OK || is_complete(engine))) {
            halo_meter_record(meter, HALO_STAT_WAIT_SECONDS, HALO_RUNNER_CALLER, idle_since, idle_until);
            idle_since = 0;
        }
    }
    return status;
}

halo_status halo_engine_finish(halo_engine *engine, void *stream) {
    HALO_TRY(admit(engine, stream, false));
    if (engine->check) allow_unpacking(engine);
    halo_status status = HALO_OK;
    if (engine->host_free) {
        status = halo_host_free_finish(engine);
    } else if (engine->listed) {
        HALO_TRY(wait_for_peers(engine));
        set_listed(engine, false);
    }
    HALO_TRY(outcome(engine, status));
    if (engine->check && !engine->spoiled) status = halo_races_finish(engine, stream);
    if (status == HALO_OK && engine->device) status = halo_stream_join(engine, stream);
    engine->meter->value[HALO_STAT_EXCHANGES]++;
    return status == HALO_OK ? HALO_OK : outcome(engine, status);
}

void halo_engine_give_up(halo_engine *engine, halo_status status) {
    (void)outcome(engine, status);
    halo_engine_run_out(engine);
    halo_engine_abandon(engine);
}

static bool is_served(halo_engine *engine) {
    halo_work_lock(&engine->work);
    const bool served = engine->served == engine->starts;
    halo_work_unlock(&engine->work);
    return served;
}

/* A failure makes the thread release the stream's waits, so a device that still works drains at the second try. */
static bool drain(halo_engine *engine) {
    const halo_status status = halo_stream_drain(engine);
    if (status == HALO_OK) return true;
    (void)outcome(engine, status);
    return halo_stream_drain(engine) == HALO_OK;
}

void halo_engine_run_out(halo_engine *engine) {
    if (engine->exchanges == 0) return;
    /* The waits of host-free mode are ended before MPI is. */
    const bool waits = engine->host_free ? !halo_mpi_has_ended() : engine->device && engine->unended;
    const bool drained = waits && drain(engine);
    for (halo_waiter waiter = {0}; drained && !is_served(engine);) (void)halo_wait_round(&waiter);
    const bool in_flight = engine->listed && !engine->host_free;
    set_listed(engine, false);
    if (in_flight && !is_complete(engine)) halo_machine_stop(engine);
    if (engine->served < engine->finishes) halo_progress_thread_owe(-(int)(engine->finishes - engine->served));
    for (; engine->served < engine->starts; engine->served++) halo_progress_thread_relieve();
    if (engine->failure.status != HALO_OK) (void)outcome(engine, HALO_OK);
}
