/*
 * Device memory that outlives its context. Freeing it while a peer has it open is undefined, and the ranks can no
 * longer be asked. But a peer closes its arena only after all its plans, so that is the sign to wait for.
 */
#ifndef HALO_TRANSPORT_EXPORTS_H
#define HALO_TRANSPORT_EXPORTS_H

#include "comm/arena.h"
#include "device/device.h"

/* If even this fails, the memory stays until the process ends. */
void halo_exports_defer(halo_device *device, void *data, const halo_mapping *peer);

/* Frees what the peers are done with. */
void halo_exports_collect(void);

#endif
