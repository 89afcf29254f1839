/*
 * A lane is a set of channels and buffers that many plans take turns on, one exchange at a time and in one order on all
 * ranks. It has a channel for each peer, direction and chunk that any of them uses, as large as the largest such
 * message. So the plans have no tags and no buffers of their own.
 *
 * A plan's own channels forward to the lane's (lane_channel.h). Each message carries the stamp of its exchange, and a
 * receiver reads none with another stamp than its own. A channel that an exchange does not use is not touched, so
 * ranks may have other peers in each plan, and may be any number of exchanges apart.
 *
 * An exchange that fails is abandoned, and its plan runs no more. The others go on, with no collective call: they pass
 * over the messages that it has left.
 */
#ifndef HALO_TRANSPORT_LANE_H
#define HALO_TRANSPORT_LANE_H

#include "transport/lane_channel.h"

/* NULL if memory runs out. The options must outlive it. */
halo_lane *halo_lane_create(halo_network *network, const halo_options *options);

/* Close its plans first. It waits for no peer. NULL is allowed. */
void halo_lane_close(halo_lane *lane);

/*
 * Collective. Replaces halo_connections_open() for a plan with `all->lane`, which must be idle. If the lane is too
 * small on any rank, all of them connect a larger one.
 */
halo_status halo_lane_connect(halo_connections *all, const halo_tag_census *census, uint64_t surveyed,
                              halo_status *own);

/* Gives a plan the idle lane for one exchange. Until then its channels may be those of a smaller lane. */
void halo_lane_take(halo_connections *all, uint64_t number, uint32_t site);

/* Ends the present exchange with this thread's failure. If the lane is fragile, it has failed too, and the peers hear.
 */
void halo_lane_abandon(halo_lane *lane, halo_status status);

/* Makes the idle lane's blocks at least this large. They may move. `device` must be the same at each call, or NULL. */
halo_status halo_lane_reserve(halo_lane *lane, halo_device *device, const size_t bytes[HALO_BLOCKS]);

#endif
