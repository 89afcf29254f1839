/* The context: a group of ranks, and the resources that its plans lease. */
#ifndef HALO_RUNTIME_CONTEXT_H
#define HALO_RUNTIME_CONTEXT_H

#include "comm/node.h"
#include "comm/tags.h"
#include "core/options.h"
#include "device/device.h"
#include "runtime/meter.h"

#include <halo/context.h>

/*
 * What a destroyed plan leaves behind: memory that peers may still write, or whose freeing would wait for the GPU.
 * A later collective call frees it, once no rank holds the plan's number.
 */
typedef struct halo_remnant {
    struct halo_remnant *next;
    int number;
    void (*free)(struct halo_remnant *self, bool peers_are_done);
} halo_remnant;

typedef struct halo_allocation halo_allocation;

/* What a layer above keeps in a context, and how that ends with it. */
typedef struct halo_annex {
    void (*free)(struct halo_annex *self);
} halo_annex;

typedef struct {
    halo_device *device;
    int lane;
    void *stream;
} halo_device_stream;

struct halo_context {
    halo_options options;
    halo_group group;
    halo_node node;
    halo_tags tags;
    halo_journal journal;
    struct halo_ucx *ucx;   /* opened by the first plan that needs it */
    int64_t grids, commits; /* made so far: the same on every rank */
    bool deserted;          /* some rank has destroyed it while this one was in another call */
    char *description;

    atomic_int references; /* the user's handle, and each grid, plan and allocation */
    pthread_mutex_t lock;  /* for what follows, which calls that are not collective change */
    halo_annex *_Atomic messages;
    halo_remnant *remnants;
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

/* The collective calls. */
typedef enum { HALO_MEET_DESTROY, HALO_MEET_GRID, HALO_MEET_UPDATE, HALO_MEET_COMMIT, HALO_MEET_SUMMARY } halo_meeting;

/*
 * Begins a collective call: waits for all ranks, explains a stall, and checks that they are in the same call. It
 * also fails if there is no context or no MPI. `status` is this rank's so far, and is left for the next step.
 */
halo_status halo_context_enter(halo_context *ctx, halo_meeting call, halo_status status);

/*
 * One of halo's own streams on a device, made when it is first asked for. Users with different numbers share a few,
 * so that a plan behind a slow kernel seldom holds up another. Thread-safe.
 */
halo_status halo_context_stream(halo_context *ctx, halo_device *device, int number, void **stream);

/* Takes over a remnant. Remnants are freed in the order in which they were retired. */
void halo_context_retire(halo_context *ctx, halo_remnant *remnant);

/* Collective. Frees the remnants that no rank needs, and tells which numbers are in use. */
halo_status halo_context_sweep(halo_context *ctx, halo_tag_census *census);

/* Collective. Checks the options that all ranks must share. */
halo_status halo_context_compare_options(halo_context *ctx, halo_status status, const halo_options *options);

#endif
