/* UCX, used directly: tagged messages through UCP, with buffers that are registered once. */
#ifndef HALO_TRANSPORT_UCX_H
#define HALO_TRANSPORT_UCX_H

#include "device/device.h"
#include "transport/transport.h"

/* A worker, and its endpoints. All calls on it are thread-safe. */
typedef struct halo_ucx halo_ucx;

/* HALO_ERR_UNSUPPORTED says that halo was built without UCX, or that UCX cannot work here. */
halo_status halo_ucx_open(halo_ucx **made);

/* NULL is allowed. It waits for no peer. */
void halo_ucx_close(halo_ucx *ucx);

/* Counts a user more, or one fewer. While there is any, each wait inside halo drives the worker. */
void halo_ucx_use(halo_ucx *ucx, bool used);

/* What a peer needs to connect. It lives as long as the worker. */
const void *halo_ucx_address(const halo_ucx *ucx, size_t *bytes);

/* Makes an endpoint to a rank, unless there is one. */
halo_status halo_ucx_connect(halo_ucx *ucx, int rank, const void *address);

/* Waits until the endpoints are connected. The peers must be waiting inside halo, with their workers in use. */
halo_status halo_ucx_flush(halo_ucx *ucx);

/* Whether it takes that vendor's device buffers. */
bool halo_ucx_takes(const halo_ucx *ucx, halo_vendor vendor);

/*
 * A channel to a connected rank. The two ends give the same `tag`, which no other channel to the receiver has.
 * `one_way` is as for halo_mpi_channel(). NULL if memory runs out.
 */
halo_channel *halo_ucx_channel(halo_pool *pool, halo_channel head, halo_ucx *ucx, uint64_t tag, bool one_way);

#endif
