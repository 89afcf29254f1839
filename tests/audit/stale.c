/* The check for stale ghosts. */
#include "spread.h"

#include <halo/mpi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 12, M = 9 };

/* Each element gets a number that tells its index, and that of a ghost is negative. */
static double number_of(int patch, const int64_t index[]) {
    return (double)(1000000 * (patch + 1) + 10000 * (index[0] + 5) + 100 * (index[1] + 5) + index[2]);
}

static void fill(void *user, const element *each) {
    *(double *)each->data = (each->is_ghost ? -0.5 : 1) * number_of(each->patch, each->index);
    (void)user;
}

/* Finds what an update has changed, and where the first one's value came from. */
typedef struct {
    int64_t count, key; /* of the first: its number, then its rank */
    double value;
} changes;

static void note_change(void *user, const element *each) {
    changes *seen = user;
    const double number = number_of(each->patch, each->index), value = *(double *)each->data;
    if (value == (each->is_ghost ? -0.5 : 1) * number) return;
    const int64_t key = 100 * (int64_t)number + rank;
    if (key < seen->key) seen->key = key, seen->value = value;
    seen->count++;
}

/* The check must foretell what the update then does. */
static void compare_with_update(halo_grid *grid, int narrays, const spread arrays[], halo_field *like[], int depth) {
    halo_view views[2 * MOST_BLOCKS];
    const int each = arrays->nblocks > 0 ? arrays->nblocks : 1;
    for (int i = 0; i < narrays; i++) {
        spread_visit(&arrays[i], fill, NULL);
        memcpy(views + (ptrdiff_t)i * each, arrays[i].views, (size_t)each * sizeof *views);
    }
    halo_stale stale;
    OK(halo_grid_check_ghosts_like(grid, narrays, views, like, depth, stream, &stale));
    changes seen = {.key = INT64_MAX};
    for (int i = 0; i < narrays; i++) spread_visit(&arrays[i], note_change, &seen);
    CHECK(seen.count == 0);

    OK(halo_grid_update_like(grid, narrays, views, like, depth, NULL, stream));
    for (int i = narrays - 1; i >= 0; i--) seen.key = INT64_MAX, spread_visit(&arrays[i], note_change, &seen);
    MPI_Allreduce(MPI_IN_PLACE, &seen.count, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &seen.key, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    CHECK(stale.count == seen.count && stale.array == 0);
    CHECK(seen.key == 100 * (int64_t)number_of(stale.patch, stale.index) + stale.rank);
    if (rank == stale.rank) CHECK(fabs(seen.value) == number_of(stale.owner_patch, stale.owner_index));
    if (rank == stale.rank) CHECK(arrays->patch[stale.block] == stale.patch);
    int owner;
    OK(halo_grid_patch_owner(grid, stale.owner_patch, stale.owner_index, &owner));
    CHECK(owner == stale.owner || arrays->kind.points[0] == HALO_POINTS_BOTH ||
          arrays->kind.points[1] == HALO_POINTS_BOTH);

    OK(halo_grid_check_ghosts_like(grid, narrays, views, like, depth, stream, &stale));
    CHECK(memcmp(&stale, &(halo_stale){0}, sizeof stale) == 0);
}

static void test_shapes(halo_context *ctx) {
    uint64_t seed = 9;
    for (int round = 0; round < (place == ON_HOST ? 18 : 3); round++) {
        const bool is_cube = round % 3 == 0;
        halo_grid *grid = round % 3 == 1 ? make_strips(ctx, (int64_t[]){N, M}, (int[]){1, 0}) : NULL;
        if (is_cube) OK(halo_grid_create_cube(ctx, 4, &grid));
        if (!grid) OK(halo_grid_create(ctx, 2, (int64_t[]){N, M}, (int[]){1, 0}, NULL, &grid));
        if (!is_cube) OK(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, (halo_pivot)(1 + draw(&seed, 3))));
        const int points = draw(&seed, is_cube ? 2 : 4), narrays = points ? 2 : 1;
        spread arrays[2];
        halo_field *like[2];
        for (int i = 0; i < narrays; i++) {
            const array_kind kind = {HALO_TYPE_F64, {i ? 0 : points, i ? points : 0}, .width = 2, .levels = 2};
            arrays[i] = spread_create(grid, kind, seed + (uint64_t)(rank + i));
            OK(halo_grid_add_pattern(grid, kind.points, (int[]){2, 2}, NULL, HALO_STENCIL_BOX, &like[i]));
            OK(halo_field_set_shared(like[i], round % 2 ? HALO_SHARED_OWNER : HALO_SHARED_KEEP));
            if (points) OK(halo_field_set_component(like[i], i));
        }
        compare_with_update(grid, narrays, arrays, like, 1 + draw(&seed, 2));
        for (int i = 0; i < narrays; i++) spread_destroy(&arrays[i]);
        OK(halo_grid_destroy(grid));
    }
}

/* Each rank has 4 cells of a line, in a page that can only be read while halo looks at it. */
typedef struct {
    halo_grid *grid;
    double *cells;
} page;

static halo_status look(const page *strip, int length, halo_field *like, halo_stale *stale) {
    CHECK(mprotect(strip->cells, 1, PROT_READ) == 0);
    const halo_view view = halo_view_dense(strip->cells, HALO_TYPE_F64, 1, (int64_t[]){length}, HALO_ORDER_C);
    const halo_status status =
        like ? halo_grid_check_ghosts_like(strip->grid, 1, &view, &like, HALO_DEPTH_ALL, NULL, stale)
             : halo_grid_check_ghosts(strip->grid, 1, &view, (int[]){1}, NULL, HALO_STENCIL_BOX, NULL, stale);
    CHECK(mprotect(strip->cells, 1, PROT_READ | PROT_WRITE) == 0);
    return status;
}

static void test_words(halo_context *ctx) {
    page strip = {.cells = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    OK(halo_grid_create(ctx, 1, (int64_t[]){INT64_C(4) * nranks}, (int[]){0}, NULL, &strip.grid));
    double *cells = strip.cells;
    cells[0] = -0.0, cells[1] = NAN, cells[5] = -NAN;
    OK(look(&strip, 6, NULL, NULL));

    halo_stale stale;
    halo_field *walled, *summed;
    OK(halo_grid_add_pattern(strip.grid, NULL, (int[]){1}, NULL, HALO_STENCIL_BOX, &walled));
    OK(halo_field_set_name(walled, "salt"));
    OK(halo_field_set_wall(walled, 0, HALO_SIDE_LOW, HALO_WALL_CONSTANT, &(double){35}));
    OK(look(&strip, 6, walled, &stale));
    CHECK(stale.count == 1 && stale.index[0] == -1 && stale.rank == 0 && stale.owner == MPI_PROC_NULL);
    FAILS(look(&strip, 6, walled, NULL), HALO_ERR_STATE, "\"salt\"");
    CHECK(said("1 ghost is stale; the first is (-1) on rank 0") && said("holds -0, but should hold 35 from a wall"));

    for (int i = 0; i < 7; i++) cells[i] = 4 * rank + i;
    OK(halo_grid_add_pattern(strip.grid, (int[]){HALO_POINTS_BOTH}, (int[]){1}, NULL, HALO_STENCIL_BOX, &summed));
    OK(halo_field_set_shared(summed, HALO_SHARED_SUM));
    OK(look(&strip, 7, summed, NULL));
    if (nranks > 1) {
        if (rank == 0) cells[5] = 0.25;
        FAILS(look(&strip, 7, summed, NULL), HALO_ERR_STATE, "the first is (4) on rank 0");
        CHECK(said("it holds 0.25, but should hold 5 from its owner, (4) on rank 1"));
    }
    OK(halo_grid_destroy(strip.grid));
    CHECK(munmap(cells, 1) == 0);
}

void test_stale(halo_context *ctx) {
    test_shapes(ctx);
    test_words(ctx);
}
