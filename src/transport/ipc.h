/* The transport between GPUs on a node: a ring whose slots are in the receiver's device memory. */
#ifndef HALO_TRANSPORT_IPC_H
#define HALO_TRANSPORT_IPC_H

#include "transport/transport.h"

extern const halo_transport halo_ipc_transport;

#endif
