/*
 * The ranks of a context, and the collective steps of set-up among them.
 *
 * Each step takes this rank's status so far, and returns one status on every rank. So a rank that has failed still
 * takes the next step, and all stop there together, with the error message of the rank at fault. A step in which MPI
 * itself fails ends the group: see group_alarm.h.
 *
 * No step sends a message to every rank. Each is built on MPI_Iallreduce and MPI_Ibcast, which take a logarithmic
 * number of messages; Open MPI's MPI_Iallgather takes one to each rank.
 */
#ifndef HALO_COMM_GROUP_H
#define HALO_COMM_GROUP_H

#include "comm/group_alarm.h"
#include "core/facts.h"

typedef struct {
    MPI_Comm comm; /* halo's own duplicate, which returns errors */
    int rank, size;
    halo_group_alarm *alarm;
    MPI_Comm local; /* the ranks on this node, until halo_node_open() has met them */
    unsigned deliveries;
    int speaker; /* the rank that prints the failure of the latest step */
} halo_group;

/* Collective, and an agreement on `status`. On failure there is nothing to close. */
halo_status halo_group_open(halo_group *group, MPI_Comm comm, halo_status status);

/* With stray messages it leaves the communicator to MPI's end: MPICH aborts the job that frees one with any. */
void halo_group_close(halo_group *group, bool has_strays);

/* A rank's own error outranks a mismatch; among equals the lowest rank's counts. */
halo_status halo_group_agree(halo_group *group, halo_status status);

/* An agreement in two halves, so that it can ride on another reduction. Between them, reduce `worst` by MPI_MAX. */
typedef struct {
    int64_t worst;
    halo_failure failure;
} halo_vote;

void halo_vote_cast(halo_group *group, halo_status status, halo_vote *vote);
halo_status halo_vote_count(halo_group *group, halo_vote *vote);

/* Reduces in place. It is not itself an agreement: every rank must have come this far. */
halo_status halo_group_reduce(halo_group *group, void *values, int count, MPI_Datatype type, MPI_Op op);

/* Nor are these. */
halo_status halo_group_broadcast(halo_group *group, void *data, size_t bytes, int root);
halo_status halo_group_merge(halo_group *group, void *table, size_t bytes); /* each rank's part, among zeros */

/* A synchronous message of at most HALO_PIECE_BYTES. What is received stays at `*data` until the group's next step. */
halo_status halo_group_send(halo_group *group, int peer, const void *data, size_t bytes);
halo_status halo_group_receive(halo_group *group, int peer, const void **data, size_t *bytes);

/*
 * Compares lists of one length, which a rank that has failed must know too, though its facts are not read. If they
 * differ, it fills `dispute` and leaves the error message to the caller.
 */
halo_status halo_group_compare(halo_group *group, halo_status status, const int64_t facts[], size_t count,
                               halo_dispute *dispute);

/* Gives every rank the items of all, in rank order, in `*all`. Release it with free(). */
halo_status halo_group_gather(halo_group *group, halo_status status, const void *items, size_t count, size_t size,
                              void **all, size_t *total);

/* As halo_report(), for a collective call: only the speaker prints. */
halo_status halo_group_report(const halo_group *group, halo_log_level level, const char *call, halo_status status);

#endif
