/*
 * The driver of host-free mode, in which start and finish only enqueue: start the packing, and finish a wait and the
 * unpacking.
 *
 * Messages on links are signalled by the GPUs themselves (signals.h), and the host only watches over them. For the
 * others, start also enqueues a flag, and finish a wait for a second flag. Between the two the progress thread gives
 * the machine its turns, for one exchange after another, and never calls the GPU runtime.
 */
#ifndef HALO_RUNTIME_EXCHANGE_HOST_FREE_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_HOST_FREE_DRIVER_H

#include "runtime/exchange/driver.h"

/* What a program, once it has its routes, needs of the host in this mode. */
typedef struct {
    bool moves;   /* some messages are not on links */
    bool waits;   /* a library that calls the GPU runtime moves some, so no stream may wait for it, and finish does */
    bool helps;   /* the thread moves those all the same until finish, unless another plan's stream may wait for it */
    bool watches; /* the thread watches over the links */
    bool thread, flags;
} halo_host_free_needs;

halo_host_free_needs halo_host_free_needs_of(const halo_program *program);

/* Makes it the exchange's driver. */
halo_status halo_host_free_driver_create(halo_exchange *exchange, halo_pool *pool);

#endif
