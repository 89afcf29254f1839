/*
 * The ranks of a context, and the collective steps of set-up among them.
 *
 * Each step takes this rank's status so far, and returns one status on every rank. So a rank that has failed still
 * takes the next step, and all stop there together, with the sentence of the rank at fault.
 */
#ifndef HALO_COMM_GROUP_H
#define HALO_COMM_GROUP_H

#include "comm/mpi_calls.h"
#include "core/facts.h"

enum { HALO_TAG_EVEN_LETTER, HALO_TAG_ODD_LETTER, HALO_TAG_GATHER, HALO_FIRST_PLAN_TAG };

typedef struct {
    MPI_Comm comm; /* halo's own duplicate, which returns errors */
    int rank, size;
    unsigned deliveries;
    int speaker; /* the rank that prints the failure of the latest step */
} halo_group;

/* On failure there is nothing to close. */
halo_status halo_group_open(halo_group *group, MPI_Comm comm);
void halo_group_close(halo_group *group);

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
