/* Creating and destroying a program's exchange state, with its driver, its checks and its threads. */
#ifndef HALO_RUNTIME_EXCHANGE_SETUP_H
#define HALO_RUNTIME_EXCHANGE_SETUP_H

#include "runtime/exchange/state.h"

/* Takes over the program, even if it fails. The spec gives the addresses, and must outlive the exchanges. */
halo_status halo_exchange_create(halo_program *program, const halo_spec *spec, halo_meter *meter, halo_exchange **made);

/* Closes it first. With `retire`, device memory is left for a later collective call to free. NULL is allowed. */
void halo_exchange_destroy(halo_exchange *exchange, bool retire);

/* Sets the elements that a variable face sends. Any other field is ignored. */
void halo_exchange_set_count(halo_exchange *exchange, const halo_spec *spec, int field, int64_t count);

#endif
