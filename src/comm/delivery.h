/* Letters between the ranks of a group. A delivery's cost grows with the number of ranks only as a barrier's does. */
#ifndef HALO_COMM_DELIVERY_H
#define HALO_COMM_DELIVERY_H

#include "comm/group.h"
#include "core/mail.h"

/* Reads what the ranks wrote in the step before, and writes to them. The first inbox is empty. */
typedef halo_status halo_mail_step(void *user, int step, const halo_mail *inbox, halo_mail *outbox);

/*
 * Collective. Takes `nsteps` steps, with a delivery between each and the next.
 *
 * `*own` is this rank's status so far. A rank that has failed takes no more steps, and the next delivery then fails on
 * all ranks alike: that is the status returned. No delivery follows the last step, so its status is left in `*own`,
 * for the next collective step to take.
 */
halo_status halo_group_correspond(halo_group *group, halo_status *own, int nsteps, halo_mail_step *take_step,
                                  void *user);

#endif
