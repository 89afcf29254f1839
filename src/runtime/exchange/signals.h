/* The links of one exchange: what its stream enqueues for them, and what its host does if they go wrong. */
#ifndef HALO_RUNTIME_EXCHANGE_SIGNALS_H
#define HALO_RUNTIME_EXCHANGE_SIGNALS_H

#include "runtime/exchange/state.h"

typedef struct halo_signals halo_signals;

/* Counts of a program's messages. */
typedef struct {
    int by_host, by_device; /* who signals them */
    int by_bell;            /* of the latter, those that the stream waits for, and not a kernel */
} halo_signal_census;

halo_signal_census halo_signals_count(const halo_program *program);

/* For a program that has links. Its uploads must have run before any peer starts. Destroy it also after a failure. */
halo_status halo_signals_create(const halo_program *program, halo_pool *pool, void *stream, halo_signals **made);
void halo_signals_destroy(halo_signals *signals);

/* Points the slots of the signalled messages at whichever buffer has its turn when a kernel runs. */
void halo_signals_bind(const halo_signals *signals, char *base[]);

/* These enqueue, after the packing and before the unpacking. */
halo_status halo_signals_post(const halo_signals *signals, void *stream);
halo_status halo_signals_await(const halo_signals *signals, void *stream);

/* The rest never calls the GPU runtime. */

/* Fails if a link has stopped. The exchange must be locked, as for the next. */
halo_status halo_signals_check(halo_signals *signals, const halo_exchange *exchange);

/* As halo_watch_check(), for the wait that the GPU is in, if there is one. */
halo_status halo_signals_watch(halo_signals *signals, const halo_exchange *exchange, bool may_call_mpi);

/* Whether the GPU is waiting for a peer. */
bool halo_signals_are_awaited(const halo_signals *signals);

/* Ends every wait on the links, at both ends and for good. */
void halo_signals_stop(const halo_signals *signals);

#endif
