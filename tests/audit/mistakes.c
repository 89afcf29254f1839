/* One rank's mistake fails the call on all, and leaves the grid usable. */
#include "sim/gpu.h"
#include "spread.h"

static void test_totals(halo_grid *grid, const halo_view *view, halo_field *like[2]) {
    const int one[] = {1};
    const bool odd = rank == 1;
    uint64_t bits = 7;
    double sum;
    halo_view other = *view;
    other.type = odd ? HALO_TYPE_I64 : HALO_TYPE_F64;
    FAILS(halo_grid_checksum(grid, &other, one, NULL, stream, &bits), HALO_ERR_MISMATCH,
          "the array has type F64 on rank 0, but I64 on rank 1");
    other = *view;
    other.extent[1] = 1 + odd;
    FAILS(halo_grid_checksum(grid, &other, one, NULL, stream, &bits), HALO_ERR_MISMATCH, "further axis is 1 on rank 0");
    if (odd) other.data = NULL, other.memory = HALO_MEMORY_HOST;
    FAILS(halo_grid_checksum(grid, &other, one, NULL, stream, &bits), HALO_ERR_ARGUMENT, "no data");
    FAILS(halo_grid_checksum(grid, view, odd ? NULL : one, NULL, stream, &bits), HALO_ERR_ARGUMENT, "on rank 1");
    FAILS(halo_grid_checksum(grid, view, one, NULL, stream, odd ? NULL : &bits), HALO_ERR_ARGUMENT, "`checksum` is");
    FAILS(halo_grid_checksum_like(grid, view, like[odd], stream, &bits), HALO_ERR_MISMATCH, "different patterns");
    FAILS(halo_grid_checksum_like(grid, view, odd ? NULL : *like, stream, &bits), HALO_ERR_ARGUMENT, "pattern is NULL");
    FAILS(halo_grid_checksum(NULL, view, one, NULL, stream, &bits), HALO_ERR_ARGUMENT, "`grid` is NULL");
    FAILS(odd ? halo_grid_checksum(grid, view, one, NULL, stream, &bits)
              : halo_grid_sum(grid, view, one, NULL, stream, HALO_TYPE_F64, &sum),
          HALO_ERR_MISMATCH, "halo_grid_checksum, but rank 0 in halo_grid_sum");
    CHECK(bits == 7);
    FAILS(halo_grid_sum_like(grid, view, *like, stream, odd ? HALO_TYPE_C64 : HALO_TYPE_F64, &sum), HALO_ERR_MISMATCH,
          "the result has type F64 on rank 0, but C64 on rank 1");
    FAILS(halo_grid_sum_like(grid, view, *like, stream, HALO_TYPE_I64, &sum), HALO_ERR_ARGUMENT,
          "cannot have type I64");
    FAILS(halo_grid_sum_like(grid, view, *like, stream, (halo_datatype)99, &sum), HALO_ERR_ARGUMENT, "is 99");
    other = *view;
    other.type = HALO_TYPE_BYTE;
    FAILS(halo_grid_sum_like(grid, &other, *like, stream, HALO_TYPE_F64, &sum), HALO_ERR_ARGUMENT, "BYTE");
    OK(halo_grid_sum_like(grid, view, *like, stream, HALO_TYPE_F64, &sum));
    CHECK(sum == (4 * nranks - 1) * 4 * nranks);
}

static void test_checks(halo_grid *grid, const halo_view *view, halo_field *like[2]) {
    const bool odd = rank == 1;
    halo_stale stale;
    FAILS(halo_grid_check_ghosts_like(grid, 1, view, like, 1, stream, odd ? NULL : &stale), HALO_ERR_MISMATCH,
          "`stale` is given on rank 0, but not on rank 1");
    FAILS(halo_grid_check_ghosts_like(grid, !odd, view, like, 1, stream, &stale), HALO_ERR_ARGUMENT, "`narrays` is 0");
    FAILS(halo_grid_check_ghosts_like(grid, 1, view, NULL, 1, stream, &stale), HALO_ERR_ARGUMENT, "`like` is NULL");
    FAILS(halo_grid_check_ghosts_like(grid, 1, view, like, 1 + odd, stream, &stale), HALO_ERR_ARGUMENT, "`depth` is 2");
    FAILS(halo_grid_check_ghosts(grid, 1, view, (int[]){1 + odd}, NULL, HALO_STENCIL_BOX, stream, &stale),
          HALO_ERR_ARGUMENT, "extent 6");
    halo_view other = *view;
    other.type = odd ? HALO_TYPE_I64 : HALO_TYPE_F64;
    FAILS(halo_grid_check_ghosts_like(grid, 1, &other, like, 1, stream, &stale), HALO_ERR_MISMATCH, "I64");
    OK(halo_grid_check_ghosts_like(grid, 1, view, like, 1, stream, &stale));
    CHECK(stale.count == INT64_C(4) * nranks && stale.owner == nranks - 1 && stale.owner_index[0] == 4 * nranks - 1);
    if (place == ON_HOST) return;
    test_gpu_capture_begin(stream);
    FAILS(halo_grid_check_ghosts_like(grid, 1, view, like, 1, stream, &stale), HALO_ERR_UNSUPPORTED, "captured");
    void *graph = test_gpu_capture_end(stream);
    CHECK(graph != NULL);
    test_gpu_graph_destroy(graph);
}

void test_mistakes(halo_context *ctx) {
    halo_grid *grid;
    halo_field *like[2];
    OK(halo_grid_create(ctx, 1, (int64_t[]){(int64_t)CELLS * nranks}, (int[]){1}, NULL, &grid));
    for (int i = 0; i < 2; i++) OK(halo_grid_add_pattern(grid, NULL, (int[]){1}, NULL, HALO_STENCIL_BOX, &like[i]));
    const column array = column_create(2, 0);
    const halo_view view = halo_view_slice(array.view, 0, 1, CELLS + 2, 1);
    test_totals(grid, &view, like);
    test_checks(grid, &view, like);
    buffer_destroy(&array.memory);
    OK(halo_grid_destroy(grid));
}
