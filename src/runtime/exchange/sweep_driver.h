/*
 * The driver under which the program says when each layer of a task runs. At begin it takes all tasks from the machine.
 * It hands a task back once its layers are ready, or at finish for an unpack, and the machine then finds nothing left
 * to copy: it only sends or releases the messages. Two kinds of task run whole instead, as in a plain exchange: that of
 * a message that may be lent, and a pack whose peer had no room yet at begin.
 *
 * After a start with no begin it is the host driver, and an await waits for all ghosts.
 */
#ifndef HALO_RUNTIME_EXCHANGE_SWEEP_DRIVER_H
#define HALO_RUNTIME_EXCHANGE_SWEEP_DRIVER_H

#include "runtime/exchange/sweep_state.h"

halo_status halo_sweep_driver_create(halo_exchange *exchange, const halo_spec *spec, halo_pool *pool);

/* For each array. */
const halo_sweep_block *halo_sweep_blocks(const halo_exchange *exchange);

void halo_sweep_begin(halo_exchange *exchange);

/* Whether it has been begun, and neither started nor finished since. */
bool halo_sweep_is_begun(const halo_exchange *exchange);

/* Marks the layers that remain as ready, and sends what threads that may not call MPI have left. */
void halo_sweep_start_begun(halo_exchange *exchange);

#endif
