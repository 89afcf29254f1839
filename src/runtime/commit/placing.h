/* Places each copy of a sweep, and each message in place, on one side of one array, with the layers that it touches. */
#ifndef HALO_RUNTIME_COMMIT_PLACING_H
#define HALO_RUNTIME_COMMIT_PLACING_H

#include "runtime/exchange/driver.h"

typedef struct {
    int array;
    halo_sweep_side side;
    halo_layers layers;
    halo_copy *copy; /* NULL for a message in place */
    int axis;        /* of the copy, for its layers */
    int message;     /* one that it touches, or HALO_NO_MESSAGE */
    int task;        /* not set here */
} halo_placed;

/* It starts zeroed. */
typedef struct {
    halo_layering *layerings; /* for each array */
    HALO_ARRAY(halo_placed) all;
    halo_pool pool;
} halo_placing;

halo_status halo_placing_fill(const halo_program *program, const halo_spec *spec, int axis, halo_placing *placing);
void halo_placing_clear(halo_placing *placing);

/* The message that an end lies in, or HALO_NO_MESSAGE. */
static inline int halo_end_message(const halo_program *program, const halo_end *end) {
    const int message = end->slot - program->schedule.narrays;
    return message >= 0 && message < program->nmessages ? message : HALO_NO_MESSAGE;
}

static inline bool halo_array_has_layers(const halo_array *array) {
    return !array->ignored && halo_view_count(&array->view) > 0;
}

#endif
