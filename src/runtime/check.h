/* The option check=on: finds the program's own races, and damage on the way. An engine without it never comes here. */
#ifndef HALO_RUNTIME_CHECK_H
#define HALO_RUNTIME_CHECK_H

#include "runtime/engine.h"

/* check_races.c. The spec must outlive the exchanges. */
halo_status halo_races_create(halo_engine *engine, const halo_spec *spec);
void halo_races_destroy(halo_engine *engine);

/* Poisons the ghosts, and takes a snapshot of the cells that are sent. */
halo_status halo_races_start(halo_engine *engine);

/* Fails if those cells have changed. On a device, it waits for `stream`. */
halo_status halo_races_finish(halo_engine *engine, void *stream);

/* check_sums.c. The checksums travel to each peer in one more message. */
halo_status halo_sums_create(halo_engine *engine);

/* Notes the checksum of a message as it leaves or arrives. */
void halo_sums_note(halo_engine *engine, const halo_link *link, const char *data, size_t length);

/* Moves the checksums, and compares them. Clears `*complete` while any is still on its way. */
halo_status halo_sums_advance(halo_engine *engine, bool *complete);

/* Whether checksums are on their way to or from peer number `peer` of the wiring. */
bool halo_sums_await(const halo_engine *engine, int peer);

/* As a transport's `cancel`. */
bool halo_sums_cancel(halo_engine *engine);

#endif
