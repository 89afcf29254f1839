/* Finds the layers of an array that a copy touches. A layer is one index of the array's view on one axis. */
#ifndef HALO_PLAN_SCHEDULE_LAYERS_H
#define HALO_PLAN_SCHEDULE_LAYERS_H

#include "core/copy.h"

/* How the layers of a view lie in memory. */
typedef struct {
    int64_t count, stride;
    int64_t low; /* from the view's `data` to its lowest byte */
    int nouter;
    int64_t outer[HALO_MAX_DIMS]; /* the strides that are larger, without their signs and falling */
    bool interleaved;             /* the view's axes do not nest, so it counts as one layer */
} halo_layering;

typedef struct {
    int64_t first, count;
} halo_layers;

halo_layering halo_layering_of(const halo_view *view, int axis);

/* The layers that `bytes` consecutive bytes of the array lie in, or more. */
halo_layers halo_layers_of_span(const halo_layering *layering, int64_t offset, int64_t bytes);

/*
 * Rewrites a copy with no index, to the same effect, so that its axis `*axis` runs up the layers at `end`, which is one
 * of its own. `*axis` is -1 if that end keeps to one layer.
 */
halo_layers halo_copy_find_layers(halo_copy *copy, const halo_end *end, const halo_layering *layering, int *axis);

#endif
