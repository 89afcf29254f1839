#include "line.h"

#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 4 };

void check(int holds, const char *text, const char *file, int line) {
    if (holds) return;
    (void)fprintf(stderr, "%s:%d: FAILED: %s\n", file, line, text);
    abort();
}

halo_grid *make_line(halo_context *ctx, MPI_Comm comm) {
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    const int64_t cells = (int64_t)CELLS * size, first = (int64_t)CELLS * rank, count = CELLS;
    halo_grid *line;
    OK(halo_grid_create_blocks(ctx, 1, &cells, &(int){1}, 1, &first, &count, &line));
    return line;
}

void exchange_on_line(halo_context *ctx, halo_grid *line, const char *options) {
    int64_t cells, first, u[CELLS + 2];
    OK(halo_grid_shape(line, NULL, &cells, NULL));
    OK(halo_grid_block(line, 0, &first, NULL));
    const halo_view view = halo_view_dense(u, HALO_TYPE_I64, 1, &(int64_t){CELLS + 2}, HALO_ORDER_C);
    const int width = 1;
    halo_plan *plan;
    OK(halo_plan_create(ctx, &plan));
    OK(halo_plan_add_field(plan, line, &view, &width, NULL, HALO_STENCIL_BOX, NULL));
    OK(halo_plan_commit(plan, options));
    for (int updates = 0; updates < 2; updates++) {
        u[0] = u[CELLS + 1] = -1;
        for (int i = 0; i < CELLS; i++) u[i + 1] = first + i;
        OK(updates ? halo_grid_update(line, 1, &view, &width, NULL, HALO_STENCIL_BOX, NULL)
                   : halo_plan_exchange(plan, NULL));
        CHECK(u[0] == (first + cells - 1) % cells && u[CELLS + 1] == (first + CELLS) % cells);
    }
    OK(halo_plan_destroy(plan));
}
