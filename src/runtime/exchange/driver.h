/*
 * A driver is one way to run a program: on the host, on a stream, or on a stream with no wait of the host's. It decides
 * when the state machine gets its turns, launches the tasks, and says when they have run.
 */
#ifndef HALO_RUNTIME_EXCHANGE_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_DRIVER_H

#include "runtime/exchange/state.h"

/* Points that a device reaches some time after they were enqueued. */
typedef enum {
    HALO_POINT_STARTED,          /* all that was on the caller's stream at start has run */
    HALO_POINT_PACKED,           /* this exchange's packing has, and the staging of the message if one is named */
    HALO_POINT_UNPACKED,         /* the unpacking of the paced message which is named has */
    HALO_POINT_PREVIOUS_UNPACKED /* the unpacking of the exchange before has */
} halo_point;

enum { HALO_NO_MESSAGE = -1 };

typedef struct {
    /*
     * For the public calls. `admit`, which is optional, refuses a stream with HALO_ERR_UNSUPPORTED and changes nothing.
     * A `blocking` start is followed at once by its finish. HALO_ERR_TIMEOUT from finish leaves it in flight. Any other
     * failure, returned or kept in the state, is final.
     */
    halo_status (*admit)(halo_exchange *exchange, void *stream, bool starting);
    halo_status (*start)(halo_exchange *exchange, void *stream, bool blocking);
    bool (*test)(halo_exchange *exchange);
    halo_status (*finish)(halo_exchange *exchange, void *stream);

    /* Lets what is queued run, gives up what is left, and takes the exchange out of the list of work in flight. */
    void (*stop)(halo_exchange *exchange);

    /* For the state machine. `launch` is NULL if start and finish enqueue every task. The others may be NULL too. */
    halo_status (*launch)(halo_exchange *exchange, const halo_task *task);
    halo_status (*reached)(halo_exchange *exchange, halo_point point, int message, bool *yes);
    halo_status (*stage_arrival)(halo_exchange *exchange, const halo_route *route, size_t length);
    halo_status (*complete)(halo_exchange *exchange);

    /* The next exchange's packing is already queued, so a send is done only once the peer has room for that. */
    bool runs_ahead;
} halo_driver_ops;

/* The head of each driver's own structure. */
typedef struct halo_driver {
    const halo_driver_ops *ops;
    struct halo_stream *stream; /* NULL on the host */
} halo_driver;

#endif
