/* A mode is a kind of problem, with its contestants and its suite. To add one, list it in settings.c. */
#ifndef BENCH_MODE_H
#define BENCH_MODE_H

#include "elements.h"
#include "race.h"

/* The flags that describe a case. Each mode reads those that it names. */
typedef struct {
    cli_numbers cells, grid, split, width, periodic;
    int cut, fields, stencil, type, order, levels;
    int64_t entries, ghosts;
    int run, components, steps;
    int input, count;
    bool shuffle, halo_memory;
    double scale;
} shape_flags;

typedef struct {
    const char *name; /* NULL ends a table */
    const char *flags;
} suite_case;

typedef struct {
    char shape[TEXT_BYTES]; /* flags that run the same case again */
    int64_t elements;       /* the most that a rank receives, its own images included */
    int64_t bytes;          /* of those elements */
    const char *gpu;        /* its name; NULL on the host */
} case_facts;

typedef struct {
    const char *name;
    const char *takes; /* its shape flags, each with a space on both sides */
    const suite_case *suite;
    const contestant *contestants;
    timed_part times;
    /* Collective. Makes the problem that the contestants are given, or refuses the flags. */
    void *(*open)(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts);
    void (*close)(void *problem);
    void (*begin)(void); /* collective, before halo has a context; may be NULL */
} mode;

extern const mode grid_mode, reverse_mode, device_mode, lists_mode, commit_mode, pingpong_mode, brief_mode, growth_mode;
extern const mode transpose_mode, cube_mode, updates_mode, step_mode;

/* The step mode's `time_steps`. */
double step_mode_time(void *state, int steps);

#endif
