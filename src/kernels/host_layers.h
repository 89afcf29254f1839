/* Copies that run a group of layers at a time. All groups share one set of loops, and differ only in their addresses.
 */
#ifndef HALO_KERNELS_HOST_LAYERS_H
#define HALO_KERNELS_HOST_LAYERS_H

#include "core/copy.h"

typedef struct halo_layer_program halo_layer_program;

/* Layer k of a copy is index `first + k` on its `axis`. With an axis of -1 it is only for a single layer. */
typedef struct {
    const halo_copy *copy;
    int axis;
    int64_t first;
} halo_layered_copy;

/*
 * The copies all have an end in one array, and `ngroups` groups of `nlayers` layers. Slots from `first_buffer` on are
 * buffers. The result lives in `pool`.
 */
halo_status halo_layer_program_create(halo_pool *pool, const halo_layered_copy copies[], size_t count, int64_t nlayers,
                                      int64_t ngroups, int first_buffer, const halo_layer_program **program);

/* Runs one group, and asks for the buffers' lines of `group + way`, where `way` is -1, 0 or 1. */
void halo_layer_program_run(const halo_layer_program *program, char *const base[], int64_t group, int way);

typedef struct {
    const char *first;
    int64_t bytes;
} halo_layer_target;

/* Gives up to `room` of the runs of bytes that a group writes in buffers, and returns their number. */
int halo_layer_program_targets(const halo_layer_program *program, char *const base[], int64_t group, int room,
                               halo_layer_target targets[]);

#endif
