/*
 * halo-cosine-bell: Williamson's first test. A steady wind carries a bell once round the cubed sphere, by default over
 * four of its corners, and it should come back as it left.
 */
#include "cli.h"
#include "model.h"
#include "net.h"
#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { STEPS_PER_CELL = 8, EXPOSURES = 8 };

typedef double integrand(double height, double exact);

static double height_itself(double height, double exact) {
    (void)exact;
    return height;
}

static double error_squared(double height, double exact) {
    return (height - exact) * (height - exact);
}

static double exact_squared(double height, double exact) {
    (void)height;
    return exact * exact;
}

/* Over the sphere, with the same bits on any number of ranks. */
static double integrate(const model *m, integrand *f, double time) {
    for (const block *b = m->blocks; b < m->blocks + m->nblocks; b++)
        for (int64_t j = 0; j < b->count[1]; j++)
            for (int64_t i = 0, at = j * b->row; i < b->count[0]; i++, at++)
                b->mass[at] = b->area[at] * f(b->height[at], model_exact(m, b, i, j, time));
    double sum;
    cli_check(halo_grid_sum(m->grid, m->masses, NULL, NULL, NULL, HALO_TYPE_F64, &sum));
    return sum;
}

static void report(const model *m, double time, double first_mass) {
    const double mass = integrate(m, height_itself, time), error = integrate(m, error_squared, time);
    const double norm = integrate(m, exact_squared, time);
    uint64_t checksum;
    cli_check(halo_grid_checksum_like(m->grid, m->heights, m->like_height, NULL, &checksum));
    if (!cli_is_root()) return;
    printf("mass: %.17g, a relative change of %.1e\n", mass, mass / first_mass - 1);
    printf("relative l2 error: %.4e\n", sqrt(error / norm));
    printf("checksum: %016" PRIx64 "\n", checksum);
}

static void run(model *m, double turns, const char *path) {
    const int64_t steps = llround(ceil(turns * (double)(STEPS_PER_CELL * m->n)));
    const double first_mass = integrate(m, height_itself, 0);
    if (cli_is_root()) printf("6 panels of %" PRId64 " x %" PRId64 " cells, %" PRId64 " steps\n", m->n, m->n, steps);
    net picture = *path ? net_create(m->n) : (net){0};
    for (int64_t step = 0; step < steps; step++) {
        if (*path && step % (STEPS_PER_CELL * m->n / EXPOSURES) == 0) net_expose(&picture, m);
        model_step(m, turns / (double)steps);
    }
    report(m, turns, first_mass);
    if (!*path) return;
    net_expose(&picture, m);
    net_write_and_destroy(&picture, path);
    if (cli_is_root()) printf("picture: %s\n", path);
}

int main(int argc, char **argv) {
    int cells = 64;
    double tilt = 45, turns = 1;
    const char *picture = PICTURE_DEFAULT("cosine-bell.png");
    const cli_flag flags[] = {
        cli_int("cells", &cells, 4, 1 << 14, "cells along an edge of the cube"),
        cli_real("tilt", &tilt, -180, 180, "degrees between the bell's path and the equator"),
        cli_real("turns", &turns, 0, 1000, "times round the sphere"),
        cli_text("picture", &picture, "FILE", "the unfolded cube, as a PNG; empty for none"),
        {0},
    };
    MPI_Init(&argc, &argv);
    cli_parse("halo-cosine-bell", "Carries a cosine bell round the cubed sphere.", flags, argc, argv);
    if (*picture) picture_require(picture);

    halo_context *context;
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &context));
    model m;
    model_create(context, cells, tilt / 45 * atan(1), &m);
    run(&m, turns, picture);
    model_destroy(&m);
    cli_check(halo_context_destroy(context));
    MPI_Finalize();
    return 0;
}
