/* The command line of halo-cannon. */
#ifndef CANNON_OPTIONS_H
#define CANNON_OPTIONS_H

#include "cannon.h"
#include "generate.h"
#include "sizes.h"

typedef struct {
    cannon_problem problem; /* with files, the sizes are still to be filled in, and the type if it is 0 */
    generate_recipe recipe;
    sizes_pattern patterns[3]; /* of M, N and K */
    const char *paths[3];      /* by matrix, or NULL */
    const char *out;
    cannon_scalar alpha, beta;
    int device; /* a machine_device */
    int repeat;
    double progress_seconds;
    bool drop, compare, gemm, json;
} options;

/* Returns only if the flags make sense together. */
options options_parse(int argc, char *argv[]);

/* As --type spells it. */
const char *options_type_name(halo_datatype type);

#endif
