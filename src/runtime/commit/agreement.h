/*
 * The first step of commit. One reduction shows whether any rank has failed, whether the ranks' options and plans are
 * alike, which plan numbers are free, and what the transports must know. Only if something is amiss do further
 * reductions find out what it is.
 */
#ifndef HALO_RUNTIME_COMMIT_AGREEMENT_H
#define HALO_RUNTIME_COMMIT_AGREEMENT_H

#include "plan/planner.h"
#include "runtime/commit/input.h"
#include "transport/connections.h"

typedef struct {
    halo_tag_census census;
    uint64_t surveyed; /* see halo_connections_survey() */
    bool any_may_lend; /* some rank has fields of a kind that the single copy serves */
} halo_agreement;

/* Collective. `planner` and `connections` are not read if `own`, this rank's status so far, is a failure. */
halo_status halo_agree_on_plan(const halo_commit_input *input, halo_status own, const halo_planner *planner,
                               const halo_connections *connections, halo_agreement *agreed);

#endif
