/* Adds up words over the ranks, and in the same reduction finds out whether they have failed or disagree. */
#ifndef HALO_RUNTIME_AUDIT_TALLY_H
#define HALO_RUNTIME_AUDIT_TALLY_H

#include "comm/group.h"
#include "plan/spec/fields.h"

enum { HALO_TALLY_WORDS = 80 };

/* What the ranks must agree on. */
typedef struct {
    int64_t grid, pattern;        /* their numbers; -1 for no pattern */
    halo_datatype result;         /* its type */
    const halo_spec_entry *array; /* not read after a failure */
} halo_tally_call;

/* Collective, and an agreement on `status`. It sums `count` words of 64 bits, up to HALO_TALLY_WORDS, in place. */
halo_status halo_tally(halo_group *group, halo_status status, const halo_tally_call *call, void *words, int count);

#endif
