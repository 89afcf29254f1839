/*
 * In a ring the stamp has a fixed place at the end of the slot, and the message lies just before it. For a network
 * library the stamp follows the message in the lane's buffer. Device memory cannot be stamped by the host, so where MPI
 * takes that, the stamp travels alone and the message goes beside it, on the tag of the lane's own number.
 *
 * An abandoned exchange takes nothing back: its sends and receives stay in the lane's buffers. A later exchange waits
 * for such a send, and passes over the message that such a receive gets.
 */
#include "transport/lane_channel.h"

#include "transport/mpi.h"

#include <assert.h>

typedef struct {
    halo_channel head;
    halo_lane *lane;
    halo_lane_end *end;
    char *target;
    halo_channel *beside; /* or NULL */
    unsigned vendors;     /* whose device memory that takes */
    bool one_way;
    bool stamp_is_through; /* while the message beside it is not */
} lane_channel;

static char *place_of(const halo_lane_end *end) {
    return end->buffer ? end->buffer : end->channel->ring[end->count % 2];
}

/* A channel whose poll has failed is never asked again. */
static halo_status move_end(const lane_channel *own) {
    halo_lane_end *end = own->end;
    if (end->state != HALO_END_MOVING) return HALO_OK;
    bool done = false;
    const halo_status status = end->channel->ops->poll(end->channel, &done);
    if (status != HALO_OK)
        own->lane->is_fragile = true;
    else if (done)
        end->state = own->head.sends ? HALO_END_IDLE : HALO_END_ARRIVED;
    return status;
}

static halo_status acquire(halo_channel *head, bool *ready) {
    const lane_channel *own = (lane_channel *)head;
    HALO_TRY(move_end(own));
    *ready = false;
    return own->end->state == HALO_END_IDLE ? halo_channel_acquire(own->end->channel, ready) : HALO_OK;
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    const lane_channel *own = (lane_channel *)head;
    halo_lane_end *end = own->end;
    char *place = place_of(end);
    halo_stamp stamp = own->lane->stamp;
    stamp.follows_gap = own->lane->abandoned > end->latest;
    if (data != place && length != 0) memcpy(place, data, length);
    memcpy(end->buffer ? place + length : end->stamps[end->count % 2], &stamp, sizeof stamp);
    HALO_TRY(end->channel->ops->publish(end->channel, place, end->buffer ? length + HALO_STAMP_BYTES : length));
    end->count++;
    end->latest = own->lane->number + 1;
    end->state = HALO_END_MOVING;
    return HALO_OK;
}

static halo_status release_up_to(halo_lane_end *end, uint64_t count) {
    for (; end->released < count; end->released++) HALO_TRY(halo_channel_release(end->channel));
    return HALO_OK;
}

static halo_status release(halo_channel *head) {
    halo_lane_end *end = ((lane_channel *)head)->end;
    return release_up_to(end, end->count);
}

/* A library may have the receive already. A ring is told again, since the place depends on the message's size. */
static halo_status expect(halo_lane_end *end) {
    if (end->state == HALO_END_ARRIVED || (end->state == HALO_END_MOVING && end->buffer)) return HALO_OK;
    HALO_TRY(end->channel->ops->post(end->channel, place_of(end)));
    end->state = HALO_END_MOVING;
    return HALO_OK;
}

static halo_status post(halo_channel *head, void *data) {
    lane_channel *own = (lane_channel *)head;
    own->target = data;
    HALO_TRY(release(head));
    return expect(own->end);
}

/* The exchange reads from the slot that it began with, so the sender does not get that one back yet. */
static halo_status pass_over(const lane_channel *own) {
    halo_lane_end *end = own->end;
    const bool keeps_slot = !end->buffer && place_of(end) == own->head.ring[0];
    end->count++;
    end->state = HALO_END_IDLE;
    HALO_TRY(release_up_to(end, end->count - keeps_slot));
    return expect(end);
}

/* The message stays for a later exchange. If no failure explains its number, the ranks are out of step for good. */
static halo_status refuse(const lane_channel *own, halo_stamp stamp) {
    const int32_t lead = halo_lane_lead(own->lane, stamp);
    if (lead > 0 && stamp.follows_gap) return halo_peer_has_failed(own->head.peer);
    if (lead != 0) own->lane->is_fragile = true;
    own->lane->refused = (halo_stamp_from){own->head.peer, stamp};
    return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d has sent the message of another update", own->head.peer);
}

static halo_status take(lane_channel *own, bool *taken) {
    const halo_lane *lane = own->lane;
    halo_lane_end *end = own->end;
    const char *place = place_of(end);
    const size_t length = end->channel->length - (end->buffer ? HALO_STAMP_BYTES : 0);
    halo_stamp stamp;
    memcpy(&stamp, end->buffer ? place + length : end->stamps[end->count % 2], sizeof stamp);
    const int32_t lead = halo_lane_lead(lane, stamp);
    if (lead < 0 && lane->number + (uint64_t)(int64_t)lead < lane->abandoned && !lane->is_fragile)
        return pass_over(own);
    if (lead != 0 || stamp.site != lane->stamp.site) return refuse(own, stamp);
    assert(length <= own->head.bytes);
    end->count++;
    end->state = HALO_END_IDLE;
    own->head.length = length;
    if (own->target != place && length != 0) memcpy(own->target, place, length);
    *taken = true;
    return HALO_OK;
}

static halo_status poll(halo_channel *head, bool *done) {
    lane_channel *own = (lane_channel *)head;
    HALO_TRY(move_end(own));
    *done = own->end->state == HALO_END_IDLE;
    return own->end->state == HALO_END_ARRIVED ? take(own, done) : HALO_OK;
}

static bool cancel_beside(halo_channel *head) {
    const lane_channel *own = (lane_channel *)head;
    const bool ended = halo_channel_cancel(own->beside);
    if (!ended) own->lane->keep_buffers = true;
    return ended;
}

static halo_status publish_beside(halo_channel *head, const void *data, size_t length) {
    lane_channel *own = (lane_channel *)head;
    own->stamp_is_through = false;
    HALO_TRY(publish(head, data, 0));
    return own->beside->ops->publish(own->beside, data, length);
}

static halo_status post_beside(halo_channel *head, void *data) {
    lane_channel *own = (lane_channel *)head;
    own->stamp_is_through = false;
    HALO_TRY(post(head, data));
    return own->beside->ops->post(own->beside, data);
}

static halo_status poll_beside(halo_channel *head, bool *done) {
    lane_channel *own = (lane_channel *)head;
    if (!own->stamp_is_through) HALO_TRY(poll(head, &own->stamp_is_through));
    *done = false;
    if (own->stamp_is_through) HALO_TRY(own->beside->ops->poll(own->beside, done));
    head->length = own->beside->length;
    return HALO_OK;
}

static const char *refuses_device(const halo_channel *head, halo_vendor vendor) {
    const lane_channel *own = (const lane_channel *)head;
    const halo_channel *real = own->end->channel;
    if (own->vendors >> vendor & 1) return NULL;
    const char *refusal = real->ops->calls_mpi ? real->ops->refuses_device(real, vendor) : NULL;
    return refusal ? refusal : "an update gives device memory only to MPI, and only if its first call had some";
}

static unsigned vendors_taken(const halo_channel *real, unsigned vendors) {
    for (halo_vendor vendor = HALO_VENDOR_CUDA; vendor <= HALO_VENDOR_HIP; vendor++)
        if (!real->ops->calls_mpi || real->ops->refuses_device(real, vendor)) vendors &= ~(1U << vendor);
    return vendors;
}

/* All keep their order, since a channel may fall to another transport when the lane grows. */
#define ANY .in_order = true, .acquire = acquire, .release = release, .refuses_device = refuses_device
#define STAMPED ANY, .publish = publish, .post = post, .poll = poll

halo_status halo_lane_channel_open(halo_connections *all, int index, halo_lane_end *end, bool one_way,
                                   unsigned vendors) {
    static const halo_channel_ops shm = {"shm", HALO_RING_HOST, .polls_cheaply = true, STAMPED};
    static const halo_channel_ops ucx = {"ucx", STAMPED}, mpi = {"mpi", .calls_mpi = true, STAMPED};
    static const halo_channel_ops beside = {"mpi",
                                            .calls_mpi = true,
                                            ANY,
                                            .publish = publish_beside,
                                            .post = post_beside,
                                            .poll = poll_beside,
                                            .cancel = cancel_beside};
    const halo_channel *wanted = all->channels[index];
    lane_channel *own = halo_pool_alloc(&all->pool, 1, sizeof *own);
    if (!own) return HALO_ERR_MEMORY;
    *own = (lane_channel){*wanted, all->lane, end, .vendors = vendors_taken(end->channel, vendors), .one_way = one_way};
    own->head.ops = !end->buffer ? &shm : end->channel->ops->calls_mpi ? &mpi : &ucx;
    if (own->vendors) {
        /* Such a message has no stamp of its own, and lies in memory that the next exchange writes. */
        all->lane->is_fragile = true;
        own->head.ops = &beside;
        own->beside =
            halo_mpi_channel(&all->pool, wanted, all->network->group->comm, halo_connections_tag(all, HALO_TAG_DATA));
        if (!own->beside) return HALO_ERR_MEMORY;
    }
    all->channels[index] = &own->head;
    halo_lane_channel_prepare(&own->head);
    return HALO_OK;
}

void halo_lane_channel_move(halo_channel *channel, halo_lane_end *end) {
    ((lane_channel *)channel)->end = end;
}

void halo_lane_channel_prepare(halo_channel *channel) {
    const lane_channel *own = (lane_channel *)channel;
    halo_channel *real = own->end->channel;
    real->ops->fit(real, (own->beside ? 0 : channel->bytes) + HALO_STAMP_BYTES, own->one_way);
    if (!own->beside) channel->ring[0] = channel->ring[1] = place_of(own->end);
}
