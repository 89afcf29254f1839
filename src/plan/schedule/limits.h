/* The last round of planning: each pair of ranks settles the limits by which it cuts its traffic. */
#ifndef HALO_PLAN_SCHEDULE_LIMITS_H
#define HALO_PLAN_SCHEDULE_LIMITS_H

#include "core/drafts.h"
#include "plan/schedule/traffic.h"

/* Whose cuts they are. */
typedef struct {
    halo_cuts_fn *cuts;
    void *user;
} halo_limits;

/* Sorts the pieces of both flows by peer, and writes to each peer. */
halo_status halo_limits_write(const halo_limits *limits, const halo_spec *spec, halo_traffic traffic[2],
                              halo_drafts *outbox);

/* Reads the peers' letters, and cuts the pieces of both flows into messages. */
halo_status halo_limits_apply(const halo_limits *limits, const halo_spec *spec, halo_traffic traffic[2],
                              const halo_mail *inbox);

#endif
