#include <halo/halo.h>

#include <stdlib.h>
#include <string.h>

/* An application's own functions, with names that halo also has inside. */
void halo_calloc(void) {
    abort();
}

void halo_report(void) {
    abort();
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    halo_context *ctx;
    halo_grid *grid;
    int64_t first, count, u[10];
    if (halo_context_create(MPI_COMM_WORLD, NULL, &ctx) ||
        halo_grid_create(ctx, 1, (int64_t[]){8}, (int[]){1}, NULL, &grid) || halo_grid_block(grid, 0, &first, &count))
        return 1;
    for (int64_t i = 0; i < count + 2; i++) u[i] = first + i - 1;
    const halo_view view = halo_view_dense(u, HALO_TYPE_I64, 1, (int64_t[]){count + 2}, HALO_ORDER_C);
    u[0] = u[count + 1] = -1;
    if (halo_grid_update(grid, 1, &view, (int[]){1}, NULL, HALO_STENCIL_BOX, NULL)) return 1;
    halo_grid_destroy(grid);
    halo_context_destroy(ctx);
    MPI_Finalize();
    return u[0] != (first + 7) % 8 || u[count + 1] != (first + count) % 8 ||
           strcmp(halo_library_version(), HALO_VERSION_STRING) != 0;
}
