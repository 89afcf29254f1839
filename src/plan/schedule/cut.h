/* Cutting the traffic of a pair of ranks into messages. Both ends do so alike, from what both know. */
#ifndef HALO_PLAN_SCHEDULE_CUT_H
#define HALO_PLAN_SCHEDULE_CUT_H

#include "plan/schedule/traffic.h"

/* Appends the messages for pieces `first` up to `end`, which are all those of one peer. */
halo_status halo_traffic_cut(halo_traffic *traffic, const halo_spec *spec, size_t first, size_t end, halo_cuts cuts);

#endif
