/* A rank's fields, and the workload on them. */
#ifndef BENCH_GRID_ARRAYS_H
#define BENCH_GRID_ARRAYS_H

#include "grid/layout.h"
#include "race.h"

/* What an exchange is expected to do. */
typedef enum {
    EFFECT_FILL,
    EFFECT_FILL_ALONE, /* as PIECES_ALONE */
    EFFECT_SUM,        /* adds ghosts to their owners */
    EFFECTS
} effect;

typedef struct {
    strip *at;
    int64_t count;
} strips;

typedef struct grid_arrays {
    const layout *block;
    char **field; /* on the host */
    strips ghosts;
    unsigned char stamp;
    struct grid_use {
        struct grid_arrays *arrays;
        effect effect;
        strips sent;
    } uses[EFFECTS];
    halo_context *allocator;
    MPI_Win window; /* that holds the fields, or MPI_WIN_NULL */
} grid_arrays;

/* From halo_memory_alloc() on `allocator`, or from malloc if that is NULL. */
grid_arrays *arrays_create(const layout *block, halo_context *allocator);
/* In a shared window, or NULL if there is none. Collective, and so is destroying them. */
grid_arrays *arrays_create_in_window(const layout *block);
/* From one field to the next in that window. */
int64_t arrays_window_stride(const layout *block);
void arrays_destroy(grid_arrays *arrays);
workload arrays_workload(grid_arrays *arrays, effect expected);

#endif
