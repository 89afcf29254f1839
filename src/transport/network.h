/* What the transports of a context share from plan to plan. */
#ifndef HALO_TRANSPORT_NETWORK_H
#define HALO_TRANSPORT_NETWORK_H

#include "comm/node.h"
#include "comm/tags.h"
#include "device/device.h"
#include "transport/ring_memory.h"

/*
 * What a destroyed plan leaves behind: memory that peers may still write, or whose freeing would wait for the GPU.
 * A later collective call frees it, once no rank holds the plan's number.
 */
typedef struct halo_retired {
    struct halo_retired *next;
    int number;
    void (*free)(struct halo_retired *self, bool peers_are_done);
    void (*let_go)(struct halo_retired *self); /* unless NULL, this rank holds the number until it is called */
} halo_retired;

typedef struct halo_lane halo_lane;

/* Whether MPI takes a vendor's device buffers, and who says so. */
typedef struct {
    bool aware;
    const char *reason;
} halo_awareness;

typedef struct {
    halo_group *group;
    halo_node *node;
    halo_tags tags;

    pthread_mutex_t lock; /* for the list, since plans are destroyed outside collective calls */
    halo_retired *retired, **retired_end;

    halo_ring_cache rings;
    halo_awareness asked[HALO_VENDOR_HIP + 1]; /* MPI's own answers, once a plan has needed them */
    struct halo_ucx *ucx;                      /* opened by the first plan that needs it */
} halo_network;

void halo_network_init(halo_network *network, halo_group *group, halo_node *node);

/* Takes over what a plan has left. Things are freed in the order in which they were retired. Thread-safe. */
void halo_network_retire(halo_network *network, halo_retired *retired);

/* This rank's numbers, for a collective call. What is retired first lets go of its own, which may wait for the GPU. */
halo_tag_sample halo_network_sample(halo_network *network);

/* Frees what no rank needs. With `census` NULL the context is ending, and it frees all. */
void halo_network_free_retired(halo_network *network, const halo_tag_census *census);

#endif
