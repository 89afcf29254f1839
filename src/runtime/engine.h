/*
 * An engine runs a schedule over a wiring. Its links are the ends of messages, and its tasks are lists of copies that
 * run once their links are ready.
 *
 *   send:     BLOCKED -acquire-> OPEN -its tasks have run, publish-> MOVING -poll-> DONE
 *   receive:  BLOCKED -post-> MOVING -poll-> OPEN -its tasks have run, release-> DONE
 */
#ifndef HALO_RUNTIME_ENGINE_H
#define HALO_RUNTIME_ENGINE_H

#include "kernels/gpu.h"
#include "kernels/host.h"
#include "runtime/stores.h"
#include "runtime/wiring.h"

typedef enum { HALO_LINK_BLOCKED, HALO_LINK_OPEN, HALO_LINK_MOVING, HALO_LINK_DONE } halo_link_state;

/* A point in halo's stream that the host can see being reached: by an event, or in host-free mode by a flag. */
typedef struct {
    halo_event *event;
    uint32_t *flag; /* the number of exchanges that have reached it */
} halo_mark;

typedef struct {
    halo_host_program *host;
    halo_host_program *direct;    /* replaces `host` when the sender has lent its arrays */
    halo_host_program *streaming; /* may replace it for packing into a ring */
    halo_store_choice stores;
    halo_gpu_program *gpu; /* NULL also for a device task whose messages are all in place */
    bool on_device, unpacks, is_local;
    int nlinks;
    int *links;
    int waiting; /* links that are not ready in this exchange; -1 once it has run */
} halo_task;

/*
 * Copies fill or read a message at its home: in an array, a buffer of its own, or else on the wire. The wire is what
 * the transport is given: a buffer of its own, a ring slot, or else the array. If the two differ, it is staged.
 */
typedef struct {
    halo_channel *channel;
    const halo_message *message;
    const halo_route *route;
    int slot;
    char *home, *wire; /* its own buffers, or NULL */
    bool on_device, pinned, staged;
    bool follows; /* the link before must reach the transport first */
    halo_task *host_task, *device_task;
    halo_mark *packed; /* a send on the device */

    halo_link_state state;
    int tasks_left;
    bool held; /* a receive on the device, which may still be reading it */
} halo_link;

/* A wait that may go on too long. It starts zeroed. */
typedef struct {
    double since, orphaned_since;
    halo_waiter tests;
    unsigned rounds;
    bool warned;
} halo_watch;

typedef struct halo_engine {
    halo_work work;
    halo_remnant remnant;
    const halo_options *options;
    halo_meter *meter;
    halo_wiring *wiring;
    halo_schedule schedule;
    unsigned char *users; /* for each slot of the schedule */
    char **base;
    int64_t *length; /* for each array: if it is a variable face, the bytes to send or that arrived; else -1 */

    int nlinks, ntasks;
    halo_link *links; /* the sends, then the receives */
    halo_task *tasks; /* the most urgent first */
    bool calls_mpi, threaded, host_free, has_threads;
    bool check; /* that option is on */
    struct halo_races *races;
    struct halo_sums *sums;

    halo_device *device;    /* NULL for an engine that only the host runs */
    const char *why_pinned; /* NULL if the transport may be given device buffers */
    void *own_stream, *stream;
    halo_event *started, *finished;
    halo_mark packed, unpacked;
    uint32_t *arrived; /* host-free mode: the number of exchanges whose messages are all through */
    bool captured, unended;

    uint64_t exchanges;                     /* begun */
    uint64_t starts, finishes, served;      /* host-free mode: enqueued, enqueued, and released */
    int first_send, first_recv, first_task; /* all before these are done */
    int links_left, tasks_left, packs_left;
    bool fresh; /* the machine has not looked at this exchange yet */
    bool finishing, listed, alarmed;
    bool spoiled;   /* this rank has no arrays to exchange, and only keeps its peers from waiting */
    int spoiled_by; /* a peer that did so, or -1 */
    atomic_bool complete;
    halo_failure failure;
    halo_watch watch;

    char *host_buffers, *pinned_buffers, *device_buffers;
    uint64_t *checksums; /* for each link: as this end found it, then as the sender did */
    size_t buffer_bytes;
    halo_pool pool;
} halo_engine;

/* engine.c: its life. */

/* Builds the schedule, and finds out who touches each slot. Destroy the engine also after a failure. */
halo_status halo_engine_create(const halo_planner *planner, const halo_spec *spec, halo_device *device,
                               const halo_options *options, halo_meter *meter, halo_engine **made);

/* Gives it its channels, buffers and kernels. */
halo_status halo_engine_build(halo_engine *engine, const halo_spec *spec, halo_wiring *wiring);

/* Waits until the device has done with its messages, and releases them, so that another engine can use the wiring. */
halo_status halo_engine_rest(halo_engine *engine);
void halo_engine_wake(halo_engine *engine);

/* Stops the messages of a failed engine. Buffers that a transport may still touch are never freed. */
void halo_engine_abandon(halo_engine *engine);

/* It must have run out. With `retire`, device memory is left for a later collective call to free. NULL is allowed. */
void halo_engine_destroy(halo_engine *engine, bool retire);

/* buffers.c and tasks.c: two steps of building it. */
halo_status halo_engine_make_buffers(halo_engine *engine);
halo_status halo_engine_make_tasks(halo_engine *engine);

/* exchange.c: what the public calls of the same names do. */
halo_status halo_engine_start(halo_engine *engine, void *stream);
halo_status halo_engine_test(halo_engine *engine, int *done);
halo_status halo_engine_finish(halo_engine *engine, void *stream);

/* Ends an exchange that is in flight with a failure, which is this thread's, and stops its messages. */
void halo_engine_give_up(halo_engine *engine, halo_status status);

/* Waits for the exchanges that are queued on the device, and tells the peers if one has failed. */
void halo_engine_run_out(halo_engine *engine);

/* machine.c: the state machine. */
void halo_machine_reset(halo_engine *engine);
bool halo_machine_advance(halo_work *work, halo_runner runner);

/* Ends the exchange, complete or failed. */
void halo_machine_stop(halo_engine *engine);

/*
 * watch.c. Fails if a peer that is waited for has failed or died, or if the wait has lasted `timeout` seconds, unless
 * that is 0. Warns of a stall. The work must be locked.
 */
halo_status halo_watch_check(halo_engine *engine, double timeout, bool may_call_mpi);

/* stream.c: the work on the device. Each call only enqueues, or asks. */
halo_status halo_stream_open(halo_engine *engine);
void halo_stream_close(halo_engine *engine);

/* Refuses a start or a finish that a graph cannot capture. It enqueues nothing. */
halo_status halo_stream_admit(halo_engine *engine, void *stream, bool starting);

/* Makes halo's stream follow the caller's, and later the caller's follow the end of the exchange. */
halo_status halo_stream_follow(halo_engine *engine, void *stream);
halo_status halo_stream_end(halo_engine *engine);
halo_status halo_stream_join(halo_engine *engine, void *stream);

halo_status halo_stream_run(halo_engine *engine, const halo_task *task);
halo_status halo_stream_stage(const halo_engine *engine, const halo_link *link, size_t length);

/* Whether that many exchanges have reached a mark. With an event, they must be all that have set it. */
halo_status halo_mark_reached(const halo_engine *engine, const halo_mark *mark, uint64_t exchanges, bool *reached);

/* Waits, on the host, for all that the engine has enqueued. */
halo_status halo_stream_drain(halo_engine *engine);

/* host_free.c: the mode in which start and finish only enqueue. */
halo_status halo_host_free_allow(const halo_engine *engine);
bool halo_host_free_advance(halo_work *work, halo_runner runner);
halo_status halo_host_free_start(halo_engine *engine);
halo_status halo_host_free_finish(halo_engine *engine);

/* The number of engines in that mode. While there is one, the progress thread must not call the GPU runtime. */
extern atomic_int halo_host_free_engines;

/* The addresses of a message in exchange number `exchange`, from 0. */
static inline char *halo_link_in_array(const halo_engine *engine, const halo_link *link) {
    return engine->base[link->message->array] + link->message->offset;
}

static inline char *halo_link_wire(const halo_engine *engine, const halo_link *link, uint64_t exchange) {
    if (link->wire) return link->wire;
    if (link->message->array >= 0 && !link->staged) return halo_link_in_array(engine, link);
    return link->channel->ring[exchange % 2];
}

static inline char *halo_link_home(const halo_engine *engine, const halo_link *link, uint64_t exchange) {
    if (link->message->array >= 0) return halo_link_in_array(engine, link);
    return link->home ? link->home : halo_link_wire(engine, link, exchange);
}

static inline size_t halo_link_length(const halo_engine *engine, const halo_link *link) {
    return (size_t)(link->message->variable ? engine->length[link->message->array] : link->message->bytes);
}

static inline void halo_link_count(const halo_engine *engine, const halo_link *link, size_t length) {
    engine->meter->value[link->channel->sends ? HALO_STAT_BYTES_SENT : HALO_STAT_BYTES_RECEIVED] += (double)length;
    engine->meter->value[HALO_STAT_MESSAGES_SENT] += link->channel->sends;
}

/* Whether the link before it, which must go first, has not reached its transport yet. */
static inline bool halo_link_must_wait(const halo_link *link) {
    return link->follows &&
           (link[-1].state == HALO_LINK_BLOCKED || (link->channel->sends && link[-1].state == HALO_LINK_OPEN));
}

/* Whether the host or the device runs a copy. */
int halo_copy_user(const halo_engine *engine, const halo_copy *copy);

#endif
