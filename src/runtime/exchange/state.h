/*
 * The state of an exchange: where the arrays are, what is pending, and what has gone wrong. One object serves all the
 * exchanges of a program, one after another. Each message passes through these states:
 *
 *   send:     BLOCKED -acquire-> OPEN -its tasks have run, publish-> MOVING -poll-> DONE
 *   receive:  BLOCKED -post-> MOVING -poll-> OPEN -its tasks have run, release-> DONE
 *
 * While `work` is listed, any thread may move the exchange, and only the holder of its lock may touch what is pending
 * or the failure.
 */
#ifndef HALO_RUNTIME_EXCHANGE_STATE_H
#define HALO_RUNTIME_EXCHANGE_STATE_H

#include "core/floats.h"
#include "runtime/diagnostics/meter.h"
#include "runtime/exchange/program.h"

typedef enum {
    HALO_MESSAGE_UNWRITTEN, /* the machine leaves it alone until a sweep makes it BLOCKED */
    HALO_MESSAGE_BLOCKED,
    HALO_MESSAGE_OPEN,
    HALO_MESSAGE_MOVING,
    HALO_MESSAGE_DONE
} halo_message_state;

typedef struct {
    halo_message_state state;
    int tasks_left;
    bool held; /* a receive that the device may still be reading; this outlasts the exchange */
    const halo_route *route;
} halo_pending_message;

typedef struct halo_pending_task {
    struct halo_pending_task *next;
    const halo_task *task;
    halo_pending_message **messages, **end; /* the task's */
} halo_pending_task;

/* The state machine's own. */
typedef struct {
    uint64_t number;                       /* of the exchange, from 0 */
    halo_pending_message *messages;        /* the sends, */
    halo_pending_message *receives, *end;  /* and then these */
    halo_pending_task *tasks, *first_task; /* all of them; and the list of those that have not run */
    int *queue_heads;                      /* for each queue, how many at its start are done */
    int messages_left, packs_left;
    bool fresh; /* the machine has not looked at this exchange yet */
} halo_pending;

typedef struct halo_exchange {
    halo_work work;
    halo_program *program;
    struct halo_driver *driver;
    halo_meter *meter;
    halo_pending pending;

    char **base;     /* the address of each slot */
    int64_t *length; /* for each array: if it is a variable face, the bytes to send or that arrived; else -1 */
    bool dummy;      /* this rank has no arrays to exchange, and sends empty messages to keep its peers from waiting */
    int dummy_peer;  /* a peer that did so, or -1 */

    halo_float_mode float_mode; /* of the thread that started it, if the program has sums */

    /* Only with check=on. */
    struct halo_race_check *races;
    struct halo_checksums *checksums;
    bool holds_poison; /* the host leaves the ghosts alone, until the program tests or finishes */
    bool begun;        /* by a sweep, which watches the cells itself */

    halo_failure failure;
    bool reported;     /* a call has returned that failure, and the peers have been told */
    bool has_channels; /* it is not suspended */
    bool keep_buffers; /* a transport may touch them for ever */
} halo_exchange;

static inline size_t halo_exchange_length(const halo_exchange *exchange, const halo_route *route) {
    return (size_t)(route->message->variable ? exchange->length[route->message->array] : route->message->bytes);
}

/* Keeps `status` as the exchange's failure unless it has one, and makes that failure this thread's. For its owner. */
static inline halo_status halo_exchange_fail(halo_exchange *exchange, halo_status status) {
    if (exchange->work.listed) halo_work_lock(&exchange->work);
    (void)halo_failure_keep(&exchange->failure, status);
    status = halo_failure_raise(&exchange->failure);
    if (exchange->work.listed) halo_work_unlock(&exchange->work);
    return status;
}

#endif
