/* The ranks that share this rank's node, their shared memory, and where all ranks run. */
#ifndef HALO_COMM_NODE_H
#define HALO_COMM_NODE_H

#include "comm/arena.h"
#include "comm/group.h"
#include "comm/topology.h"

typedef struct {
    int rank; /* in the group */
    int numa; /* or -1 */
    cpu_set_t cpus;
    halo_arena_address arena;
} halo_member;

/* Ranks in a row, node by node and NUMA domain by domain, with the largest group sizes that fit all of them. */
typedef struct {
    int per_node, per_numa, seat;
    int *rank_at; /* NULL if seats are ranks */
} halo_seats;

typedef struct {
    int count, self;
    halo_member *members;   /* by rank */
    halo_mapping *mappings; /* of the members' arenas, each attached when a plan first needs it */
    halo_arena arena;
    halo_failure no_arena; /* why this rank has none */
    halo_failure loss;     /* why it, or another member, cannot reach a peer's */
    bool needs_sockets;    /* somewhere in the group, /proc does not lead to a peer's arena */
    bool warned;           /* of a loss */
    halo_seats seats;
    char *topology; /* this and the next are for halo_topology_parse() */
    bool real;
    bool whole; /* the group is all of the job, so no other rank runs here */
} halo_node;

/* Collective. The topology has I/O devices if any member asks. Close the node also after a failure. */
halo_status halo_node_open(halo_node *node, halo_group *group, bool with_devices, halo_status status);
void halo_node_close(halo_node *node);

/* The place of a rank among the members, or -1 if it is on another node. */
int halo_node_find(const halo_node *node, int rank);

/* Maps a member's arena, unless it is mapped. */
halo_status halo_node_attach(halo_node *node, int member, halo_mapping **mapping);

/* A processor for this rank's progress thread, or -1 unless each member can have one. */
int halo_node_spare_processor(const halo_node *node, hwloc_topology_t topology);

/* Which of `count` GPUs this rank should use. Members that are equally near to several take turns. */
int halo_node_nearest_gpu(const halo_node *node, hwloc_topology_t topology, int count, char pci_ids[][32]);

/* Where a rank runs: the lowest rank on its node, and its NUMA domain there. */
typedef struct {
    int node, numa, rank;
} halo_place;

/* Seats the ranks, given the places of all, which it reorders. */
halo_status halo_seats_assign(halo_place places[], int nranks, int rank, halo_seats *seats);

#endif
