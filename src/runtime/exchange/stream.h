/*
 * The device's side of an exchange. Both drivers that use a device are built on it. Each call only enqueues or asks,
 * unless it says that it waits.
 *
 * Between a start and its finish the work is on a stream of halo's own, which events tie to the caller's. A blocking
 * exchange, or one that is captured, borrows the caller's stream instead. No event that was recorded on that is used
 * after the call has returned, because the program may then destroy or capture the stream.
 */
#ifndef HALO_RUNTIME_EXCHANGE_STREAM_H
#define HALO_RUNTIME_EXCHANGE_STREAM_H

#include "runtime/exchange/driver.h"
#include "runtime/exchange/signals.h"

/* A point in the stream that the host can see being reached: by an event, or in host-free mode by a flag. */
typedef struct {
    halo_event *event;
    uint32_t *flag; /* the number of exchanges that have reached it */
    bool pending;   /* the event was recorded, and has not been seen done */
    int asker;      /* the last message that was told so */
} halo_mark;

typedef struct halo_stream {
    const halo_program *program;
    void *own;       /* halo's; in host-free mode no other plan uses it */
    void *handle;    /* that, or the caller's while it is borrowed */
    void *down, *up; /* for large copies to the host and from it, or NULL */
    halo_event *tie;
    halo_mark started, packed, unpacked, finished;
    halo_mark *staged; /* for each message that halo_route_has_mark() */
    uint32_t *arrived; /* host-free mode: the number of exchanges whose messages are all through; the host writes it */
    halo_signals *signals; /* NULL unless it has links */
    halo_kernel *copier;   /* NULL unless it has variable faces */
    bool may_borrow;
    bool shares_copy_streams; /* `down` and `up` are its lane's */
    bool stateless;           /* its exchanges share no buffer, so they need not follow one another */

    void *callers;     /* of the latest start, or finish, that was not captured */
    bool joined;       /* that stream follows all that has been enqueued */
    void *captured_on; /* the stream of the latest start, if it was `captured` */
    bool blocking, captured;
    bool uploaded;  /* `up` has copies that `handle` does not follow yet */
    bool unended;   /* something was enqueued after `finished` */
    bool untracked; /* something was enqueued that `finished` will never follow */
} halo_stream;

/* Gives the exchange's driver its stream. Close it also after a failure; that waits for it. */
halo_status halo_stream_open(halo_exchange *exchange, halo_pool *pool);
void halo_stream_close(halo_stream *stream);

/* The drivers' `admit`: refuses a start or a finish that a graph cannot capture. */
halo_status halo_stream_admit(halo_exchange *exchange, void *callers, bool starting);

/* An exchange begins after what is on the caller's stream, ends, and is then followed by finish's stream. */
halo_status halo_stream_begin(halo_exchange *exchange, void *callers, bool blocking);
halo_status halo_stream_end(halo_stream *stream);
halo_status halo_stream_join(halo_stream *stream, void *callers);

/* Moves an exchange that has not ended off the caller's stream, if it is there. */
halo_status halo_stream_give_back(halo_stream *stream);

/* Makes halo's stream follow the caller's. */
halo_status halo_stream_follow(halo_stream *stream, void *callers);

/* For the latest exchange that was started. `pass_on` follows a launch: it stages and marks the task's messages. */
halo_status halo_stream_launch(halo_exchange *exchange, const halo_task *task);
halo_status halo_stream_pass_on(halo_exchange *exchange, const halo_task *task);
halo_status halo_stream_stage_arrival(halo_exchange *exchange, const halo_route *route, size_t length);
halo_status halo_stream_set(const halo_stream *stream, halo_mark *mark);

/* The drivers' `reached`, for the exchange that the machine moves. */
halo_status halo_stream_reached(halo_exchange *exchange, halo_point point, int message, bool *yes);

/* Waits, on the host, for all that has been enqueued, unless it is `untracked` or in a graph. */
halo_status halo_stream_drain(halo_stream *stream);

/* The same for an exchange that is being stopped, which keeps a failure. Says whether the stream did drain. */
bool halo_stream_run_out(halo_exchange *exchange);

/* Whether a copy of its own takes a message between the device and the host. */
static inline bool halo_route_is_transferred(const halo_route *route) {
    return route->staged && route->pinned;
}

static inline bool halo_route_has_mark(const halo_route *route) {
    return (route->channel->sends && halo_route_is_transferred(route)) || (route->on_device && route->message->paced);
}

#endif
