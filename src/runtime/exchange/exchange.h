/* Start, test and finish, whatever the driver. */
#ifndef HALO_RUNTIME_EXCHANGE_EXCHANGE_H
#define HALO_RUNTIME_EXCHANGE_EXCHANGE_H

#include "runtime/exchange/state.h"

/* What the public calls of the same names do. A `blocking` start must be followed at once by finish. */
halo_status halo_exchange_start(halo_exchange *exchange, void *stream, bool blocking);
halo_status halo_exchange_begin(halo_exchange *exchange);
halo_status halo_exchange_test(halo_exchange *exchange, int *done);
halo_status halo_exchange_finish(halo_exchange *exchange, void *stream);

/* Waits for the exchanges that are queued on the device, and gives up one that is in flight. Returns its failure. */
halo_status halo_exchange_stop(halo_exchange *exchange);

/* Ends an exchange that is in flight with a failure, which is this thread's, and takes back its messages. */
void halo_exchange_give_up(halo_exchange *exchange, halo_status status);

/* Waits until the device has done with the messages, and lets go of the channels, for another program to use them. */
halo_status halo_exchange_suspend(halo_exchange *exchange);
void halo_exchange_resume(halo_exchange *exchange);

/* Stops it, takes back the messages of a failure, and lets go of the channels for good. */
void halo_exchange_close(halo_exchange *exchange);

#endif
