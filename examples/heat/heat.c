/* Heat diffuses in a periodic unit cube. docs/tutorial.md walks through this file. */
#include "heat.h"
#include "cli.h"
#include "picture.h"
#include "problem.h"
#include "sweep.h"

#include <stdlib.h>

static const int ghosts[3] = {1, 1, 1};

static void advance(const halo_view *u, const halo_view *next, const int64_t first[], const int64_t count[],
                    void *stream) {
    heat_box box = {.u = u->data, .next = next->data};
    for (int axis = 0; axis < 3; axis++) {
        box.extent[axis] = u->extent[axis];
        box.first[axis] = first[axis];
        box.count[axis] = count[axis];
    }
    if (count[0] && count[1] && count[2]) heat_advance(box, stream);
}

typedef struct {
    halo_plan *plan;
    halo_field *field;
    halo_view *u, *next;
    void *stream;
} solver;

/* Leaves the result in `u`. */
static void take_steps(const solver *state, int steps, bool reports) {
    halo_plan *plan = state->plan;
    halo_field *field = state->field;
    halo_view *u = state->u, *next = state->next;
    void *stream = state->stream;
    int64_t first[3], count[3], rim_first[6 * 3], rim_count[6 * 3];
    int rims;
    cli_check(halo_field_interior(field, 0, first, count));
    cli_check(halo_field_rim(field, 0, &rims, rim_first, rim_count));

    for (int step = 0; step < steps; step++) {
        cli_check(halo_plan_start(plan, stream));
        advance(u, next, first, count, stream);
        cli_check(halo_plan_finish(plan, stream));
        for (int r = 0; r < rims; r++) advance(u, next, &rim_first[3 * r], &rim_count[3 * r], stream);

        const halo_view old = *u;
        *u = *next;
        *next = old;
        cli_check(halo_field_rebind(field, u));
        if (reports) problem_progress(step + 1, steps);
    }
}

/* A graph keeps its addresses, and after two steps the arrays are back in their places. */
static void take_two_steps(void *state) {
    take_steps(state, 2, false);
}

static void run(halo_context *ctx, const halo_grid *grid, halo_view *u, halo_view *next, int steps, bool graph,
                void *stream) {
    halo_plan *plan;
    halo_field *field;
    cli_check(halo_plan_create(ctx, &plan));
    cli_check(halo_plan_add_field(plan, grid, u, ghosts, NULL, HALO_STENCIL_STAR, &field));
    cli_check(halo_plan_commit(plan, graph ? "host_free=on" : NULL));

    solver state = {plan, field, u, next, stream};
    if (graph) heat_repeat(take_two_steps, &state, steps / 2, stream);
    take_steps(&state, graph ? steps % 2 : steps, !graph);
    cli_check(halo_plan_destroy(plan));
}

int main(int argc, char **argv) {
    int64_t cells = 96;
    int steps = 200;
    bool graph = false, plain = false;
    const char *picture = PICTURE_DEFAULT("heat.png");
    const cli_flag flags[] = {
        cli_int64("cells", &cells, 1, 16384, "cells on each axis"),
        cli_int("steps", &steps, 0, INT_MAX, "time steps"),
        cli_switch("plain", &plain, "on the CPU, exchange behind the interior instead of inside the sweep"),
        cli_switch("graph", &graph, "on a GPU, capture whole steps in a graph; the ranks must be on one node"),
        cli_text("picture", &picture, "FILE", "a PNG of the middle slice; empty for none"),
        {0},
    };
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    cli_parse(HEAT_PROGRAM, "Diffuses heat in a periodic cube, and checks it against the exact solution.", flags, argc,
              argv);
    if (*picture) picture_require(picture);
    void *stream;
    const halo_memory memory = heat_open(cli_rank_on_node(), &stream);

    halo_context *ctx;
    halo_grid *grid;
    cli_check(halo_context_create(MPI_COMM_WORLD, NULL, &ctx));
    cli_check(halo_grid_create(ctx, 3, (int64_t[]){cells, cells, cells}, (int[]){1, 1, 1}, NULL, &grid));
    problem block = {ctx, .cells = cells};
    cli_check(halo_grid_block(grid, 0, block.first, block.count));

    const int64_t extent[3] = {block.count[0] + 2, block.count[1] + 2, block.count[2] + 2};
    const size_t bytes = (size_t)(extent[0] * extent[1] * extent[2]) * sizeof(double);
    halo_view u = halo_view_dense(NULL, HALO_TYPE_F64, 3, extent, HALO_ORDER_C), next = u;
    cli_check(halo_memory_alloc(ctx, bytes, memory, &u.data));
    cli_check(halo_memory_alloc(ctx, bytes, memory, &next.data));

    double *host = calloc(bytes, 1);
    if (!host) cli_abort("no memory for %zu bytes", bytes);
    problem_start(&block, host);
    heat_upload(u.data, host, bytes, stream);
    if (memory == HALO_MEMORY_HOST && !plain && !graph)
        sweep_run(ctx, grid, &u, &next, steps);
    else
        run(ctx, grid, &u, &next, steps, graph, stream);
    heat_download(host, u.data, bytes, stream);
    problem_report(&block, host, steps, picture);

    free(host);
    cli_check(halo_memory_free(ctx, u.data));
    cli_check(halo_memory_free(ctx, next.data));
    cli_check(halo_grid_destroy(grid));
    cli_check(halo_context_destroy(ctx));
    MPI_Finalize();
    return 0;
}
