/*
 * The driver under which the caller waits. A blocking exchange stays the caller's alone, and so takes no lock. Between
 * a start and its finish the exchange is in the list of work in flight, where other waits and the progress thread move
 * it. The stream driver waits in the same way.
 */
#ifndef HALO_RUNTIME_EXCHANGE_HOST_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_HOST_DRIVER_H

#include "runtime/exchange/driver.h"
#include "runtime/exchange/stores.h"
#include "runtime/exchange/watch.h"

typedef struct {
    halo_driver head;
    atomic_bool running;       /* the machine has neither completed the exchange nor failed */
    halo_store_choice *stores; /* for each task */
    halo_waiter tests;
    halo_watch watch;
} halo_host_driver;

/* Makes it the exchange's driver. `ops` is halo_host_ops, or a table that is built on those. */
halo_status halo_host_driver_create(halo_exchange *exchange, const halo_driver_ops *ops, halo_pool *pool);

/* The same, for the zeroed head of a larger driver. */
halo_status halo_host_driver_init(halo_exchange *exchange, const halo_driver_ops *ops, halo_pool *pool,
                                  halo_host_driver *driver);

/* The two halves of start: all is made pending; the machine gets its first turn. */
void halo_host_driver_prepare(halo_exchange *exchange);
void halo_host_driver_set_off(halo_exchange *exchange, bool blocking);

/* For a wait on a listed exchange. Only a timeout comes back from a look; any other failure ends the exchange. */
void halo_host_driver_reset_watch(halo_exchange *exchange);
halo_status halo_host_driver_look_around(halo_exchange *exchange, double timeout, halo_runner runner);

/* The two halves of its work's `advance`. */
bool halo_host_driver_may_advance(const halo_exchange *exchange, halo_runner runner);
bool halo_host_driver_advance(halo_exchange *exchange, halo_runner runner);

extern const halo_driver_ops halo_host_ops;

#endif
