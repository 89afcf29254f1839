/* Ready and await on the layers of one array, from any thread. The layers lie within the view. */
#ifndef HALO_RUNTIME_EXCHANGE_SWEEP_H
#define HALO_RUNTIME_EXCHANGE_SWEEP_H

#include "runtime/exchange/sweep_state.h"

/* Returns -1; or a layer that is ready already, and then it has changed nothing. */
int64_t halo_sweep_ready(halo_exchange *exchange, int array, int64_t first, int64_t end);

/*
 * It fails with the exchange's failure, with a timeout, or with HALO_ERR_STATE where it could never return. `runner` is
 * HALO_RUNNER_TEAM unless the thread is known to be one that may call MPI.
 */
halo_status halo_sweep_await(halo_exchange *exchange, int array, int64_t first, int64_t end, halo_runner runner);

/* Whether the program may read what a receive brings. The caller holds the lock. */
bool halo_sweep_has_arrived(const halo_exchange *exchange, int message);

#endif
