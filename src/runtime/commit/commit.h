/* Commit: from a description to an exchange that is ready to start. */
#ifndef HALO_RUNTIME_COMMIT_COMMIT_H
#define HALO_RUNTIME_COMMIT_COMMIT_H

#include "runtime/commit/single_copy.h"
#include "runtime/exchange/state.h"

/* All that commit makes. It starts zeroed. */
typedef struct {
    halo_planner *planner;
    halo_single_copies single;
    halo_connections *connections;
    halo_exchange *exchange; /* with its program and its driver */
    char *description;
} halo_committed;

/* Collective. `own` is this rank's status so far. After a failure, on all ranks alike, `*made` is zeroed again. */
halo_status halo_commit(const halo_commit_input *input, halo_status own, halo_committed *made);

/* Collective. Only its first step, which finds the mistakes that no choice of route could mend. */
halo_status halo_commit_compare(const halo_commit_input *input, halo_status own);

/*
 * Puts another exchange on the idle connections, on this rank alone: `*other` and the present one trade places. If
 * `*other` is NULL, it is first built for the arrays as the input now has them. A failure changes nothing.
 */
halo_status halo_committed_switch(halo_committed *committed, const halo_commit_input *input, halo_exchange **other);

/* Waits for no peer. */
void halo_committed_clear(halo_committed *committed);

#endif
