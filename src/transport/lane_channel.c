/*
 * In a ring the stamp has a fixed place at the end of the slot, and the message lies just before it. For a network
 * library the stamp follows the message in the lane's buffer. Device memory cannot be stamped by the host, so where MPI
 * takes that, the stamp travels alone and the message goes beside it, on the tag of the lane's own number.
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

static halo_status acquire(halo_channel *head, bool *ready) {
    return halo_channel_acquire(((lane_channel *)head)->end->channel, ready);
}

static halo_status publish(halo_channel *head, const void *data, size_t length) {
    const lane_channel *own = (lane_channel *)head;
    halo_lane_end *end = own->end;
    char *place = place_of(end);
    if (data != place && length != 0) memcpy(place, data, length);
    memcpy(end->buffer ? place + length : end->stamps[end->count % 2], &own->lane->stamp, HALO_STAMP_BYTES);
    end->count++;
    return end->channel->ops->publish(end->channel, place, end->buffer ? length + HALO_STAMP_BYTES : length);
}

static halo_status post(halo_channel *head, void *data) {
    lane_channel *own = (lane_channel *)head;
    own->target = data;
    return own->end->channel->ops->post(own->end->channel, place_of(own->end));
}

static halo_status take(lane_channel *own) {
    halo_lane_end *end = own->end;
    const char *place = place_of(end);
    const size_t length = end->channel->length - (end->buffer ? HALO_STAMP_BYTES : 0);
    uint64_t stamp;
    memcpy(&stamp, end->buffer ? place + length : end->stamps[end->count % 2], sizeof stamp);
    end->count++;
    if (stamp != own->lane->stamp) {
        own->lane->dissenter = own->head.peer;
        own->lane->other_stamp = stamp;
        return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d has sent the message of another exchange", own->head.peer);
    }
    assert(length <= own->head.bytes);
    own->head.length = length;
    if (own->target != place && length != 0) memcpy(own->target, place, length);
    return HALO_OK;
}

static halo_status poll(halo_channel *head, bool *done) {
    lane_channel *own = (lane_channel *)head;
    HALO_TRY(own->end->channel->ops->poll(own->end->channel, done));
    return *done && !head->sends ? take(own) : HALO_OK;
}

static halo_status release(halo_channel *head) {
    return halo_channel_release(((lane_channel *)head)->end->channel);
}

static bool cancel(halo_channel *head) {
    const lane_channel *own = (lane_channel *)head;
    bool ended = halo_channel_cancel(own->end->channel);
    if (own->beside && !halo_channel_cancel(own->beside)) ended = false;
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
#define ANY .in_order = true, .acquire = acquire, .release = release, .cancel = cancel, .refuses_device = refuses_device
#define STAMPED ANY, .publish = publish, .post = post, .poll = poll

halo_status halo_lane_channel_open(halo_connections *all, int index, halo_lane_end *end, bool one_way,
                                   unsigned vendors) {
    static const halo_channel_ops shm = {"shm", HALO_RING_HOST, .polls_cheaply = true, STAMPED};
    static const halo_channel_ops ucx = {"ucx", STAMPED}, mpi = {"mpi", .calls_mpi = true, STAMPED};
    static const halo_channel_ops beside = {
        "mpi", .calls_mpi = true, ANY, .publish = publish_beside, .post = post_beside, .poll = poll_beside};
    const halo_channel *wanted = all->channels[index];
    lane_channel *own = halo_pool_alloc(&all->pool, 1, sizeof *own);
    if (!own) return HALO_ERR_MEMORY;
    *own = (lane_channel){*wanted, all->lane, end, .vendors = vendors_taken(end->channel, vendors), .one_way = one_way};
    own->head.ops = !end->buffer ? &shm : end->channel->ops->calls_mpi ? &mpi : &ucx;
    if (own->vendors) {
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
