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

typedef halo_pending_message message;

typedef struct {
    halo_exchange *exchange;
    halo_pending *pending;
    const halo_driver_ops *driver;
    halo_runner runner;
    bool moved;
    bool plain; /* it has no queues, and may call MPI. A constant where that saves instructions */
} turn;

halo_status halo_machine_create(halo_exchange *exchange, halo_pool *pool) {
    const halo_program *program = exchange->program;
    message *messages = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof *messages);
    halo_pending_task *tasks = halo_pool_alloc(pool, (size_t)program->ntasks, sizeof *tasks);
    int *heads = halo_pool_alloc(pool, (size_t)program->nqueues, sizeof *heads);
    if (!messages || !tasks || !heads) return HALO_ERR_MEMORY;
    exchange->pending = (halo_pending){
        0, messages, messages + program->nsends, messages + program->nmessages, .tasks = tasks, .queue_heads = heads};
    for (int i = 0; i < program->nmessages; i++) messages[i].route = &program->routes[i];
    for (int i = 0; i < program->ntasks; i++) {
        const halo_task *task = &program->tasks[i];
        message **own = (message **)halo_pool_alloc(pool, (size_t)task->nmessages, sizeof(message *));
        if (!own) return HALO_ERR_MEMORY;
        for (int k = 0; k < task->nmessages; k++) own[k] = &messages[task->messages[k]];
        tasks[i] = (halo_pending_task){NULL, task, own, own + task->nmessages};
    }
    return HALO_OK;
}

void halo_machine_begin(halo_exchange *exchange, uint64_t number) {
    const halo_program *program = exchange->program;
    halo_pending *pending = &exchange->pending;
    assert(pending->messages_left == 0 && !pending->first_task);
    for (message *each = pending->messages; each < pending->end; each++) {
        each->state = HALO_MESSAGE_BLOCKED;
        each->tasks_left = each->route->ntasks;
    }
    for (int i = 0; i < program->nqueues; i++) pending->queue_heads[i] = 0;
    halo_pending_task *list = NULL;
    for (halo_pending_task *task = pending->tasks + (program->ntasks - program->nqueued_tasks); task > pending->tasks;
         list = task)
        (--task)->next = list;
    pending->first_task = list;
    pending->number = number;
    pending->messages_left = program->nmessages;
    pending->packs_left = program->npacks;
    pending->fresh = true;
    exchange->dummy_peer = -1;
}

void halo_machine_add_task(halo_exchange *exchange, int task) {
    halo_pending *pending = &exchange->pending;
    pending->tasks[task].next = pending->first_task;
    pending->first_task = &pending->tasks[task];
}

static void enter(turn *now, message *own, halo_message_state state) {
    own->state = state;
    now->pending->messages_left -= state == HALO_MESSAGE_DONE;
    now->moved = true;
}

static int number_of(const turn *now, const message *own) {
    return (int)(own - now->pending->messages);
}

static halo_status reached(const turn *now, halo_point point, const message *own, bool *yes) {
    return now->driver->reached(now->exchange, point, number_of(now, own), yes);
}

static bool may_poll(const halo_channel *channel, polling polls) {
    return polls == POLL_ALL || (polls == POLL_CHEAP && channel->ops->polls_cheaply);
}

/* Whether the message before, which must go first, has not reached its transport yet. */
static bool must_wait(const message *own) {
    if (own->route->follows == 0) return false;
    const halo_message_state before = own[-own->route->follows].state;
    return before <= HALO_MESSAGE_BLOCKED || (before == HALO_MESSAGE_OPEN && own->route->channel->sends);
}

static halo_status acquire(turn *now, message *send) {
    const halo_route *route = send->route;
    halo_channel *channel = route->channel;
    bool ready, lent = false;
    HALO_TRY(halo_channel_acquire(channel, &ready));
    if (ready && channel->loan.narrays > 0)
        HALO_TRY(channel->ops->lend(channel, now->exchange->base, route->lent_arrays,
                                    halo_exchange_length(now->exchange, route), &lent));
    if (ready) enter(now, send, lent ? HALO_MESSAGE_MOVING : HALO_MESSAGE_OPEN);
    return HALO_OK;
}

static halo_status publish(turn *now, message *send) {
    halo_exchange *exchange = now->exchange;
    const halo_route *route = send->route;
    bool ready = !must_wait(send);
    if (ready && route->on_device) HALO_TRY(reached(now, HALO_POINT_PACKED, send, &ready));
    if (!ready) return HALO_OK;
    const char *data = halo_route_wire(route, exchange->base, now->pending->number);
    const size_t length = exchange->dummy ? 0 : halo_exchange_length(exchange, route);
    if (exchange->checksums) halo_checksums_note(exchange, number_of(now, send), data, length);
    /* With no task, what packing there is happens in the transport. */
    const double begin = route->has_host_task ? 0 : halo_meter_begin(exchange->meter);
    HALO_TRY(route->channel->ops->publish(route->channel, data, length));
    if (!route->has_host_task) halo_meter_end(exchange->meter, HALO_STAT_PACK_SECONDS, now->runner, begin);
    enter(now, send, HALO_MESSAGE_MOVING);
    return HALO_OK;
}

static bool is_barred(const turn *now, const message *own) {
    return !now->plain && now->runner == HALO_RUNNER_TEAM && own->route->channel->ops->calls_mpi;
}

static halo_status move_send(turn *now, message *send, polling polls) {
    if (is_barred(now, send)) return HALO_OK;
    if (send->state == HALO_MESSAGE_BLOCKED) HALO_TRY(acquire(now, send));
    if (send->state == HALO_MESSAGE_OPEN && send->tasks_left == 0) HALO_TRY(publish(now, send));
    halo_channel *channel = send->route->channel;
    if (send->state != HALO_MESSAGE_MOVING || !may_poll(channel, polls)) return HALO_OK;
    bool done;
    HALO_TRY(channel->ops->poll(channel, &done));
    if (done && now->driver->runs_ahead) HALO_TRY(halo_channel_acquire(channel, &done));
    if (done) enter(now, send, HALO_MESSAGE_DONE);
    return HALO_OK;
}

static halo_status post(turn *now, message *recv) {
    const halo_route *route = recv->route;
    bool ready = !must_wait(recv);
    if (route->on_device) {
        /* The device may still be unpacking the message before, or reading the ghosts that this one lands on. */
        if (ready && recv->held) HALO_TRY(reached(now, HALO_POINT_PREVIOUS_UNPACKED, recv, &ready));
        if (ready && !route->wire[0]) HALO_TRY(reached(now, HALO_POINT_STARTED, recv, &ready));
        if (ready && recv->held) HALO_TRY(halo_channel_release(route->channel));
        if (ready) recv->held = false;
    }
    if (!ready) return HALO_OK;
    HALO_TRY(
        route->channel->ops->post(route->channel, halo_route_wire(route, now->exchange->base, now->pending->number)));
    enter(now, recv, HALO_MESSAGE_MOVING);
    return HALO_OK;
}

static halo_status poll_arrival(turn *now, message *recv) {
    halo_exchange *exchange = now->exchange;
    const halo_route *route = recv->route;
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
        halo_checksums_note(exchange, number_of(now, recv),
                            halo_route_wire(route, exchange->base, now->pending->number), length);
    if (route->staged && now->driver->stage_arrival) HALO_TRY(now->driver->stage_arrival(exchange, route, length));
    if (!route->has_host_task) halo_meter_end(exchange->meter, HALO_STAT_UNPACK_SECONDS, now->runner, begin);
    enter(now, recv, HALO_MESSAGE_OPEN);
    return HALO_OK;
}

static halo_status release(turn *now, message *recv) {
    /* The next in its queue needs the buffer within this exchange. move_queues() asks again. */
    bool unpacked = !recv->route->on_device;
    if (!unpacked && recv->route->message->paced) {
        HALO_TRY(reached(now, HALO_POINT_UNPACKED, recv, &unpacked));
        if (!unpacked) return HALO_OK;
    }
    if (!unpacked)
        recv->held = true;
    else
        HALO_TRY(halo_channel_release(recv->route->channel));
    enter(now, recv, HALO_MESSAGE_DONE);
    return HALO_OK;
}

static halo_status move_recv(turn *now, message *recv, polling polls) {
    if (is_barred(now, recv)) return HALO_OK;
    if (recv->state == HALO_MESSAGE_BLOCKED) HALO_TRY(post(now, recv));
    if (recv->state != HALO_MESSAGE_MOVING || !may_poll(recv->route->channel, polls)) return HALO_OK;
    HALO_TRY(poll_arrival(now, recv));
    return recv->state == HALO_MESSAGE_OPEN && recv->tasks_left == 0 ? release(now, recv) : HALO_OK;
}

/* The receives go first, because a message that finds its receive posted is not copied on arrival. */
static halo_status move_all(turn *now, polling polls) {
    message *const sends = now->pending->messages, *const receives = now->pending->receives;
    for (message *recv = receives; recv < now->pending->end; recv++) {
        if (!now->plain && recv->route->queued)
            recv += recv->route->queued - 1;
        else
            HALO_TRY(move_recv(now, recv, polls));
    }
    for (message *send = sends; send < receives; send++) {
        if (!now->plain && send->route->queued)
            send += send->route->queued - 1;
        else
            HALO_TRY(move_send(now, send, polls));
    }
    return HALO_OK;
}

/* The last task of a message has run. */
static halo_status pass_on(turn *now, message *own) {
    if (own >= now->pending->receives) return release(now, own);
    /* Sends that were packed earlier may have been waiting for this one. */
    do HALO_TRY(move_send(now, own, POLL_CHEAP));
    while (own->state != HALO_MESSAGE_OPEN && ++own < now->pending->receives && own->route->follows > 0 &&
           own->state == HALO_MESSAGE_OPEN);
    return HALO_OK;
}

/* What a task waits for besides its messages, in a plan that combines values or under check=on. */
static halo_status may_run(const turn *now, const halo_task *task, bool *yes) {
    const halo_program *program = now->exchange->program;
    const bool ordered =
        program->schedule.ordered && !(task->nmessages == 1 && program->routes[task->messages[0]].message->paced);
    *yes = !(ordered && task->kind == HALO_TASK_UNPACK && now->pending->packs_left > 0);
    if (!*yes || task->on_device) return HALO_OK;
    *yes = !now->exchange->holds_poison || task->kind == HALO_TASK_PACK;
    if (!*yes || !ordered || !program->device || task->kind == HALO_TASK_LOCAL) return HALO_OK;
    /* Where the host and the device meet in scratch memory, each waits for the other's use of it. */
    const halo_point point = task->kind == HALO_TASK_UNPACK ? HALO_POINT_PACKED : HALO_POINT_PREVIOUS_UNPACKED;
    return now->driver->reached(now->exchange, point, HALO_NO_MESSAGE, yes);
}

static halo_status launch(const turn *now, const halo_task *task) {
    halo_meter *meter = now->exchange->meter;
    if (!now->driver->launch) return HALO_OK;
    if (!meter->timed) return now->driver->launch(now->exchange, task);
    const double begin = halo_seconds();
    HALO_TRY(now->driver->launch(now->exchange, task));
    halo_meter_end(meter, task->kind == HALO_TASK_UNPACK ? HALO_STAT_UNPACK_SECONDS : HALO_STAT_PACK_SECONDS,
                   now->runner, begin);
    return HALO_OK;
}

static halo_status try_task(turn *now, const halo_pending_task *own, bool *over) {
    const halo_task *task = own->task;
    *over = false;
    for (message **each = own->messages; each < own->end; each++) {
        if ((*each)->state == HALO_MESSAGE_OPEN) continue;
        HALO_TRY(task->kind == HALO_TASK_UNPACK ? move_recv(now, *each, POLL_CHEAP) : move_send(now, *each, POLL_NONE));
        if ((*each)->state == HALO_MESSAGE_OPEN) continue;
        /* A send that has left before its packing was lent, and needs none. */
        *over = task->kind == HALO_TASK_PACK && (*each)->state > HALO_MESSAGE_BLOCKED;
        assert(!*over || (task->nmessages == 1 && !now->exchange->program->schedule.ordered));
        return HALO_OK;
    }
    bool ready = true;
    if (now->exchange->program->schedule.ordered || now->exchange->holds_poison) HALO_TRY(may_run(now, task, &ready));
    if (!ready) return HALO_OK;
    HALO_TRY(launch(now, task));
    now->pending->packs_left -= task->kind == HALO_TASK_PACK;
    *over = now->moved = true;
    for (message **each = own->messages; each < own->end; each++)
        if (--(*each)->tasks_left == 0) HALO_TRY(pass_on(now, *each));
    return HALO_OK;
}

/*
 * Runs tasks until none is ready. After each it looks again at the more urgent ones that it has passed; less often
 * if they are many, which keeps it linear.
 */
static halo_status run_tasks(turn *now) {
    enum { LOOKS_PER_TASK = 64 };
    halo_pending_task **place = &now->pending->first_task;
    for (int passed = 0, ran = 0; *place;) {
        halo_pending_task *task = *place;
        bool over;
        HALO_TRY(try_task(now, task, &over));
        if (over)
            *place = task->next, ran += passed > 0;
        else
            place = &task->next, passed++;
        if (ran == 0 || (*place && passed > LOOKS_PER_TASK * ran)) continue;
        place = &now->pending->first_task;
        passed = ran = 0;
    }
    return HALO_OK;
}

/* Gives the messages at the head of each queue one turn, with their tasks. */
static halo_status move_queues(turn *now) {
    const halo_program *program = now->exchange->program;
    halo_pending *pending = now->pending;
    for (const halo_queue *queue = program->queues; queue < program->queues + program->nqueues; queue++) {
        int *head = &pending->queue_heads[queue - program->queues];
        for (int i = *head, end = i + queue->depth; i < end && i < queue->count; i++) {
            message *own = &pending->messages[queue->messages[i]];
            bool over;
            HALO_TRY(own < pending->receives ? move_send(now, own, POLL_ALL) : move_recv(now, own, POLL_ALL));
            if (own->state == HALO_MESSAGE_OPEN && own->tasks_left > 0)
                HALO_TRY(try_task(now, &pending->tasks[own->route->task], &over));
            else if (own->state == HALO_MESSAGE_OPEN && own >= pending->receives)
                HALO_TRY(release(now, own));
            *head += i == *head && own->state == HALO_MESSAGE_DONE;
        }
    }
    return HALO_OK;
}

static halo_status advance(turn *now, bool *complete) {
    halo_pending *pending = now->pending;
    if (pending->fresh) HALO_TRY(move_all(now, POLL_NONE));
    if (pending->fresh && !now->plain) HALO_TRY(move_queues(now));
    pending->fresh = false;
    for (bool again = true; again;) {
        HALO_TRY(run_tasks(now));
        if (pending->messages_left == 0) break;
        turn polled = *now;
        polled.moved = false;
        HALO_TRY(move_all(&polled, POLL_ALL));
        if (!now->plain) HALO_TRY(move_queues(&polled));
        now->moved |= again = polled.moved;
    }
    *complete = pending->messages_left == 0 && !pending->first_task;
    if (now->exchange->checksums && now->runner == HALO_RUNNER_TEAM)
        *complete = false;
    else if (now->exchange->checksums)
        HALO_TRY(halo_checksums_advance(now->exchange, complete));
    if (!*complete) return HALO_OK;
    now->exchange->program->connections->through++;
    return now->driver->complete ? now->driver->complete(now->exchange) : HALO_OK;
}

static halo_turn take_turn(halo_exchange *exchange, halo_runner runner, bool plain) {
    if (exchange->failure.status != HALO_OK) return HALO_TURN_FAILED;
    turn now = {exchange, &exchange->pending, exchange->driver->ops, runner, false, plain};
    bool complete = false;
    const halo_status status = advance(&now, &complete);
    if (status == HALO_OK) return complete ? HALO_TURN_COMPLETE : now.moved ? HALO_TURN_MOVED : HALO_TURN_IDLE;
    (void)halo_failure_keep(&exchange->failure, status);
    return HALO_TURN_FAILED;
}

__attribute__((noinline, flatten)) static halo_turn take_any_turn(halo_exchange *exchange, halo_runner runner) {
    return take_turn(exchange, runner, false);
}

/* As one function it takes a quarter fewer instructions, which a small exchange feels. */
__attribute__((flatten)) halo_turn halo_machine_turn(halo_exchange *exchange, halo_runner runner) {
    const bool plain = runner != HALO_RUNNER_TEAM && exchange->program->nqueues == 0;
    return plain ? take_turn(exchange, runner, true) : take_any_turn(exchange, runner);
}

void halo_machine_push(halo_exchange *exchange, halo_runner runner, int index) {
    if (exchange->failure.status != HALO_OK) return;
    turn now = {exchange, &exchange->pending, exchange->driver->ops, runner, false, false};
    message *own = &exchange->pending.messages[index];
    (void)halo_failure_keep(&exchange->failure, own->tasks_left > 0                ? run_tasks(&now)
                                                : own < exchange->pending.receives ? move_send(&now, own, POLL_NONE)
                                                                                   : move_recv(&now, own, POLL_NONE));
}
