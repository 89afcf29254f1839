/*
 * A link joins two GPUs that signal to each other, with no host in the way. This is only its memory: the hosts have
 * nothing to do for its channels, and kernels/gpu_signal.h has the protocol.
 */
#ifndef HALO_TRANSPORT_LINK_H
#define HALO_TRANSPORT_LINK_H

#include "core/alloc.h"
#include "transport/channel.h"

enum { HALO_LINK_COUNTER_BYTES = 256, HALO_LINK_STATE_BYTES = 128 };

/* What one of the two ranks owns, at this process's addresses. */
typedef struct {
    void *counter;                 /* in its device memory, and not cleared */
    void *state, *state_on_device; /* in its shared memory, and cleared */
    bool shares_turns;             /* while a kernel of its runs, those of another rank cannot */
} halo_link_end;

typedef struct {
    int peer; /* its place among the plan's peers */
    halo_link_end own, theirs;
} halo_link;

/* Replaces the wanted `*channel` by one of the link. Its two slots are the halves of `bytes` at `slots`. */
halo_status halo_link_open(halo_pool *pool, const halo_link *link, char *slots, size_t bytes, halo_channel **channel);

/* NULL for a channel that the host moves. */
const halo_link *halo_channel_link(const halo_channel *channel);

#endif
