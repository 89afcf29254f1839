/* What a lane holds, and the channels by which a plan uses it. lane.h has the idea. */
#ifndef HALO_TRANSPORT_LANE_CHANNEL_H
#define HALO_TRANSPORT_LANE_CHANNEL_H

#include "transport/connections.h"

/* The memory that a lane lends to the program whose turn it is. */
enum { HALO_BLOCK_HOST, HALO_BLOCK_PINNED, HALO_BLOCK_DEVICE, HALO_BLOCKS };

/* Which exchange a message, or an alarm, belongs to. */
typedef struct {
    uint32_t number;          /* among the exchanges of all the lanes of its owner; it wraps */
    unsigned site : 31;       /* tells the plans apart, in the same way on every rank */
    unsigned follows_gap : 1; /* the sender has abandoned an exchange since its last message on this channel */
} halo_stamp;

enum { HALO_STAMP_BYTES = sizeof(halo_stamp), HALO_EVERY_SITE = 0x7fffffff };

/* One of the lane's channels. An exchange that is abandoned leaves it in any state, for the next to go on from. */
typedef struct {
    halo_channel *channel;
    enum { HALO_END_IDLE, HALO_END_MOVING, HALO_END_ARRIVED } state;
    uint64_t count;    /* of the messages that it has sent, or has read or passed over */
    uint64_t released; /* of those, if it receives */
    uint64_t latest;   /* if it sends: the number of the exchange after its last message */
    char *buffer;      /* if it has no ring: holds a message, and then its stamp */
    char *stamps[2];   /* if it has one: at the end of each slot */
} halo_lane_end;

typedef struct {
    int rank;
    halo_stamp stamp;
} halo_stamp_from;

typedef struct halo_lane {
    halo_retired retired; /* with the number that all its plans go by, or -1 */
    halo_network *network;
    const halo_options *options;

    halo_connections *connections; /* with a number of their own; replaced when the lane grows */
    halo_lane_end *ends;
    size_t bytes;     /* of the rings and the ends' buffers */
    uint64_t growths; /* so far */

    uint64_t number;         /* of the present exchange */
    halo_stamp stamp;        /* likewise */
    uint64_t abandoned;      /* an exchange with a lower number may have left messages unsent or unread */
    halo_stamp_from refused; /* the message that the present exchange has refused, or rank -1 */
    bool is_fragile;         /* what an abandoned exchange leaves cannot be passed over */
    bool keep_buffers;       /* a transport may touch them for ever */

    halo_pool alarms_sent; /* MPI may read them at any time */
    HALO_ARRAY(halo_stamp_from) alarms_heard;

    halo_device *device;
    char *blocks[HALO_BLOCKS];
    size_t block_bytes[HALO_BLOCKS];
    void *copy_streams[2]; /* of that device, to the host and from it, once a plan has needed them */

    halo_failure failure; /* after which it runs no exchange */
} halo_lane;

/* How many exchanges a stamp is ahead of the lane's present one. */
static inline int32_t halo_lane_lead(const halo_lane *lane, halo_stamp stamp) {
    return (int32_t)(stamp.number - lane->stamp.number);
}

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
