/*
 * Which messages the receiver may read straight from the sender's arrays. The senders say where each message lies, and
 * the receivers write the copies that would replace its unpacking. Whether it happens is then up to the transport, in
 * each exchange anew: the arrays must lie in shared memory.
 */
#ifndef HALO_RUNTIME_COMMIT_SINGLE_COPY_H
#define HALO_RUNTIME_COMMIT_SINGLE_COPY_H

#include "plan/planner.h"
#include "runtime/commit/input.h"
#include "runtime/exchange/program.h"

typedef struct {
    halo_loan loan;
    int *arrays;           /* a send: those that it would lend */
    int first_slot;        /* a receive: where the sender's arrays go among the slots, */
    halo_copy_list copies; /* and what replaces its unpacking, unless the transport copies it */
} halo_single_copy;

/* It starts zeroed. */
typedef struct {
    int count;                  /* 0, or the number of messages */
    halo_single_copy *messages; /* the sends, then the receives */
    int nborrowed;              /* arrays of peers, whose slots follow the schedule's */
    halo_pool pool;
} halo_single_copies;

/* Collective. `own` is as for halo_group_correspond(). It reads only the schedule and the users of `program`. */
halo_status halo_single_copies_agree(const halo_commit_input *input, const halo_planner *planner,
                                     const halo_program *program, halo_status *own, halo_single_copies *made);

void halo_single_copies_clear(halo_single_copies *copies);

#endif
