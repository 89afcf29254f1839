/* The driver that enqueues each device task once its messages are open. It waits as the host's driver does. */
#ifndef HALO_RUNTIME_EXCHANGE_STREAM_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_STREAM_DRIVER_H

#include "runtime/exchange/driver.h"

/* Makes it the exchange's driver. */
halo_status halo_stream_driver_create(halo_exchange *exchange, halo_pool *pool);

#endif
