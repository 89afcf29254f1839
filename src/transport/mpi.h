/* The transport that works everywhere: one nonblocking MPI send and receive of contiguous bytes. */
#ifndef HALO_TRANSPORT_MPI_H
#define HALO_TRANSPORT_MPI_H

#include "comm/mpi_calls.h"
#include "transport/transport.h"

/*
 * `head` gives the peer, the direction and the size. A `one_way` sender gets nothing back from the peer that would
 * keep it from running ahead, so it sends synchronously. NULL if memory runs out.
 */
halo_channel *halo_mpi_channel(halo_pool *pool, halo_channel head, MPI_Comm comm, int tag, bool one_way);

#endif
