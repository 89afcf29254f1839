/*
 * Random updates, against plans that were given the same settings by hand. The combinations have other neighbours and
 * sizes, and several are in flight at once. Each rank by itself dawdles, and picks its layouts and the order of its
 * ends.
 */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATTERNS = 6, COMBINATIONS = 7, MOST_ARRAYS = 4, MOST_IN_FLIGHT = 3, ROUNDS = 40 };

typedef struct {
    int points[2], lo[2], hi[2], component, direction[2];
    halo_stencil stencil;
    halo_shared shared;
    halo_wall wall;
    halo_field *pattern;
} settings;

typedef struct {
    int narrays, depth;
    halo_op op;
    halo_field *like[MOST_ARRAYS];
    halo_view twins[MOST_ARRAYS]; /* on the host, in C's order */
    halo_plan *plan;
} combination;

typedef struct {
    const combination *of;
    halo_update *update;
    halo_view views[MOST_ARRAYS];
    buffer arrays[MOST_ARRAYS];
    char *expected[MOST_ARRAYS];
} flight;

static void describe(halo_field *field, const settings *how, const void *value) {
    OK(halo_field_set_shared(field, how->shared));
    OK(halo_field_set_wall(field, 1, HALO_SIDE_LOW, how->wall, value));
    if (how->component >= 0) OK(halo_field_set_component(field, how->component));
    if (how->direction[0] || how->direction[1]) OK(halo_field_add_direction(field, how->direction, 0, NULL));
}

static settings draw_pattern(uint64_t *seed, halo_grid *grid) {
    settings how = {.component = draw(seed, 3) - 1};
    how.stencil = draw(seed, 2) ? HALO_STENCIL_STAR : HALO_STENCIL_BOX;
    how.shared = (halo_shared)draw(seed, 3);
    how.wall = (halo_wall)draw(seed, 5);
    const bool one_way = draw(seed, 3) == 0;
    for (int axis = 0; axis < 2; axis++) {
        how.points[axis] = draw(seed, 4);
        how.lo[axis] = 1 + draw(seed, 3);
        how.hi[axis] = draw(seed, 3);
        how.direction[axis] = one_way ? draw(seed, 3) - 1 : 0;
    }
    OK(halo_grid_add_pattern(grid, how.points, how.lo, how.hi, how.stencil, &how.pattern));
    describe(how.pattern, &how, &(double){7});
    return how;
}

static size_t bytes_of(const halo_view *view) {
    int64_t offset, bytes = 0;
    OK(halo_view_span(view, &offset, &bytes));
    return (size_t)bytes;
}

static void add_twin(uint64_t *seed, halo_grid *grid, const settings *how, combination *made, int array) {
    static const halo_datatype types[] = {HALO_TYPE_F64, HALO_TYPE_F32, HALO_TYPE_I32};
    const void *sevens[] = {&(double){7}, &(float){7}, &(int32_t){7}};
    const int type = draw(seed, 3), ndim = 2 + draw(seed, 2);
    int64_t extent[3] = {[2] = 1 + draw(seed, 1 << draw(seed, 6))};
    int depth[2][2];
    OK(halo_grid_block(grid, 0, NULL, extent));
    for (int axis = 0; axis < 2; axis++) {
        extent[axis] += (how->points[axis] == HALO_POINTS_BOTH) + how->lo[axis] + how->hi[axis];
        depth[0][axis] = made->depth >= 0 && made->depth < how->lo[axis] ? made->depth : how->lo[axis];
        depth[1][axis] = made->depth >= 0 && made->depth < how->hi[axis] ? made->depth : how->hi[axis];
    }
    halo_view *twin = &made->twins[array];
    *twin = halo_view_dense(NULL, types[type], ndim, extent, HALO_ORDER_C);
    twin->data = calloc(bytes_of(twin), 1);
    halo_field *field = NULL;
    OK(halo_plan_add_staggered(made->plan, grid, twin, how->points, how->lo, how->hi, how->stencil, &field));
    describe(field, how, sevens[type]);
    OK(halo_field_set_depth(field, depth[0], depth[1]));
    made->like[array] = how->pattern;
}

static combination draw_combination(uint64_t *seed, halo_context *ctx, halo_grid *grid, const settings patterns[]) {
    combination made = {.narrays = 1 + draw(seed, MOST_ARRAYS)};
    made.depth = draw(seed, 2) ? HALO_DEPTH_ALL : draw(seed, 4) > 0;
    made.op = draw(seed, 3) ? HALO_OP_NONE : HALO_OP_SUM;
    OK(halo_plan_create(ctx, &made.plan));
    if (made.op != HALO_OP_NONE) OK(halo_plan_set_reverse(made.plan, made.op));
    for (int i = 0; i < made.narrays; i++) add_twin(seed, grid, &patterns[draw(seed, PATTERNS)], &made, i);
    OK(halo_plan_commit(made.plan, NULL));
    return made;
}

static void fill_twin(uint64_t *own, const halo_view *twin) {
    const size_t count = bytes_of(twin) / halo_datatype_size(twin->type);
    for (size_t i = 0; i < count; i++) {
        const int value = draw(own, 1 << 20);
        if (twin->type == HALO_TYPE_F64) ((double *)twin->data)[i] = value / 3.0;
        if (twin->type == HALO_TYPE_F32) ((float *)twin->data)[i] = (float)value / 3;
        if (twin->type == HALO_TYPE_I32) ((int32_t *)twin->data)[i] = value;
    }
}

/* Copies a twin to memory with the layout of `view`. */
static void lay_out(const halo_view *twin, const halo_view *view, char *to) {
    const size_t size = halo_datatype_size(twin->type), count = bytes_of(twin) / size;
    for (size_t i = 0; i < count; i++) {
        int64_t offset = 0, rest = (int64_t)i;
        for (int axis = view->ndim - 1; axis >= 0; rest /= view->extent[axis--])
            offset += rest % view->extent[axis] * view->stride[axis];
        memcpy(to + offset, (char *)twin->data + i * size, size);
    }
}

/* Makes the arrays, which are temporaries, and what they should become. */
static flight prepare(uint64_t *own, const combination *of) {
    flight made = {.of = of};
    const halo_order order = draw(own, 4) ? HALO_ORDER_FORTRAN : HALO_ORDER_C;
    for (int i = 0; i < of->narrays; i++) {
        const halo_view *twin = &of->twins[i];
        made.arrays[i] = buffer_create(bytes_of(twin), place == MIXED ? draw(own, 2) : place == ON_DEVICE);
        made.views[i] = halo_view_dense(made.arrays[i].data, twin->type, twin->ndim, twin->extent, order);
        fill_twin(own, twin);
        lay_out(twin, &made.views[i], made.arrays[i].host);
        buffer_upload(&made.arrays[i]);
    }
    OK(halo_plan_exchange(of->plan, NULL));
    for (int i = 0; i < of->narrays; i++)
        lay_out(&of->twins[i], &made.views[i], made.expected[i] = malloc(made.arrays[i].bytes));
    return made;
}

static void verify(const flight *done) {
    for (int i = 0; i < done->of->narrays; i++) {
        buffer_download(&done->arrays[i]);
        CHECK(memcmp(done->arrays[i].host, done->expected[i], done->arrays[i].bytes) == 0);
        buffer_destroy(&done->arrays[i]);
        free(done->expected[i]);
    }
}

static void run(halo_grid *grid, flight *now, bool split, const char *name) {
    const combination *of = now->of;
    if (split)
        OK(halo_grid_update_begin(grid, of->narrays, now->views, of->like, of->depth, of->op, name, stream,
                                  &now->update));
    else if (of->op == HALO_OP_NONE)
        OK(halo_grid_update_like(grid, of->narrays, now->views, of->like, of->depth, name, stream));
    else
        OK(halo_grid_update_reverse(grid, of->narrays, now->views, of->like, of->depth, of->op, name, stream));
}

static void end_all(uint64_t *own, flight *started[], int *count) {
    while (*count > 0) {
        const int pick = draw(own, *count);
        for (int done = draw(own, 2); !done;) OK(halo_update_test(started[pick]->update, &done));
        OK(halo_update_end(started[pick]->update, stream));
        started[pick] = started[--*count];
    }
}

/* Nothing but the updates keeps the ranks in step. */
static void run_rounds(uint64_t *seed, uint64_t *own, halo_grid *grid, const combination combinations[]) {
    flight flights[ROUNDS], *started[MOST_IN_FLIGHT];
    int count = 0;
    for (int i = 0; i < ROUNDS; i++) flights[i] = prepare(own, &combinations[draw(seed, COMBINATIONS)]);
    for (int i = 0; i < ROUNDS; i++) {
        if (draw(own, 16) == 0) usleep(2000);
        const bool split = draw(seed, 2);
        run(grid, &flights[i], split, (const char *[]){NULL, "one", "another"}[draw(seed, 3)]);
        if (split) started[count++] = &flights[i];
        if (count == MOST_IN_FLIGHT || draw(seed, 3) == 0) end_all(own, started, &count);
    }
    end_all(own, started, &count);
    for (int i = 0; i < ROUNDS; i++) verify(&flights[i]);
}

static void run_case(uint64_t seed, const char *options) {
    uint64_t own = seed * 64 + (uint64_t)rank + 1;
    halo_context *ctx = make_context(options);
    halo_grid *grid = NULL;
    const int columns = nranks % 2 == 0 ? 2 : 1;
    OK(halo_grid_create(ctx, 2, (int64_t[]){12, 10}, (int[]){1, 0}, (int[]){nranks / columns, columns}, &grid));
    OK(halo_grid_add_fold(grid, 1, HALO_SIDE_HIGH, 0, draw(&seed, 2) ? HALO_PIVOT_CENTER : HALO_PIVOT_CORNER));
    settings patterns[PATTERNS];
    combination combinations[COMBINATIONS];
    for (int i = 0; i < PATTERNS; i++) patterns[i] = draw_pattern(&seed, grid);
    for (int i = 0; i < COMBINATIONS; i++) combinations[i] = draw_combination(&seed, ctx, grid, patterns);
    run_rounds(&seed, &own, grid, combinations);
    for (int i = 0; i < COMBINATIONS; i++) {
        OK(halo_plan_destroy(combinations[i].plan));
        for (int k = 0; k < combinations[i].narrays; k++) free(combinations[i].twins[k].data);
    }
    OK(halo_grid_destroy(grid));
    OK(halo_context_destroy(ctx));
}

void test_random(void) {
    const char *given = getenv("TEST_CASES");
    const long cases = given ? strtol(given, NULL, 10) : 2;
    for (long i = 0; i < cases; i++) run_case((uint64_t)(1000 * nranks + i), i % 2 ? "update_cache=2" : "");
}
