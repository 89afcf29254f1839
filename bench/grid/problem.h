/* One case on a grid, and the contestants that can run it. */
#ifndef BENCH_GRID_PROBLEM_H
#define BENCH_GRID_PROBLEM_H

#include "grid/arrays.h"
#include "grid/copies.h"
#include "mode.h"

#define GRID_FLAGS " cells grid split cut width periodic fields stencil type "

typedef struct {
    layout block;
    int64_t received_bytes; /* the most of any rank, its own images included */
    halo_context *context;
    halo_grid *grid;
    /* Contestants that take any arrays share `plain`, so that none has better pages or alignment than another. */
    grid_arrays *plain, *shared, *in_window;
    struct grid_device *device; /* NULL on the host; else `plain` is its mirror */
} grid_problem;

/* How hand-written code copies, on the host or on a GPU. */
typedef struct {
    void *device; /* passed to each function */
    char **field;
    bool is_tuned, joins_rows;
    void (*run)(void *device, const copies *list, char *to, const char *from);
    /* The rest is NULL on the host. Without `stage`, MPI is given the buffers that `run` uses. */
    char *(*alloc)(int64_t bytes, bool for_staging);
    void (*release)(char *buffer, char *staged);
    void (*stage)(void *device, char *to, const char *from, int64_t bytes, bool is_outgoing);
    void (*wait)(void *device);
    /* Takes the place of `run`, for all fields at once. A local copy has no buffer. */
    void (*run_fields)(void *device, const copies *list, copy_kind kind, char *buffer);
} copier;

/* One persistent message for each peer, and direct copies for the rank's own images. */
const char *packed_create_with(const layout *block, const copier *how, bool alone, runner *made);

enum { PACKED_TUNED, PACKED_FACE_BY_FACE, PACKED_ALONE };
creator packed_create;

/* A GPU-aware MPI judges a message by its buffer's address, so there each field has messages of its own. */
enum { DATATYPES_PER_FACE, DATATYPES_PER_FIELD, DATATYPES_NEIGHBOR };
creator datatypes_create;
const char *datatypes_create_on(const layout *block, char **field, int variant, runner *made);

enum { WINDOW_PACKED, WINDOW_DIRECT };
creator window_create;

/* Only in a build with PETSc. */
creator dmda_create;
creator petscsf_create;

/* A problem with only `plain` arrays, and no device. Collective. */
grid_problem *grid_open(const shape_flags *flags, halo_context *context, int copies_of_arrays, case_facts *facts);
void grid_close(void *problem);

/* A plan that is still to commit. */
halo_plan *grid_plan(const grid_problem *problem, char **field, halo_memory memory);

#endif
