/* Checksums and sums against those of one rank, and against the number of places that a grid has. */
#include "spread.h"

#include <halo/mpi.h>
#include <string.h>

enum { N = 10, M = 7, SIDE = 4 };
typedef enum { BOX, TORUS, CENTER_FOLD, CORNER_FOLD, CUBE, SHAPES } shape;

static halo_grid *make_grid(halo_context *ctx, shape form, bool strips) {
    const int64_t cells[] = {N, M};
    const int periodic[] = {form != BOX, form == TORUS};
    halo_grid *grid = NULL;
    if (form == CUBE)
        OK(halo_grid_create_cube(ctx, SIDE, &grid));
    else if (strips)
        grid = make_strips(ctx, cells, periodic);
    else
        OK(halo_grid_create(ctx, 2, cells, periodic, NULL, &grid));
    if (form == CENTER_FOLD || form == CORNER_FOLD)
        OK(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, form == CENTER_FOLD ? HALO_PIVOT_CENTER : HALO_PIVOT_CORNER));
    return grid;
}

static halo_field *make_pattern(halo_grid *grid, array_kind kind) {
    halo_field *like;
    OK(halo_grid_add_pattern(grid, kind.points, (int[]){kind.width, kind.width}, NULL, HALO_STENCIL_BOX, &like));
    if (kind.points[0] != kind.points[1]) OK(halo_field_set_component(like, kind.points[0] ? 0 : 1));
    return like;
}

/* Finite in every type. */
static void fill_by_index(void *user, const element *each) {
    uint64_t seed = *(uint64_t *)user;
    for (int i = 0; i < 4; i++) seed += (uint64_t)(i < 3 ? each->index[i] : each->patch), (void)draw(&seed, 2);
    for (size_t i = 0; !each->is_ghost && i < size_of(each->type); i++)
        ((unsigned char *)each->data)[i] = (unsigned char)(draw(&seed, 256) & 0xbf);
}

typedef struct {
    uint64_t checksum, sum[2];
} totals;

static totals totals_of(halo_grid *grid, array_kind kind, uint64_t values, uint64_t layout) {
    const spread array = spread_create(grid, kind, layout);
    spread_visit(&array, fill_by_index, &values);
    totals found = {0};
    const int width[] = {kind.width, kind.width};
    halo_field *like = kind.points[0] || kind.points[1] || layout % 2 ? make_pattern(grid, kind) : NULL;
    OK(like ? halo_grid_checksum_like(grid, array.views, like, stream, &found.checksum)
            : halo_grid_checksum(grid, array.views, width, NULL, stream, &found.checksum));
    if (kind.type != HALO_TYPE_BYTE)
        OK(like ? halo_grid_sum_like(grid, array.views, like, stream, HALO_TYPE_C128, found.sum)
                : halo_grid_sum(grid, array.views, width, NULL, stream, HALO_TYPE_C128, found.sum));
    spread_destroy(&array);
    return found;
}

static void test_against_one_rank(halo_context *ctx) {
    halo_context *alone;
    OK(halo_context_create(MPI_COMM_SELF, NULL, &alone));
    uint64_t seed = 1, own = (uint64_t)rank;
    for (int round = 0; round < (place == ON_HOST ? 140 : 14); round++) {
        const shape form = (shape)(round % SHAPES);
        array_kind kind = {(halo_datatype)(1 + round % 14), .levels = 1 + draw(&seed, 3), .dense = true};
        for (int axis = 0; axis < 2 && round % 3; axis++) kind.points[axis] = draw(&seed, form == CUBE ? 2 : 4);
        halo_grid *whole = make_grid(alone, form, false), *split = make_grid(ctx, form, draw(&seed, 2));
        const totals expected = totals_of(whole, kind, (uint64_t)round, 0);
        kind.dense = false;
        kind.width = draw(&seed, 3);
        const totals found =
            totals_of(split, kind, (uint64_t)round, 2 * (uint64_t)draw(&own, 1 << 20) + (seed >> 40) % 2);
        CHECK(found.checksum != 0 && memcmp(&found, &expected, sizeof found) == 0);
        OK(halo_grid_destroy(whole));
        OK(halo_grid_destroy(split));
    }
    OK(halo_context_destroy(alone));
}

static void fill_with_ones(void *user, const element *each) {
    (void)user;
    *(int32_t *)each->data = 1;
}

static int64_t count_places(halo_context *ctx, shape form, int first, int second) {
    halo_grid *grid = make_grid(ctx, form, false);
    const array_kind kind = {HALO_TYPE_I32, {first, second}, .width = 1, .levels = 1};
    const spread array = spread_create(grid, kind, 1);
    spread_visit(&array, fill_with_ones, NULL);
    int64_t count;
    OK(halo_grid_sum_like(grid, array.views, make_pattern(grid, kind), stream, HALO_TYPE_I64, &count));
    spread_destroy(&array);
    OK(halo_grid_destroy(grid));
    return count;
}

/* The line of a fold has N / 2 places, and one more if two of its points are pivots. */
static void test_each_place_counts_once(halo_context *ctx) {
    enum { C = HALO_POINTS_CENTER, B = HALO_POINTS_BOTH, H = HALO_POINTS_HIGH };
    static const int cases[][4] = {{BOX, B, B, (N + 1) * (M + 1)},
                                   {TORUS, B, B, N * M},
                                   {CENTER_FOLD, C, C, N * (M - 1) + N / 2 + 1},
                                   {CENTER_FOLD, H, C, N * (M - 1) + N / 2},
                                   {CENTER_FOLD, C, H, N * (M - 1)},
                                   {CORNER_FOLD, C, C, N * M},
                                   {CORNER_FOLD, C, H, N * (M - 1) + N / 2},
                                   {CORNER_FOLD, B, B, N * M + N / 2 + 1},
                                   {CUBE, B, B, 6 * SIDE * SIDE + 2}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        CHECK(count_places(ctx, (shape)cases[i][0], cases[i][1], cases[i][2]) == cases[i][3]);
    CHECK(count_places(ctx, CUBE, B, C) + count_places(ctx, CUBE, C, B) == (int64_t)12 * SIDE * SIDE);
}

/* Element number n holds n + 1, but for two that trade places, or one in which a bit is flipped. */
static void fill_with_change(void *user, const element *each) {
    const int64_t *change = user,
                  n = ((each->patch * SIDE + each->index[0]) * SIDE + each->index[1]) * 2 + each->index[2];
    const double value = 1 + (double)(n == change[0] ? change[1] : n == change[1] ? change[0] : n);
    memcpy(each->data, &value, sizeof value);
    if (n == change[0] && n == change[1]) ((unsigned char *)each->data)[n / 8] ^= (unsigned char)(1 << n % 8);
}

static void test_changes_show(halo_context *ctx) {
    enum { MOST = 1 + 8 + 64 };
    halo_grid *grid = make_grid(ctx, CUBE, false);
    const spread array = spread_create(grid, (array_kind){HALO_TYPE_F64, .levels = 2}, 3);
    uint64_t seen[MOST];
    for (int i = 0; i < (place == ON_HOST ? MOST : 10); i++) {
        int64_t change[2] = {-1, -1};
        if (i > 0) change[0] = i <= 8 ? 0 : i - 9, change[1] = i <= 8 ? 1 << (i - 1) : i - 9;
        spread_visit(&array, fill_with_change, change);
        OK(halo_grid_checksum(grid, array.views, NULL, NULL, stream, &seen[i]));
        for (int k = 0; k < i; k++) CHECK(seen[k] != seen[i]);
    }
    spread_destroy(&array);
    OK(halo_grid_destroy(grid));
}

/* A hole counts as zeros, and an array may outgrow the buffer through which a device's is read. */
static void test_holes_and_size(halo_context *ctx) {
    const int64_t cells[] = {1100, 520}, first[] = {0, 0}, count[] = {1100, 500};
    uint64_t checksums[2];
    for (int has_hole = 0; has_hole < 2; has_hole++) {
        halo_grid *grid;
        OK(halo_grid_create_blocks(ctx, 2, cells, (int[]){0, 0}, rank == 0, first, has_hole ? count : cells, &grid));
        const int64_t *extent = has_hole ? count : cells, elements = rank == 0 ? extent[0] * extent[1] : 1;
        const buffer memory = buffer_create((size_t)elements * sizeof(double), place != ON_HOST && has_hole);
        for (int64_t i = 0; i < elements; i++) ((double *)memory.host)[i] = i < count[0] * count[1] ? (double)i : 0;
        buffer_upload(&memory);
        const halo_view view = halo_view_dense(memory.data, HALO_TYPE_F64, 2, extent, HALO_ORDER_FORTRAN);
        OK(halo_grid_checksum(grid, &view, NULL, NULL, stream, &checksums[has_hole]));
        buffer_destroy(&memory);
        OK(halo_grid_destroy(grid));
    }
    CHECK(checksums[0] == checksums[1]);
}

void test_splits(halo_context *ctx) {
    test_against_one_rank(ctx);
    test_each_place_counts_once(ctx);
    test_changes_show(ctx);
    test_holes_and_size(ctx);
}
