/* What commit does for the bulk messages, which move whole arrays. */
#ifndef HALO_RUNTIME_COMMIT_QUEUES_H
#define HALO_RUNTIME_COMMIT_QUEUES_H

#include "plan/schedule/cuts.h"
#include "runtime/commit/input.h"
#include "runtime/exchange/program.h"

/* Adds the limits for bulk messages to the cuts for a peer. */
void halo_queues_set_cuts(const halo_commit_input *input, int peer, halo_cuts *cuts);

/* Asks that the paced receives from each peer take turns in a few slots, if they get a ring. */
void halo_queues_request_slots(const halo_schedule *schedule, halo_channel wanted[]);

/* Puts the paced messages in queues. It needs the routes, and comes before the buffers. */
halo_status halo_program_make_queues(halo_program *program);

/* Once there are tasks: hands the queues theirs, and lets large moves bypass the caches. */
halo_status halo_program_adopt_bulk_tasks(halo_program *program);

#endif
