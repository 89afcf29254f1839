/*
 * What a sweep adds to a program: its copies once more, cut by layer. Each array has two sides. The ready side packs a
 * layer, and fills those ghosts that come from the same layer. The await side fills the others. A side is a list of
 * bands: consecutive layers that have the same copies. Small layers run in groups, which spreads the cost of a call.
 */
#ifndef HALO_RUNTIME_EXCHANGE_SWEEP_PROGRAM_H
#define HALO_RUNTIME_EXCHANGE_SWEEP_PROGRAM_H

#include "kernels/host_layers.h"
#include "plan/schedule/layers.h"

typedef enum { HALO_SIDE_READY, HALO_SIDE_AWAIT } halo_sweep_side;

enum { HALO_NO_TASK = -1, HALO_MOST_GROUP_SHIFT = 6 };

/* A band's copies for one pack task, or for none. */
typedef struct {
    int task;
    const halo_layer_program *copies;
} halo_band_part;

typedef struct {
    int64_t first, end;  /* layers */
    int number;          /* among the plan's bands */
    int shift;           /* a group has 2^shift layers, or all of a shorter band */
    int64_t first_group; /* among those of the plan's ready sides */
    int nparts, nmessages;
    halo_band_part *parts;
    int *messages; /* on the ready side, those that must wait for the band; on the other, those that it waits for */
} halo_band;

typedef struct {
    int64_t nlayers;    /* of the view; 0 for an empty block */
    halo_layers own;    /* those that have own cells */
    bool interleaved;   /* the copies cannot be cut: each side is one band, whose copies run once for all its layers */
    int64_t first_flag; /* the layers of the arrays before it */
    int shift;
    int nbands[2];
    halo_band *bands[2]; /* by side. They cover the own layers, and all layers */
} halo_swept_array;

typedef struct halo_sweep_program {
    int axis, nbands, nready_bands;
    int64_t nlayers, ngroups;
    halo_swept_array *arrays;
    int *task_of; /* for each message; HALO_NO_TASK if it is in place */
    int *gates;   /* for each message: the bands that it must wait for */
} halo_sweep_program;

static inline int64_t halo_band_group(const halo_band *band, int64_t layer) {
    return (layer - band->first) >> band->shift;
}

#endif
