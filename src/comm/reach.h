/* Whether the members of a node can reach each other's arenas, and the way round where /proc does not let them. */
#ifndef HALO_COMM_REACH_H
#define HALO_COMM_REACH_H

#include "comm/node.h"

/*
 * Collective. Each member attaches the next one's arena, which shows whether the group needs sockets. If shared memory
 * is lost, that is no failure: one rank warns, if `level` allows.
 */
halo_status halo_node_probe(halo_node *node, halo_group *group, halo_log_level level);

/*
 * Collective, for a group that needs sockets. Attaches what it can of the arenas of `ranks`, and passes over those on
 * other nodes. `own` is as for halo_group_correspond().
 */
halo_status halo_node_hand_over(halo_node *node, halo_group *group, halo_status *own, const int ranks[], int count);

/* Keeps this thread's error message as the reason why `rank` is out of reach. It warns, unless a rank has before. */
void halo_node_note_loss(halo_node *node, int rank, halo_log_level level);

/* HALO_OK unless some members are known to share no memory with this one. */
halo_status halo_node_check_reach(const halo_node *node);

#endif
