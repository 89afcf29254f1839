/* A wait that goes on: whom it waits for, and whether they are still there. */
#ifndef HALO_RUNTIME_EXCHANGE_WATCH_H
#define HALO_RUNTIME_EXCHANGE_WATCH_H

#include "runtime/exchange/state.h"

/* It starts zeroed. */
typedef struct {
    double since, orphaned_since;
    bool warned;
    const bool *awaited; /* for each peer; or NULL, for those whose messages the machine waits for */
} halo_watch;

/*
 * Fails if a peer that is waited for has failed or died, or if the wait has lasted `timeout` seconds, unless that is 0.
 * Warns of a stall. The exchange must be locked.
 */
halo_status halo_watch_check(halo_watch *watch, const halo_exchange *exchange, double timeout, bool may_call_mpi);

#endif
