/*
 * A program is all that commit decides about an exchange: the route of each message, and the tasks that run the copies,
 * in their order and compiled. No exchange changes it.
 */
#ifndef HALO_RUNTIME_EXCHANGE_PROGRAM_H
#define HALO_RUNTIME_EXCHANGE_PROGRAM_H

#include "kernels/gpu.h"
#include "kernels/host.h"
#include "plan/schedule/schedule.h"
#include "runtime/exchange/sweep_program.h"
#include "transport/connections.h"

/* Who touches a slot. A set of these. */
enum { HALO_BY_HOST = 1, HALO_BY_DEVICE = 2 };

/*
 * How one message travels, at this end. Copies fill or read it at its home, and the transport is given its wire. Where
 * the two differ, the message is staged: the stream copies it from one to the other.
 */
typedef struct {
    halo_channel *channel;
    const halo_message *message;
    char *home[2], *wire[2]; /* in even exchanges and in odd ones; NULL stands for the message's place in its array */
    int ntasks;              /* that fill or read it: at most one on the host, and one on the device */
    bool has_host_task;
    bool on_device, pinned, staged;
    int follows; /* how many places before it the message is that must reach the transport first; or 0 */
    int queued;  /* on the first paced message of a peer: their number */
    int task;    /* of a paced message, if it has one */

    /* If the channel has a loan. */
    const int *lent_arrays; /* a send: those that it lends */
    int first_borrowed;     /* a receive: the slot that the first of the sender's arrays gets */
} halo_route;

typedef enum { HALO_TASK_PACK, HALO_TASK_LOCAL, HALO_TASK_UNPACK } halo_task_kind;

/* A list of copies that runs once all its messages are open. */
typedef struct {
    halo_task_kind kind;
    bool on_device;
    int nmessages;
    int *messages;
    halo_host_program *host;
    halo_host_program *direct;    /* replaces `host` when the sender has lent its arrays */
    halo_host_program *streaming; /* may replace it for packing into a ring */
    int chooser;                  /* from this task to the one that keeps that choice: tasks of one slot share it */
    halo_gpu_program *gpu;        /* NULL also for a device task whose messages are all in place */
} halo_task;

/* Paced messages, of which only the first `depth` that are not done may move: see commit/queues.c. */
typedef struct {
    int count, depth;
    int *messages;
} halo_queue;

/* What runs a program. */
typedef enum { HALO_DRIVER_HOST, HALO_DRIVER_SWEEP, HALO_DRIVER_STREAM, HALO_DRIVER_HOST_FREE } halo_driver_kind;

/* One allocation in each kind of memory, for all messages and scratch buffers. */
typedef struct {
    char *host, *pinned, *device;
    char **scratch;
    size_t bytes;
} halo_buffers;

typedef struct {
    int nsends, nmessages, ntasks, npacks;
    halo_route *routes;         /* the sends, then the receives */
    halo_task *tasks;           /* the most urgent first */
    int nqueues, nqueued_tasks; /* those tasks come last, and only their queues run them */
    halo_queue *queues;
    halo_connections *connections;
    const halo_options *options;
    int64_t fixed_bytes[2]; /* by halo_flow: of the messages that are not variable */
    bool has_variable;
    bool has_sums;
    bool has_device_faces;      /* that travel in place */
    bool stages_variable_faces; /* on the device: a library is given a copy of them */
    bool needs_thread;          /* the progress thread */
    halo_driver_kind driver;
    const halo_sweep_program *sweep; /* or NULL */

    halo_device *device;    /* NULL if only the host runs it */
    void *stream;           /* halo's own, on that device */
    const char *why_pinned; /* why a network library is given no device memory, or NULL */

    halo_schedule schedule;
    unsigned char *users; /* for each slot of the schedule */
    int nslots;           /* those of the schedule, then the borrowed arrays, then one for a check's snapshot */
    halo_buffers buffers;
    halo_pool pool;
} halo_program;

/* Nothing that it has launched may still run. With `keep_buffers`, those are never freed. NULL is allowed. */
void halo_program_destroy(halo_program *program, bool keep_buffers);

/* Message number `index` of a schedule, counting the sends and then the receives. */
static inline const halo_message *halo_message_at(const halo_schedule *schedule, int index) {
    return index < schedule->nsends ? &schedule->sends[index] : &schedule->recvs[index - schedule->nsends];
}

static inline int halo_message_slot(const halo_program *program, int message) {
    return program->schedule.narrays + message;
}

static inline int halo_snapshot_slot(const halo_program *program) {
    return program->nslots - 1;
}

/* Whether the host or the device runs a copy. */
static inline int halo_copy_user(const halo_program *program, const halo_copy *copy) {
    return program->users[copy->to.slot < program->schedule.narrays ? copy->to.slot : copy->from[0].slot];
}

/* The addresses of a message in exchange number `exchange`, from 0. */
static inline char *halo_route_home(const halo_route *route, char *const base[], uint64_t exchange) {
    char *buffer = route->home[exchange % 2];
    return buffer ? buffer : base[route->message->array] + route->message->offset;
}

static inline char *halo_route_wire(const halo_route *route, char *const base[], uint64_t exchange) {
    char *buffer = route->wire[exchange % 2];
    return buffer ? buffer : base[route->message->array] + route->message->offset;
}

/* Points the slots of a task's messages at their homes. */
static inline void halo_task_bind(const halo_program *program, const halo_task *task, char *base[], uint64_t exchange) {
    for (const int *message = task->messages; message < task->messages + task->nmessages; message++)
        base[halo_message_slot(program, *message)] = halo_route_home(&program->routes[*message], base, exchange);
}

#endif
