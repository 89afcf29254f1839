/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "mode.h"

enum { MAX_CASES = 64 };

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_SVG, FORMATS } output_format;

typedef struct {
    const mode *mode;
    race_rules rules;
    struct {
        const char *name;
        shape_flags shape;
    } cases[MAX_CASES];
    int case_count;
    int runs;
    int format; /* of stdout */
    const char *path[FORMATS];
} settings;

/* Whether MPI must be initialised with MPI_THREAD_MULTIPLE, which slows it and so is not the default. */
bool settings_need_threads(int argc, char **argv);

/* Returns only if the benchmark should run. */
void settings_read(int argc, char **argv, settings *chosen);

#endif
