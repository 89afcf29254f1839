/* The transport that works everywhere: one nonblocking MPI send and receive of contiguous bytes. */
#ifndef HALO_TRANSPORT_MPI_H
#define HALO_TRANSPORT_MPI_H

#include "transport/transport.h"

extern const halo_transport halo_mpi_transport;

/* A channel for host memory, outside any set-up. NULL if memory runs out. */
halo_channel *halo_mpi_channel(halo_pool *pool, const halo_channel *wanted, MPI_Comm comm, int tag);

#endif
