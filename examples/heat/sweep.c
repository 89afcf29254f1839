#include "sweep.h"

#include "cli.h"
#include "heat.h"
#include "problem.h"

#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/* An array with a plan of its own, since both are in flight during a step. */
typedef struct {
    halo_view view;
    halo_plan *plan;
    halo_field *field;
} swept;

static swept commit(halo_context *ctx, const halo_grid *grid, const halo_view *view) {
    swept made = {.view = *view};
    cli_check(halo_plan_create(ctx, &made.plan));
    cli_check(halo_plan_add_field(made.plan, grid, view, (int[]){1, 1, 1}, NULL, HALO_STENCIL_STAR, &made.field));
    cli_check(halo_plan_set_sweep(made.plan, 0));
    cli_check(halo_plan_commit(made.plan, NULL));
    return made;
}

static void advance_layer(const swept *old, const swept *next, int64_t layer) {
    const int64_t *extent = old->view.extent;
    heat_advance((heat_box){old->view.data,
                            next->view.data,
                            {extent[0], extent[1], extent[2]},
                            {layer, 1, 1},
                            {1, extent[1] - 2, extent[2] - 2}},
                 NULL);
}

static void take_step(const swept *old, const swept *next, int64_t layers, int threads) {
    cli_check(halo_plan_begin(next->plan));
    /* Only this thread may call MPI, so it takes in what comes from other nodes before the team starts. */
    for (int done = threads == 1; !done;) cli_check(halo_plan_test(old->plan, &done));
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(static)
#endif
    for (int64_t layer = 1; layer <= layers; layer++) {
        cli_check(halo_field_await(old->field, 0, layer - 1, 3));
        advance_layer(old, next, layer);
        cli_check(halo_field_ready(next->field, 0, layer, 1));
    }
    cli_check(halo_plan_finish(old->plan, NULL));
}

/* Without OMP_NUM_THREADS, each rank would start a thread for every core of the node. */
static int thread_count(void) {
#ifdef _OPENMP
    if (getenv("OMP_NUM_THREADS")) return omp_get_max_threads();
#endif
    return 1;
}

void sweep_run(halo_context *ctx, const halo_grid *grid, halo_view *u, halo_view *next, int steps) {
    int64_t count[3];
    cli_check(halo_grid_block(grid, 0, NULL, count));
    swept arrays[2];
    arrays[0] = commit(ctx, grid, u);
    arrays[1] = commit(ctx, grid, next);
    cli_check(halo_plan_start(arrays[0].plan, NULL));
    for (int step = 0; step < steps; step++) {
        take_step(&arrays[step % 2], &arrays[1 - step % 2], count[1] && count[2] ? count[0] : 0, thread_count());
        problem_progress(step + 1, steps);
    }
    cli_check(halo_plan_finish(arrays[steps % 2].plan, NULL));
    *u = arrays[steps % 2].view;
    *next = arrays[1 - steps % 2].view;
    for (int i = 0; i < 2; i++) cli_check(halo_plan_destroy(arrays[i].plan));
}
