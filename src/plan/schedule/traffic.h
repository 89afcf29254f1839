/* What travels in which message, whatever the layouts of the arrays. */
#ifndef HALO_PLAN_SCHEDULE_TRAFFIC_H
#define HALO_PLAN_SCHEDULE_TRAFFIC_H

#include "plan/ghosts/piece.h"
#include "plan/schedule/cuts.h"

/* The elements of a piece from `begin` up to `end`, which lie in a message from `offset`. */
typedef struct {
    size_t piece;
    int64_t begin, end, offset;
} halo_fragment;

/* The contents of a message: a run of fragments. */
typedef struct {
    int peer;
    int64_t bytes;
    size_t first, count;
    bool alone; /* it holds one fragment, so that an end can be in place */
    bool bulk, paced;
} halo_contents;

/* The pieces of one flow, and the messages that carry those of other ranks. */
typedef struct {
    halo_piece_list pieces; /* by peer */
    HALO_ARRAY(halo_fragment) fragments;
    HALO_ARRAY(halo_contents) messages;
} halo_traffic;

#endif
