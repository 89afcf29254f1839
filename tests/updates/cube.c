/* On a cube, the components in an update trade places as those of a plan's vector and pair do. */
#include "fixture.h"

enum { N = 4, ROOM = (N + 3) * (N + 3), PATCHES = 6, ARRAYS = 5 };

/* A scalar, then a vector and a pair on a C grid. */
static const int points[ARRAYS][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 0}, {0, 1}};

typedef struct {
    double cells[ARRAYS][PATCHES][ROOM];
    halo_view views[ARRAYS * PATCHES];
} arrays;

static void make_arrays(const halo_grid *grid, int nblocks, arrays *made) {
    for (int array = 0; array < ARRAYS; array++) {
        for (int block = 0; block < nblocks; block++) {
            int64_t extent[2] = {0};
            OK(halo_grid_block(grid, block, NULL, extent));
            for (int axis = 0; axis < 2; axis++) extent[axis] += 2 + points[array][axis];
            double *cells = made->cells[array][block];
            for (int i = 0; i < ROOM; i++) cells[i] = 1 + i + ROOM * (block + PATCHES * (array + ARRAYS * rank));
            made->views[array * nblocks + block] = halo_view_dense(cells, HALO_TYPE_F64, 2, extent, HALO_ORDER_C);
        }
    }
}

static void run_plan(halo_context *ctx, const halo_grid *grid, int nblocks, const arrays *twins) {
    halo_plan *plan = NULL;
    halo_field *fields[ARRAYS];
    OK(halo_plan_create(ctx, &plan));
    for (int i = 0; i < ARRAYS; i++)
        OK(halo_plan_add_staggered(plan, grid, &twins->views[(size_t)i * (size_t)nblocks], points[i], (int[]){1, 1},
                                   NULL, HALO_STENCIL_BOX, &fields[i]));
    OK(halo_plan_set_vector(plan, 2, &fields[1]));
    OK(halo_plan_set_pair(plan, 2, &fields[3]));
    OK(halo_plan_commit(plan, NULL));
    OK(halo_plan_exchange(plan, NULL));
    OK(halo_plan_destroy(plan));
}

void test_cube(void) {
    static arrays updated, twins;
    halo_context *ctx = make_context("");
    halo_grid *grid = NULL;
    halo_field *like[ARRAYS] = {0};
    int nblocks = 0;
    OK(halo_grid_create_cube(ctx, N, &grid));
    OK(halo_grid_block_count(grid, &nblocks));
    CHECK(nblocks > 0);
    for (int i = 0; i < ARRAYS; i++) {
        OK(halo_grid_add_pattern(grid, points[i], (int[]){1, 1}, NULL, HALO_STENCIL_BOX, &like[i]));
        if (i > 0) OK((i < 3 ? halo_field_set_component : halo_field_set_pair_component)(like[i], (i + 1) % 2));
    }
    make_arrays(grid, nblocks, &updated);
    make_arrays(grid, nblocks, &twins);
    run_plan(ctx, grid, nblocks, &twins);
    OK(halo_grid_update_like(grid, ARRAYS, updated.views, like, HALO_DEPTH_ALL, NULL, NULL));
    int negative = 0;
    for (int i = 0; i < ARRAYS * PATCHES * ROOM; i++) {
        const double found = updated.cells[i / ROOM / PATCHES][i / ROOM % PATCHES][i % ROOM];
        CHECK(found == twins.cells[i / ROOM / PATCHES][i / ROOM % PATCHES][i % ROOM]);
        negative += found < 0;
    }
    CHECK(negative > 0);

    /* The v of the vector and the u of the pair follow one another, but belong to others. */
    FAILS(halo_grid_update_like(grid, 2, &updated.views[2 * (size_t)nblocks], &like[2], HALO_DEPTH_ALL, NULL, NULL),
          HALO_ERR_ARGUMENT, "like pattern 2");
    OK(halo_grid_destroy(grid));
    OK(halo_context_destroy(ctx));
}
