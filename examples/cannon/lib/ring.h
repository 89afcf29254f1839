/*
 * The ranks of one row of the grid, around which the panels of A travel, or of one column, for B. All of the
 * multiply's communication is here.
 *
 * K is cut into `steps` slices, and a rank owns the panels of `held` consecutive ones. At step t it needs slice
 * lead + place * held + t. The skew brings it its first `held` panels from their owners. After that, each shift sends
 * the panel in use to the rank before it, and receives the one that it will need `held` steps later.
 */
#ifndef CANNON_RING_H
#define CANNON_RING_H

#include "store.h"

/* The faces that carry a panel. A dense panel has no index. */
typedef struct {
    halo_field *values, *index;
} cannon_link;

typedef struct {
    void *values;        /* on the host or the GPU */
    cannon_entry *index; /* on the host, sorted by row and column */
    int64_t elements, blocks;
    cannon_link skew;
} cannon_panel;

typedef struct {
    const char *name;
    int size, place; /* the ranks in the ring, and which of them this is */
    int first_rank, rank_stride;
    int steps, held, lead;
    halo_datatype type;
    halo_memory memory;
    int64_t most_elements, most_blocks; /* of any panel in the ring; every panel that travels has room for these */
    cannon_panel *own;                  /* `held` of them, never written; their values are the caller's */
    cannon_panel *buffers;              /* `held` + 1, of which only those that are needed get memory */
    halo_plan *skew, *shift, *started;
    cannon_link out, in;
    int step;
} cannon_ring;

/* Allocates the buffers and describes the plans, once `own` is filled. */
bool cannon_ring_build(cannon_ring *ring, halo_context *ctx);

/* Collective over all rings. */
bool cannon_ring_commit(cannon_ring *ring);

/* The slice of K for a step, and its panel. */
int cannon_ring_slice(const cannon_ring *ring, int step);
cannon_panel *cannon_ring_panel(const cannon_ring *ring, int step);

/* Starts the shift that overlaps a step, or for CANNON_SKEW the skew, and adds what it sends to `bytes`. */
enum { CANNON_SKEW = -1 };
bool cannon_ring_start(cannon_ring *ring, int step, void *stream, int64_t *bytes);
bool cannon_ring_progress(cannon_ring *ring);
bool cannon_ring_finish(cannon_ring *ring, void *stream);

int64_t cannon_ring_buffer_bytes(const cannon_ring *ring);
void cannon_ring_free(cannon_ring *ring, halo_context *ctx);

#endif
