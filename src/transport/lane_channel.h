/* What a lane holds, and the channels by which a plan uses it. lane.h has the idea. */
#ifndef HALO_TRANSPORT_LANE_CHANNEL_H
#define HALO_TRANSPORT_LANE_CHANNEL_H

#include "transport/connections.h"

enum { HALO_STAMP_BYTES = sizeof(uint64_t) };

/* The memory that a lane lends to the program whose turn it is. */
enum { HALO_BLOCK_HOST, HALO_BLOCK_PINNED, HALO_BLOCK_DEVICE, HALO_BLOCKS };

/* One of the lane's channels. */
typedef struct {
    halo_channel *channel;
    uint64_t count;  /* of its messages so far */
    char *buffer;    /* if it has no ring: holds a message, and then its stamp */
    char *stamps[2]; /* if it has one: at the end of each slot */
} halo_lane_end;

typedef struct halo_lane {
    halo_retired retired; /* with the number that all its plans go by, or -1 */
    halo_network *network;
    const halo_options *options;

    halo_connections *connections; /* with a number of their own; replaced when the lane grows */
    halo_lane_end *ends;
    size_t bytes;     /* of the rings and the ends' buffers */
    uint64_t growths; /* so far */

    uint64_t stamp;        /* of the present exchange */
    int dissenter;         /* a peer whose message had another stamp, or -1 */
    uint64_t other_stamp;  /* that one */
    bool failed;           /* an alarm was raised */
    bool keep_buffers;     /* a transport may touch them for ever */
    double alarm_heard_at; /* or 0 */

    halo_device *device;
    char *blocks[HALO_BLOCKS];
    size_t block_bytes[HALO_BLOCKS];
} halo_lane;

/*
 * Replaces a plan's wanted channel number `index` by one that forwards to `end`. `vendors` has a bit for each whose
 * GPUs hold arrays of the plan, on any rank.
 */
halo_status halo_lane_channel_open(halo_connections *all, int index, halo_lane_end *end, bool one_way,
                                   unsigned vendors);

/* After the lane has grown. */
void halo_lane_channel_move(halo_channel *channel, halo_lane_end *end);

/* Before each exchange: makes both slots of the channel's ring the place of its next message, if the lane has one. */
void halo_lane_channel_prepare(halo_channel *channel);

#endif
