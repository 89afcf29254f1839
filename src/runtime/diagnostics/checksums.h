/* The half of check=on that finds damage on the way. The checksums travel to each peer in one more message. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_CHECKSUMS_H
#define HALO_RUNTIME_DIAGNOSTICS_CHECKSUMS_H

#include "runtime/exchange/state.h"

/* Sets `exchange->checksums`. Destroy it also after a failure, if that is set. */
halo_status halo_checksums_create(halo_exchange *exchange, halo_pool *pool);
void halo_checksums_destroy(halo_exchange *exchange);

/* Notes the checksum of a message as it leaves or arrives. */
void halo_checksums_note(halo_exchange *exchange, int message, const char *data, size_t length);

/* Moves the checksums, and compares them. Clears `*complete` while any is still on its way. */
halo_status halo_checksums_advance(halo_exchange *exchange, bool *complete);

/* Whether checksums are on their way to or from peer number `peer` of the connections. */
bool halo_checksums_await(const halo_exchange *exchange, int peer);

/* Gives up those that are on their way. */
void halo_checksums_cancel(halo_exchange *exchange);

#endif
