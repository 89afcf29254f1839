/* UCX, used directly: tagged messages through UCP, with buffers that are registered once. */
#ifndef HALO_TRANSPORT_UCX_WORKER_H
#define HALO_TRANSPORT_UCX_WORKER_H

#include "comm/group_alarm.h"
#include "core/alloc.h"
#include "transport/channel.h"

/* A worker, and its endpoints. All calls on it are thread-safe. */
typedef struct halo_ucx halo_ucx;

/* HALO_ERR_UNSUPPORTED says that UCX cannot work here. */
halo_status halo_ucx_open(halo_ucx **made);

/* NULL is allowed. It waits for no peer. */
void halo_ucx_close(halo_ucx *ucx);

/* Counts a user more, or one fewer. While there is any, each wait inside halo drives the worker. */
void halo_ucx_use(halo_ucx *ucx, bool used);

/* What a peer needs to connect. It lives as long as the worker. */
const void *halo_ucx_address(const halo_ucx *ucx, size_t *bytes);

/* Makes an endpoint to a rank, unless there is one. If the rank is `remote`, on another node, UCX watches its life. */
halo_status halo_ucx_connect(halo_ucx *ucx, int rank, const void *address, bool remote);

/*
 * Within a collective call: waits until the endpoints are connected, or for an alarm. The peers must be waiting inside
 * halo, with their workers in use.
 */
halo_status halo_ucx_flush(halo_ucx *ucx, halo_group_alarm *alarm);

/*
 * A channel to a connected rank. The two ends give the same `tag`, which no other channel to the receiver has.
 * A `one_way` sender gets nothing back from the peer that would keep it from running ahead, so it sends synchronously.
 * NULL if memory runs out.
 */
halo_channel *halo_ucx_channel(halo_pool *pool, const halo_channel *wanted, halo_ucx *ucx, uint64_t tag, bool one_way,
                               bool may_take_device);

#endif
