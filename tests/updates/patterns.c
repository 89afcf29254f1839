/* What patterns take and refuse, and the states of an update. */
#include "fixture.h"

#include <dlfcn.h>
#include <halo/mpi.h>
#include <string.h>

#define UPDATE(grid, view, pattern, depth) halo_grid_update_like(grid, 1, view, &(pattern), depth, NULL, NULL)

static void test_life(void) {
    line on = line_create("");
    const column u = column_create(1, 1);
    halo_field *pattern = NULL, *field = NULL;
    FAILS(halo_grid_add_pattern(on.grid, NULL, (int[]){-1}, NULL, HALO_STENCIL_BOX, &pattern), HALO_ERR_ARGUMENT,
          "halo_grid_add_pattern: `lo` is -1");
    FAILS(halo_grid_add_pattern(on.grid, NULL, NULL, NULL, HALO_STENCIL_BOX, &pattern), HALO_ERR_ARGUMENT, "`lo`");
    FAILS(halo_grid_add_pattern(NULL, NULL, (int[]){1}, NULL, HALO_STENCIL_BOX, &pattern), HALO_ERR_ARGUMENT, "`grid`");
    CHECK(!pattern);
    FAILS(halo_field_rebind(on.like[BOTH], &u.view), HALO_ERR_STATE, "a pattern has no array");
    OK(UPDATE(on.grid, &u.view, on.like[BOTH], 1));
    CHECK(column_has(&u, 1, 1, 1));
    FAILS(halo_field_set_depth(on.like[BOTH], (int[]){1}, NULL), HALO_ERR_STATE, "before its first use");
    FAILS(UPDATE(on.grid, &u.view, on.like[BOTH], 3), HALO_ERR_ARGUMENT, "`depth` is 3, but the pattern has only 2");
    FAILS(UPDATE(on.grid, &u.view, on.like[BOTH], -2), HALO_ERR_ARGUMENT, "`depth` is -2");
    FAILS(UPDATE(on.grid, &u.view, pattern, 1), HALO_ERR_ARGUMENT, "array 0: the pattern is NULL");
    FAILS(halo_grid_update_like(on.grid, 1, &u.view, NULL, 1, NULL, NULL), HALO_ERR_ARGUMENT, "`like` is NULL");
    FAILS(halo_grid_update_reverse(on.grid, 1, &u.view, on.like, 2, HALO_OP_NONE, NULL, NULL), HALO_ERR_ARGUMENT,
          "`op`");

    /* A setting that has failed on one rank. */
    if (rank == 1) FAILS(halo_field_set_depth(on.like[TWIN], (int[]){3}, NULL), HALO_ERR_ARGUMENT, "pattern 1");
    FAILS(UPDATE(on.grid, &u.view, on.like[TWIN], 1), HALO_ERR_ARGUMENT,
          "on rank 1: array 0: halo_field_set_depth had");

    halo_plan *plan = NULL;
    OK(halo_plan_create(on.ctx, &plan));
    OK(halo_plan_add_like(plan, on.grid, &u.view, on.like[BELOW], &field));
    OK(halo_field_set_depth(field, (int[]){1}, NULL));
    OK(halo_plan_commit(plan, NULL));
    FAILS(UPDATE(on.grid, &u.view, field, 1), HALO_ERR_ARGUMENT, "a field of a plan");
    halo_grid *other = NULL;
    OK(halo_grid_create(on.ctx, 1, (int64_t[]){(int64_t)CELLS * nranks}, (int[]){1}, NULL, &other));
    FAILS(UPDATE(other, &u.view, on.like[BOTH], 1), HALO_ERR_ARGUMENT, "another grid");
    OK(halo_grid_destroy(other));
    OK(halo_grid_destroy(on.grid));
    column_fill(&u, 2);
    OK(halo_plan_exchange(plan, NULL));
    CHECK(column_has(&u, 2, 1, 0));
    OK(halo_plan_destroy(plan));
    OK(halo_context_destroy(on.ctx));
    buffer_destroy(&u.memory);
}

static void test_states(void) {
    line on = line_create("timeout=0.05");
    const column u = column_create(1, 1), v = column_create(1, 2);
    halo_update *update = NULL;
    int done;
    for (int round = 0; round < 2; round++) {
        if (round == 1 && rank != 0) MPI_Barrier(MPI_COMM_WORLD);
        OK(halo_grid_update_begin(on.grid, 1, &u.view, on.like, 2, HALO_OP_NONE, "tracer", NULL, &update));
        FAILS(halo_grid_destroy(on.grid), HALO_ERR_STATE, "update \"tracer\" is in flight");
        FAILS(halo_update_test(update, NULL), HALO_ERR_ARGUMENT, "`done`");
        if (round == 1 && rank == 0) {
            FAILS(halo_update_end(update, NULL), HALO_ERR_TIMEOUT, "update \"tracer\": timed out");
            MPI_Barrier(MPI_COMM_WORLD);
        }
        halo_status status = HALO_ERR_TIMEOUT;
        while (status == HALO_ERR_TIMEOUT) status = halo_update_end(update, NULL);
        CHECK(status == HALO_OK && column_has(&u, 1, 2, 2));
    }
    FAILS(halo_update_end(update, NULL), HALO_ERR_STATE, "has ended");
    FAILS(halo_update_test(update, &done), HALO_ERR_STATE, "has ended");
    FAILS(halo_update_end(NULL, NULL), HALO_ERR_ARGUMENT, "`update` is NULL");
    FAILS(halo_grid_update_begin(on.grid, 1, &u.view, on.like, 1, HALO_OP_NONE, NULL, NULL, NULL), HALO_ERR_ARGUMENT,
          "`update` is NULL");
    line_destroy(&on);

    on = line_create("");
    OK(halo_grid_update_like(on.grid, 2, (halo_view[]){u.view, v.view}, on.like, 1, NULL, NULL));
    FAILS(halo_grid_update_like(on.grid, 2, (halo_view[]){u.view, u.view}, on.like, 1, NULL, NULL), HALO_ERR_ARGUMENT,
          "array 0 and array 1 are at the same address");
    line_destroy(&on);
    buffer_destroy(&u.memory);
    buffer_destroy(&v.memory);
}

/* The low ghost of one cell, of any type, at a wall with a value. */
static halo_status fill_wall(halo_grid *grid, double value, halo_datatype type, void *ghost) {
    _Alignas(16) char cells[32] = {0};
    halo_field *pattern = NULL;
    OK(halo_grid_add_pattern(grid, NULL, (int[]){1}, (int[]){0}, HALO_STENCIL_BOX, &pattern));
    OK(halo_field_set_wall(pattern, 0, HALO_SIDE_LOW, HALO_WALL_CONSTANT, &value));
    const halo_view view = halo_view_dense(cells, type, 1, (int64_t[]){2}, HALO_ORDER_C);
    const halo_status status = UPDATE(grid, &view, pattern, HALO_DEPTH_ALL);
    memcpy(ghost, cells, halo_datatype_size(type));
    return status;
}

#define GIVES(value, type, T, ...)                                                                                     \
    OK(fill_wall(grid, value, type, ghost));                                                                           \
    CHECK(memcmp(ghost, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__})) == 0)
#define REFUSES(value, type) FAILS(fill_wall(grid, value, type, ghost), HALO_ERR_ARGUMENT, "cannot hold")

static void test_types(void) {
    halo_context *ctx = NULL;
    halo_grid *grid = NULL;
    char ghost[16];
    OK(halo_context_create(MPI_COMM_SELF, "log=off", &ctx));
    OK(halo_grid_create(ctx, 1, (int64_t[]){1}, (int[]){0}, NULL, &grid));
    GIVES(0.1, HALO_TYPE_F32, uint32_t, 0x3dcccccd);
    GIVES(-2, HALO_TYPE_C64, uint32_t, 0xc0000000, 0);
    GIVES(-128, HALO_TYPE_I8, int8_t, -128);
    GIVES(65535, HALO_TYPE_U16, uint16_t, 65535);
    GIVES(-0x1p63, HALO_TYPE_I64, int64_t, INT64_MIN);
    GIVES(0x1p63, HALO_TYPE_U64, uint64_t, (uint64_t)1 << 63);
    GIVES(-1.5, HALO_TYPE_F16, uint16_t, 0xbe00);
    GIVES(65504, HALO_TYPE_F16, uint16_t, 0x7bff);
    GIVES(0x1p-24, HALO_TYPE_F16, uint16_t, 1);
    REFUSES(128, HALO_TYPE_I8);
    REFUSES(-1, HALO_TYPE_U32);
    REFUSES(0.5, HALO_TYPE_I32);
    REFUSES(0x1p63, HALO_TYPE_I64);
    REFUSES(0.1, HALO_TYPE_F16);
    REFUSES(1e300, HALO_TYPE_F32);

    halo_field *pattern = NULL;
    uint32_t cells[3][2] = {{0, 0}, {5, 6}, {0, 0}};
    halo_view view = halo_view_dense(cells, HALO_TYPE_U32, 2, (int64_t[]){3, 2}, HALO_ORDER_C);
    OK(halo_grid_add_pattern(grid, NULL, (int[]){1}, NULL, HALO_STENCIL_BOX, &pattern));
    OK(halo_field_set_wall(pattern, 0, HALO_SIDE_LOW, HALO_WALL_MIRROR_ODD, NULL));
    OK(halo_field_add_direction(pattern, (int[]){-1}, 1, (int[]){1}));
    FAILS(UPDATE(grid, &view, pattern, 1), HALO_ERR_ARGUMENT, "like pattern 15: type U32 has no sign");
    view.type = HALO_TYPE_I32;
    OK(UPDATE(grid, &view, pattern, 1));
    CHECK(cells[0][0] == 0 && cells[0][1] == (uint32_t)-6);
    view.extent[1] = 1;
    FAILS(UPDATE(grid, &view, pattern, 1), HALO_ERR_ARGUMENT, "component 1, but the first further axis has extent 1");
    OK(halo_grid_destroy(grid));
    OK(halo_context_destroy(ctx));
}

/* Rank 0 has two blocks, rank 1 none, and rank 2 an empty one and a third. Across the fold, v changes sign. */
static void test_blocks(void) {
    const int64_t first[3][2][2] = {{{0, 0}, {2, 0}}, {{0}}, {{0, 0}, {4, 0}}};
    const int64_t count[3][2][2] = {{{2, 1}, {2, 1}}, {{0}}, {{0, 0}, {2, 1}}};
    const int nblocks = rank == 1 ? 0 : 2, each = rank == 1 ? 1 : 2;
    halo_context *ctx = make_context("");
    halo_grid *grid = NULL;
    OK(halo_grid_create_blocks(ctx, 2, (int64_t[]){6, 1}, (int[]){1, 0}, nblocks, first[rank][0], count[rank][0],
                               &grid));
    OK(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, HALO_PIVOT_CORNER));
    halo_field *like[3] = {0};
    float cells[3][2][2][2] = {0};
    halo_view views[6];
    for (int array = 0; array < 3; array++) {
        OK(halo_grid_add_pattern(grid, NULL, (int[]){0, 0}, (int[]){0, 1}, HALO_STENCIL_BOX, &like[array]));
        if (array > 0) OK(halo_field_set_component(like[array], array - 1));
        for (int block = 0; block < each; block++) {
            for (int i = 0; i < 2; i++) cells[array][block][i][0] = (float)(first[rank][block][0] + i + 1);
            views[array * each + block] =
                halo_view_dense(cells[array][block], HALO_TYPE_F32, 2, (int64_t[]){2, 2}, HALO_ORDER_C);
        }
    }
    for (int round = 0; round < 2; round++) OK(halo_grid_update_like(grid, 3, views, like, 1, NULL, NULL));
    for (int array = 0; array < 3; array++)
        for (int block = rank / 2; block < nblocks; block++)
            CHECK(cells[array][block][1][1] == (array ? -1 : 1) * (7 - cells[array][block][1][0]));

    /* A grid may change while an update is in flight. */
    halo_update *update = NULL;
    OK(halo_grid_update_begin(grid, 3, views, like, 1, HALO_OP_NONE, NULL, NULL, &update));
    OK(halo_grid_add_fold(grid, 1, HALO_SIDE_LOW, 0, HALO_PIVOT_CORNER));
    OK(halo_update_end(update, NULL));
    OK(halo_grid_update_like(grid, 3, views, like, 1, NULL, NULL));
    OK(halo_grid_destroy(grid));
    OK(halo_context_destroy(ctx));
}

static int sends;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    /* The simulator may have one of its own. */
    int (*next)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);
    memcpy((void *)&next, (void *)&(void *){dlsym(RTLD_NEXT, "MPI_Isend")}, sizeof next);
    sends++;
    return next(data, count, type, peer, tag, comm, request);
}

static void test_one_message(void) {
    enum { ARRAYS = 48 };
    const line on = line_create("transport=mpi");
    column arrays[ARRAYS];
    halo_view views[ARRAYS];
    halo_field *like[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        arrays[i] = column_create(i == 5 ? 10000 : 1 + i, i);
        views[i] = arrays[i].view;
        like[i] = on.like[i % LINE_PATTERNS];
    }
    for (int round = 0; round < 2; round++) {
        sends = 0;
        OK(halo_grid_update_like(on.grid, ARRAYS, views, like, HALO_DEPTH_ALL, NULL, NULL));
    }
    CHECK(sends == 2);
    for (int i = 0; i < ARRAYS; i++) {
        CHECK(column_has(&arrays[i], i, 2, i % LINE_PATTERNS == BELOW ? 0 : 2));
        buffer_destroy(&arrays[i].memory);
    }
    line_destroy(&on);
}

void test_patterns(void) {
    test_life();
    test_states();
    test_types();
    test_blocks();
    test_one_message();
}
