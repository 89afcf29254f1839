/*
 * The tasks lead. The machine takes the most urgent task whose messages it can open, runs it, and sends or releases
 * them at once. Only when no task can run does it poll the libraries, whose polls are dear. With one peer on the node:
 *
 *   post the receive, acquire the send; pack, publish; the rank's own copies; poll, unpack, release.
 */
#include "runtime/exchange/machine.h"

#include "runtime/diagnostics/checksums.h"
#include "runtime/exchange/driver.h"

#include <assert.h>

/* Which channels a step may poll. */
typedef enum { POLL_NONE, POLL_CHEAP, POLL_ALL } polling;

typedef struct {
    halo_exchange *exchange;
    const halo_program *program;
    const halo_driver_ops *driver;
    halo_pending *pending;
    halo_runner runner;
    unsigned moves;
} turn;

void halo_machine_begin(halo_exchange *exchange, uint64_t number) {
    const halo_program *program = exchange->program;
    halo_pending *pending = &exchange->pending;
    assert(pending->messages_left == 0 && pending->tasks_left == 0);
    *pending = (halo_pending){number,          pending->messages, pending->ran, 0, program->nmessages,
                              program->ntasks, program->npacks,   .fresh = true};
    for (int i = 0; i < program->nmessages; i++) {
        pending->messages[i].state = HALO_MESSAGE_BLOCKED;
        pending->messages[i].tasks_left = program->routes[i].ntasks;
    }
    memset(pending->ran, 0, (size_t)program->ntasks * sizeof(bool));
    exchange->dummy_peer = -1;
}

static void enter(turn *now, int message, halo_message_state state) {
    now->pending->messages[message].state = state;
    now->pending->messages_left -= state == HALO_MESSAGE_DONE;
    now->moves++;
}

static void mark_run(turn *now, int index) {
    const halo_task *task = &now->program->tasks[index];
    halo_pending *pending = now->pending;
    assert(!pending->ran[index]);
    pending->ran[index] = true;
    pending->tasks_left--;
    pending->packs_left -= task->kind == HALO_TASK_PACK;
    for (int i = 0; i < task->nmessages; i++) pending->messages[task->messages[i]].tasks_left--;
    now->moves++;
}

static bool may_poll(const halo_channel *channel, polling polls) {
    return polls == POLL_ALL || (polls == POLL_CHEAP && channel->ops->polls_cheaply);
}

/* Whether the message before, which must go first, has not reached its transport yet. */
static bool must_wait(const turn *now, int message) {
    if (!now->program->routes[message].follows) return false;
    const halo_message_state before = now->pending->messages[message - 1].state;
    return before == HALO_MESSAGE_BLOCKED || (before == HALO_MESSAGE_OPEN && message < now->program->nsends);
}

static halo_status acquire(turn *now, int message) {
    const halo_route *route = &now->program->routes[message];
    halo_channel *channel = route->channel;
    bool ready, lent = false;
    HALO_TRY(halo_channel_acquire(channel, &ready));
    if (!ready) return HALO_OK;
    if (channel->loan.narrays > 0)
        HALO_TRY(channel->ops->lend(channel, now->exchange->base, route->lent_arrays,
                                    halo_exchange_length(now->exchange, route), &lent));
    if (lent && route->has_host_task) mark_run(now, route->host_task);
    enter(now, message, lent ? HALO_MESSAGE_MOVING : HALO_MESSAGE_OPEN);
    return HALO_OK;
}

static halo_status publish(turn *now, int message) {
    halo_exchange *exchange = now->exchange;
    const halo_route *route = &now->program->routes[message];
    bool ready = !must_wait(now, message);
    if (ready && route->on_device) HALO_TRY(now->driver->reached(exchange, HALO_POINT_PACKED, message, &ready));
    if (!ready) return HALO_OK;
    const char *data = halo_route_wire(route, exchange->base, now->pending->number);
    const size_t length = exchange->dummy ? 0 : halo_exchange_length(exchange, route);
    if (exchange->checksums) halo_checksums_note(exchange, message, data, length);
    /* With no task, what packing there is happens in the transport. */
    const double begin = route->has_host_task ? 0 : halo_meter_begin(exchange->meter);
    HALO_TRY(route->channel->ops->publish(route->channel, data, length));
    if (!route->has_host_task) halo_meter_end(exchange->meter, HALO_STAT_PACK_SECONDS, now->runner, begin);
    enter(now, message, HALO_MESSAGE_MOVING);
    return HALO_OK;
}

static halo_status move_send(turn *now, int message, polling polls) {
    const halo_pending_message *own = &now->pending->messages[message];
    halo_channel *channel = now->program->routes[message].channel;
    if (own->state == HALO_MESSAGE_BLOCKED) HALO_TRY(acquire(now, message));
    if (own->state == HALO_MESSAGE_OPEN && own->tasks_left == 0) HALO_TRY(publish(now, message));
    if (own->state != HALO_MESSAGE_MOVING || !may_poll(channel, polls)) return HALO_OK;
    bool done;
    HALO_TRY(channel->ops->poll(channel, &done));
    if (done && now->driver->runs_ahead) HALO_TRY(halo_channel_acquire(channel, &done));
    if (done) enter(now, message, HALO_MESSAGE_DONE);
    return HALO_OK;
}

static halo_status post(turn *now, int message) {
    halo_exchange *exchange = now->exchange;
    const halo_route *route = &now->program->routes[message];
    bool *held = &now->pending->messages[message].held;
    bool ready = !must_wait(now, message);
    /* The device may still be unpacking the message before, or reading the ghosts that this one lands on. */
    if (ready && *held) HALO_TRY(now->driver->reached(exchange, HALO_POINT_PREVIOUS_UNPACKED, message, &ready));
    if (ready && route->on_device && !route->wire[0])
        HALO_TRY(now->driver->reached(exchange, HALO_POINT_STARTED, message, &ready));
    if (!ready) return HALO_OK;
    if (*held) halo_channel_release(route->channel);
    *held = false;
    HALO_TRY(route->channel->ops->post(route->channel, halo_route_wire(route, exchange->base, now->pending->number)));
    enter(now, message, HALO_MESSAGE_MOVING);
    return HALO_OK;
}

static halo_status poll_arrival(turn *now, int message) {
    halo_exchange *exchange = now->exchange;
    const halo_route *route = &now->program->routes[message];
    const double begin = route->has_host_task ? 0 : halo_meter_begin(exchange->meter);
    bool arrived;
    HALO_TRY(route->channel->ops->poll(route->channel, &arrived));
    if (!arrived) return HALO_OK;
    const size_t length = route->channel->length;
    if (route->message->variable)
        exchange->length[route->message->array] = (int64_t)length;
    else if (length == 0)
        exchange->dummy_peer = route->channel->peer;
    if (exchange->checksums)
        halo_checksums_note(exchange, message, halo_route_wire(route, exchange->base, now->pending->number), length);
    if (route->staged && now->driver->stage_arrival) HALO_TRY(now->driver->stage_arrival(exchange, route, length));
    if (!route->has_host_task) halo_meter_end(exchange->meter, HALO_STAT_UNPACK_SECONDS, now->runner, begin);
    enter(now, message, HALO_MESSAGE_OPEN);
    return HALO_OK;
}

static halo_status move_recv(turn *now, int message, polling polls) {
    halo_pending_message *own = &now->pending->messages[message];
    const halo_route *route = &now->program->routes[message];
    if (own->state == HALO_MESSAGE_BLOCKED) HALO_TRY(post(now, message));
    if (own->state == HALO_MESSAGE_MOVING && may_poll(route->channel, polls)) HALO_TRY(poll_arrival(now, message));
    if (own->state != HALO_MESSAGE_OPEN || own->tasks_left > 0) return HALO_OK;
    own->held = route->on_device;
    if (!own->held) halo_channel_release(route->channel);
    enter(now, message, HALO_MESSAGE_DONE);
    return HALO_OK;
}

/* The receives go first, because a message that finds its receive posted is not copied on arrival. */
static halo_status move_all(turn *now, polling polls) {
    const halo_pending_message *messages = now->pending->messages;
    for (int i = now->program->nsends; i < now->program->nmessages; i++)
        if (messages[i].state != HALO_MESSAGE_DONE) HALO_TRY(move_recv(now, i, polls));
    for (int i = 0; i < now->program->nsends; i++)
        if (messages[i].state != HALO_MESSAGE_DONE) HALO_TRY(move_send(now, i, polls));
    return HALO_OK;
}

static halo_status move_for_task(turn *now, int message) {
    if (message >= now->program->nsends) return move_recv(now, message, POLL_CHEAP);
    HALO_TRY(move_send(now, message, POLL_CHEAP));
    /* Sends that were packed earlier may have been waiting for this one. */
    while (++message < now->program->nsends && now->program->routes[message].follows && !must_wait(now, message) &&
           now->pending->messages[message].state == HALO_MESSAGE_OPEN)
        HALO_TRY(move_send(now, message, POLL_CHEAP));
    return HALO_OK;
}

/* What a task waits for besides its messages. */
static halo_status may_run(const turn *now, const halo_task *task, bool *yes) {
    const bool ordered = now->program->schedule.ordered;
    *yes = !(ordered && task->kind == HALO_TASK_UNPACK && now->pending->packs_left > 0);
    if (!*yes || task->on_device) return HALO_OK;
    *yes = !now->exchange->holds_poison || task->kind == HALO_TASK_PACK;
    if (!*yes || !ordered || !now->program->device || task->kind == HALO_TASK_LOCAL) return HALO_OK;
    /* Where the host and the device meet in scratch memory, each waits for the other's use of it. */
    const halo_point point = task->kind == HALO_TASK_UNPACK ? HALO_POINT_PACKED : HALO_POINT_PREVIOUS_UNPACKED;
    return now->driver->reached(now->exchange, point, HALO_NO_MESSAGE, yes);
}

static halo_status try_task(turn *now, int index) {
    const halo_task *task = &now->program->tasks[index];
    for (int i = 0; i < task->nmessages; i++) {
        const halo_pending_message *message = &now->pending->messages[task->messages[i]];
        if (message->state != HALO_MESSAGE_OPEN) HALO_TRY(move_for_task(now, task->messages[i]));
        if (message->state != HALO_MESSAGE_OPEN) return HALO_OK;
    }
    bool ready;
    HALO_TRY(may_run(now, task, &ready));
    if (!ready) return HALO_OK;
    if (now->driver->launch) {
        halo_meter *meter = now->exchange->meter;
        const double begin = halo_meter_begin(meter);
        HALO_TRY(now->driver->launch(now->exchange, task));
        halo_meter_end(meter, task->kind == HALO_TASK_UNPACK ? HALO_STAT_UNPACK_SECONDS : HALO_STAT_PACK_SECONDS,
                       now->runner, begin);
    }
    mark_run(now, index);
    for (int i = 0; i < task->nmessages; i++) HALO_TRY(move_for_task(now, task->messages[i]));
    return HALO_OK;
}

/* After each task it looks again at the more urgent ones; less often if they are many, which keeps it linear. */
static halo_status run_tasks(turn *now) {
    enum { MOST_SCANS = 64 };
    halo_pending *pending = now->pending;
    const int ntasks = now->program->ntasks;
    for (int before = -1; pending->tasks_left > 0 && pending->tasks_left != before;) {
        before = pending->tasks_left;
        while (pending->ran[pending->first_task]) pending->first_task++;
        for (int i = pending->first_task; i < ntasks && before - pending->tasks_left <= ntasks / MOST_SCANS; i++)
            if (!pending->ran[i]) HALO_TRY(try_task(now, i));
    }
    return HALO_OK;
}

static halo_status advance(turn *now, bool *complete) {
    halo_pending *pending = now->pending;
    if (pending->fresh) HALO_TRY(move_all(now, POLL_NONE));
    pending->fresh = false;
    for (bool moved = true; moved;) {
        HALO_TRY(run_tasks(now));
        const unsigned before = now->moves;
        if (pending->messages_left > 0) HALO_TRY(move_all(now, POLL_ALL));
        moved = now->moves != before;
    }
    *complete = pending->messages_left == 0 && pending->tasks_left == 0;
    if (now->exchange->checksums) HALO_TRY(halo_checksums_advance(now->exchange, complete));
    if (!*complete) return HALO_OK;
    now->program->connections->through++;
    return now->driver->complete ? now->driver->complete(now->exchange) : HALO_OK;
}

halo_turn halo_machine_turn(halo_exchange *exchange, halo_runner runner) {
    assert(exchange->failure.status == HALO_OK);
    turn now = {exchange, exchange->program, exchange->driver->ops, &exchange->pending, runner, 0};
    bool complete = false;
    const halo_status status = advance(&now, &complete);
    if (status == HALO_OK) return complete ? HALO_TURN_COMPLETE : now.moves ? HALO_TURN_MOVED : HALO_TURN_IDLE;
    (void)halo_failure_keep(&exchange->failure, status);
    return HALO_TURN_FAILED;
}
