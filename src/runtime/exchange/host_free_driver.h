/*
 * The driver of host-free mode, in which start and finish only enqueue. Start enqueues the packing and a flag; finish
 * enqueues a wait for a second flag, then the unpacking. Between the two flags the progress thread gives the machine
 * its turns, for one exchange after another, and never calls the GPU runtime.
 */
#ifndef HALO_RUNTIME_EXCHANGE_HOST_FREE_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_HOST_FREE_DRIVER_H

#include "runtime/exchange/driver.h"

/* Makes it the exchange's driver. */
halo_status halo_host_free_driver_create(halo_exchange *exchange, halo_pool *pool);

#endif
