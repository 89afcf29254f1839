/* The transport between ranks on a node: a ring in the receiver's shared memory, or the single copy. */
#ifndef HALO_TRANSPORT_SHM_H
#define HALO_TRANSPORT_SHM_H

#include "transport/transport.h"

extern const halo_transport halo_shm_transport;

#endif
