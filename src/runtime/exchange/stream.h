/*
 * The device's side of an exchange, on a stream of halo's own that events tie to the caller's. Both drivers that use a
 * device are built on it. Each call only enqueues or asks, unless it says that it waits.
 */
#ifndef HALO_RUNTIME_EXCHANGE_STREAM_H
#define HALO_RUNTIME_EXCHANGE_STREAM_H

#include "runtime/exchange/driver.h"

/* A point in the stream that the host can see being reached: by an event, or in host-free mode by a flag. */
typedef struct {
    halo_event *event;
    uint32_t *flag; /* the number of exchanges that have reached it */
} halo_mark;

typedef struct halo_stream {
    const halo_program *program;
    void *handle; /* the program's stream, or during a capture the caller's */
    halo_event *started, *finished;
    halo_mark packed, unpacked;
    halo_mark *staged; /* for each send that is, and for each paced message */
    uint32_t *arrived; /* host-free mode: the number of exchanges whose messages are all through; the host writes it */
    bool captured;
    bool unended; /* something was enqueued after `finished` */
} halo_stream;

/* Gives the exchange's driver its stream. Close it also after a failure; that waits for it. */
halo_status halo_stream_open(halo_exchange *exchange, halo_pool *pool);
void halo_stream_close(halo_stream *stream);

/* The drivers' `admit`: refuses a start or a finish that a graph cannot capture. */
halo_status halo_stream_admit(halo_exchange *exchange, void *callers, bool starting);

/* Makes halo's stream follow the caller's, and later the caller's follow the end of the exchange. */
halo_status halo_stream_follow(halo_stream *stream, void *callers);
halo_status halo_stream_end(halo_stream *stream);
halo_status halo_stream_join(halo_stream *stream, void *callers);

/* These are for the latest exchange that was started. A task that packs also stages its messages and sets its marks. */
halo_status halo_stream_launch(halo_exchange *exchange, const halo_task *task);
halo_status halo_stream_stage(halo_exchange *exchange, const halo_route *route, size_t length);
halo_status halo_stream_set(const halo_stream *stream, const halo_mark *mark);
halo_status halo_stream_copy_loopbacks(halo_exchange *exchange);

/* The drivers' `reached`, for the exchange that the machine moves. */
halo_status halo_stream_reached(halo_exchange *exchange, halo_point point, int message, bool *yes);

/* Waits, on the host, for all that has been enqueued. */
halo_status halo_stream_drain(halo_stream *stream);

/* The same for an exchange that is being stopped, which keeps a failure. Says whether the stream did drain. */
bool halo_stream_run_out(halo_exchange *exchange);

#endif
