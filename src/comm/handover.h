/*
 * Passes a descriptor to another process of the same user, over a Unix socket. That works between user namespaces and
 * between PID namespaces, where /proc does not. The socket's name is abstract, so nothing is left behind. No call
 * waits.
 */
#ifndef HALO_COMM_HANDOVER_H
#define HALO_COMM_HANDOVER_H

#include "core/descriptors.h"

/* Opens a socket under a random name. The caller closes it. */
bool halo_handover_listen(halo_descriptor *listener, uint64_t *name);

/* The kernel limits a socket's queue, and a user's descriptors in flight. BUSY may pass once some are received. */
typedef enum { HALO_HANDOVER_DONE, HALO_HANDOVER_BUSY, HALO_HANDOVER_FAILED } halo_handover;

halo_handover halo_handover_send(uint64_t name, const halo_descriptor *file);

/* False once nothing more has been sent. `file` is none if a connection brought nothing, or came from another user. */
bool halo_handover_receive(const halo_descriptor *listener, halo_descriptor *file);

#endif
