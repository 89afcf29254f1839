/* The transport that uses UCX directly. In a build without UCX, it refuses the options that ask for it. */
#ifndef HALO_TRANSPORT_UCX_H
#define HALO_TRANSPORT_UCX_H

#include "transport/transport.h"

extern const halo_transport halo_ucx_transport;

#endif
