/* The message by which a plan that has failed keeps its peers from waiting for ever. */
#ifndef HALO_TRANSPORT_ALARM_H
#define HALO_TRANSPORT_ALARM_H

#include "transport/connections.h"

/* Tells the peers that this rank's plan has failed. */
void halo_alarm_raise(const halo_connections *all);

/* Tells a lane's peers that its present exchange has failed, and that this rank runs no later one of that site. */
void halo_alarm_raise_lane(halo_lane *lane, uint32_t site);

/*
 * Fails if a peer has raised the alarm before doing its part of this exchange, or any rank the group's alarm, after
 * which the peer may not even have the plan. The call also lets MPI move the program's own messages.
 */
halo_status halo_alarm_hear(const halo_connections *all, const halo_peer *peer);

#endif
