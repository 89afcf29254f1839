#include "transport/link.h"

typedef struct {
    halo_channel head;
    const halo_link *link;
} link_channel;

static halo_status publish(halo_channel *channel, const void *data, size_t length) {
    (void)channel, (void)data, (void)length;
    return HALO_OK;
}

static halo_status post(halo_channel *channel, void *data) {
    (void)channel, (void)data;
    return HALO_OK;
}

static halo_status poll(halo_channel *channel, bool *done) {
    channel->length = channel->bytes;
    *done = true;
    return HALO_OK;
}

static const halo_channel_ops ops = {"ipc",        HALO_RING_DEVICE, .polls_cheaply = true, .publish = publish,
                                     .post = post, .poll = poll};

halo_status halo_link_open(halo_pool *pool, const halo_link *link, char *slots, size_t bytes, halo_channel **channel) {
    link_channel *made = halo_pool_copy(pool, &(link_channel){**channel, link}, 1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->head.ops = &ops;
    made->head.ring[0] = slots;
    made->head.ring[1] = slots + bytes / 2;
    *channel = &made->head;
    return HALO_OK;
}

const halo_link *halo_channel_link(const halo_channel *channel) {
    return channel->ops == &ops ? ((const link_channel *)channel)->link : NULL;
}
