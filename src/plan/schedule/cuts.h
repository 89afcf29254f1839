/* The sizes of messages, which the planner's caller chooses. */
#ifndef HALO_PLAN_SCHEDULE_CUTS_H
#define HALO_PLAN_SCHEDULE_CUTS_H

#include <stdint.h>

/* How to cut the traffic with one peer into messages. The rank that asks for the data decides, and says so. */
typedef struct {
    int64_t chunk;          /* the most bytes in a message that is packed at either end, but never below one element */
    int64_t in_place;       /* a part this large that is contiguous gets messages of its own */
    int64_t in_place_chunk; /* the most bytes in one of those. A variable face is never cut */
    int64_t stage;          /* unless 0, the least bytes that are worth a stage of their own */

    /* For the bulk pieces, which fill a field from its source. They have messages of their own, after the others. */
    int64_t bulk_chunk, bulk_in_place;
    int64_t paced_above; /* more bytes of them than this, at both ends, are paced */
} halo_cuts;

typedef halo_cuts halo_cuts_fn(void *user, int peer);

#endif
