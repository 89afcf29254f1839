/* The context: a group of ranks, and the resources that its plans lease. */
#ifndef HALO_RUNTIME_CONTEXT_H
#define HALO_RUNTIME_CONTEXT_H

#include "core/options.h"
#include "runtime/diagnostics/meter.h"
#include "transport/network.h"

#include <halo/context.h>

typedef struct halo_allocation halo_allocation;

/* What a layer above keeps in a context, and how that ends with it. */
typedef struct halo_extension {
    void (*free)(struct halo_extension *self);
} halo_extension;

typedef struct {
    halo_device *device;
    int lane;
    void *stream;
} halo_device_stream;

struct halo_context {
    halo_options options;
    halo_group group;
    halo_node node;
    halo_network network;
    halo_journal journal;
    int64_t grids, commits; /* made so far: the same on every rank */
    bool deserted;          /* some rank has destroyed it while this one was in another call */
    char *description;
    halo_context *older; /* in the list of those that are not wound up */

    atomic_int references; /* the user's handle, and each grid, plan and allocation */
    pthread_mutex_t lock;  /* for what follows, which calls that are not collective change */
    halo_extension *_Atomic messages;
    void *allocations; /* a tsearch() tree of halo_allocation, by address */
    size_t allocations_made;
    HALO_ARRAY(halo_device_stream) streams;
};

halo_context *halo_context_retain(halo_context *ctx);
void halo_context_release(halo_context *ctx);

/* As halo_report(), at the level of a context that may be NULL. */
halo_status halo_context_report(const halo_context *ctx, const char *call, halo_status status);

/* The same for a collective call, which one rank prints. */
halo_status halo_context_report_once(const halo_context *ctx, const char *call, halo_status status);

/*
 * One of halo's own streams on a device, made when it is first asked for. Users with different numbers share a few,
 * so that a plan behind a slow kernel seldom holds up another. Thread-safe.
 */
halo_status halo_context_stream(halo_context *ctx, halo_device *device, int number, void **stream);

#endif
