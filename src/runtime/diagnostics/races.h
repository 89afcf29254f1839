/* The half of check=on that finds the program's own races. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_RACES_H
#define HALO_RUNTIME_DIAGNOSTICS_RACES_H

#include "runtime/exchange/state.h"

/* Sets `exchange->races`. Destroy it also after a failure, if that is set. */
halo_status halo_races_create(halo_exchange *exchange, const halo_spec *spec, halo_pool *pool);
void halo_races_destroy(halo_exchange *exchange);

/* Takes a snapshot of the cells that are sent, and poisons the ghosts. */
halo_status halo_races_start(halo_exchange *exchange, void *stream);

/* The poison stays for as long as it can: until the program tests or finishes. */
void halo_races_allow_unpacking(halo_exchange *exchange);

/* Fails if the cells of the snapshot have changed. On a device, it waits for `stream`. */
halo_status halo_races_finish(halo_exchange *exchange, void *stream);

/* In place of start, for a sweep: it only poisons the ghosts. */
void halo_races_begin(halo_exchange *exchange);

#endif
