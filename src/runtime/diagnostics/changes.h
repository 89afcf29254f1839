/* For stats=needless: whether an exchange changes anything. It compares snapshots of all that the exchange writes. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_CHANGES_H
#define HALO_RUNTIME_DIAGNOSTICS_CHANGES_H

#include "runtime/exchange/state.h"

typedef struct halo_changes halo_changes;

/* For an exchange with no message in place. Destroy it also after a failure. */
halo_status halo_changes_create(halo_exchange *exchange, halo_changes **made);

/* It may wait for the device. NULL is allowed. */
void halo_changes_destroy(halo_changes *changes);

/* Before start. */
halo_status halo_changes_begin(halo_changes *changes, void *stream);

/* After finish: waits for the stream, and tells the exchange's meter. An exchange that is captured counts as a change.
 */
halo_status halo_changes_end(halo_changes *changes, void *stream);

#endif
