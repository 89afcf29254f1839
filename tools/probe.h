/* A small exchange between near and far ranks, whose every element is known in advance. */
#ifndef HALO_TOOLS_PROBE_H
#define HALO_TOOLS_PROBE_H

#include <halo/halo.h>

#include <stdbool.h>

typedef enum { PROBE_MALLOC, PROBE_SHARED, PROBE_DEVICE } probe_memory;

typedef struct {
    halo_context *ctx;
    halo_plan *plan;
    probe_memory memory;
    int rank, ranks, peers;
    int64_t *data; /* what the plan works on */
    int64_t *host; /* the same, or a copy of it if it is on a GPU */
    size_t bytes;
} probe;

/* Opens this rank's GPU. Gives NULL if every rank has one, else the reason of a rank that has none. Collective. */
const char *probe_open_gpu(void);

/* Commits a plan in which each rank sends to those 1, 2, 4, ... above it, or to itself if it is alone. Collective. */
halo_status probe_create(probe *self, const char *options, probe_memory memory);

/* Runs an exchange, and gives the number of elements on all ranks that are then wrong. Collective. */
int64_t probe_run(probe *self, int round);

/* Also after a failed probe_create(). Collective. */
void probe_destroy(probe *self);

#endif
