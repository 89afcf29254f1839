/* The calls that bench.py times, made from C on the same handles and arrays. */
#include <halo/grid.h>
#include <halo/plan.h>

int exchange_in_c(halo_plan *plan, int times) {
    int failed = 0;
    for (int i = 0; i < times; i++) failed |= halo_plan_exchange(plan, NULL) != HALO_OK;
    return failed;
}

/* `data` is doubles in C order, with one ghost layer on each of two axes. */
int update_in_c(halo_grid *grid, double *data, int64_t rows, int64_t columns, int times) {
    halo_view view = halo_view_dense(data, HALO_TYPE_F64, 2, (int64_t[]){rows, columns}, HALO_ORDER_C);
    view.memory = HALO_MEMORY_HOST;
    int failed = 0;
    for (int i = 0; i < times; i++)
        failed |= halo_grid_update(grid, 1, &view, (int[]){1, 1}, NULL, HALO_STENCIL_BOX, NULL) != HALO_OK;
    return failed;
}
