/* The one state machine, for all drivers and all transports. Nothing in it waits or allocates. */
#ifndef HALO_RUNTIME_EXCHANGE_MACHINE_H
#define HALO_RUNTIME_EXCHANGE_MACHINE_H

#include "runtime/exchange/state.h"

/* Makes room for what is pending. */
halo_status halo_machine_create(halo_exchange *exchange, halo_pool *pool);

/* Makes every message and task pending, as exchange number `number`. */
void halo_machine_begin(halo_exchange *exchange, uint64_t number);

/* Gives back a task that was taken from the list after halo_machine_begin(). */
void halo_machine_add_task(halo_exchange *exchange, int task);

typedef enum { HALO_TURN_IDLE, HALO_TURN_MOVED, HALO_TURN_COMPLETE, HALO_TURN_FAILED } halo_turn;

/* Does all that can be done now. It keeps a failure in the state. Give it no turn once it is complete. */
halo_turn halo_machine_turn(halo_exchange *exchange, halo_runner runner);

/* The part of a turn that a message needs once it may move. Its cost does not grow with the other messages. */
void halo_machine_push(halo_exchange *exchange, halo_runner runner, int index);

#endif
