#include "growth/inputs.h"

#include "text.h"

#include <stdlib.h>

static int next_rank(void) {
    return (job.rank + 1) % job.size;
}

static int previous_rank(void) {
    return (job.rank + job.size - 1) % job.size;
}

static halo_view line(double *first, int64_t count, int64_t step) {
    halo_view view = halo_view_dense(first, HALO_TYPE_F64, 1, &count, HALO_ORDER_C);
    view.stride[0] *= step;
    return view;
}

static void begin_plan(trial *t) {
    cli_check(halo_plan_create(t->context, &t->plan));
}

static void end_plan(trial *t, const char *options) {
    cli_check(halo_plan_commit(t->plan, options));
    cli_check(halo_plan_exchange(t->plan, NULL));
    cli_check(halo_plan_destroy(t->plan));
    t->plan = NULL;
}

/* Sends `count` elements from index `from` to the next rank, which puts them at `to`. */
static void add_faces(trial *t, int tag, int64_t to, int64_t from, int64_t count, int64_t step) {
    const halo_view out = line(t->array + from, count, step), in = line(t->array + to, count, step);
    cli_check(halo_plan_add_send(t->plan, &out, next_rank(), tag, NULL));
    cli_check(halo_plan_add_recv(t->plan, &in, previous_rank(), tag, NULL));
    for (int64_t i = 0; i < count; i++) t->wanted[to + i * step] = trial_value(t, previous_rank(), from + i * step);
}

enum { CHUNK_BYTES = 1024, CHUNK_ELEMENTS = CHUNK_BYTES / sizeof(double) };

static void many_messages(trial *t) {
    char options[TEXT_BYTES] = "";
    text_add(options, "%s,chunk=%d", t->options, CHUNK_BYTES);
    begin_plan(t);
    add_faces(t, 0, 1, 0, t->length / 2, 2);
    end_plan(t, options);
}

static void many_faces(trial *t) {
    begin_plan(t);
    for (int i = 0; i < t->count; i++) add_faces(t, i, 4 * (int64_t)i + 1, 4 * (int64_t)i, 2, 2);
    end_plan(t, t->options);
}

/* Each face has two elements, which lie on both sides of those of the face before. */
static void many_strides(trial *t) {
    const int64_t n = t->count;
    begin_plan(t);
    for (int i = 0; i < n; i++) add_faces(t, i, 3 * n - 1 - i, n - 1 - i, 2, 2 * (int64_t)i + 1);
    end_plan(t, t->options);
}

/*
 * The faces are the columns of two matrices of two rows: the halves of the array. They are made the other way round, on
 * `wanted`, which only lends its addresses. So the two matrices move by different distances.
 */
static void commit_reverse_faces(trial *t) {
    begin_plan(t);
    const int64_t n = t->count;
    for (int64_t i = 0; i < n; i++) {
        const halo_view out = line(t->wanted + 2 * n + i, 2, n), in = line(t->wanted + i, 2, n);
        cli_check(halo_plan_add_send(t->plan, &out, next_rank(), 0, NULL));
        cli_check(halo_plan_add_recv(t->plan, &in, previous_rank(), 0, NULL));
    }
    for (int64_t i = 0; i < 2 * n; i++) t->wanted[i] += trial_value(t, next_rank(), 2 * n + i);
    cli_check(halo_plan_set_reverse(t->plan, HALO_OP_SUM));
    cli_check(halo_plan_commit(t->plan, t->options));
}

static void rebind_faces(trial *t) {
    for (int i = 0; i < 2 * t->count; i++) {
        const halo_view moved = line(t->array + i % 2 * t->length / 2 + i / 2, 2, t->count);
        halo_field *face;
        cli_check(halo_plan_field(t->plan, i, &face));
        cli_check(halo_field_rebind(face, &moved));
    }
    cli_check(halo_plan_exchange(t->plan, NULL));
}

static void commit_plans(trial *t) {
    for (int i = 0; i < t->count; i++) {
        begin_plan(t);
        add_faces(t, 0, 2 * (int64_t)i + 1, 2 * (int64_t)i, 1, 1);
        cli_check(halo_plan_commit(t->plan, t->options));
        cli_check(halo_plan_exchange(t->plan, NULL));
        t->held[i] = t->plan;
    }
    t->plan = NULL;
}

/* Half from the oldest and half from the newest, so that no order of search is lucky. */
static void destroy_plans(trial *t) {
    for (int i = 0; i < t->count; i += 2) cli_check(halo_plan_destroy(t->held[i]));
    for (int i = t->count / 2 * 2 - 1; i > 0; i -= 2) cli_check(halo_plan_destroy(t->held[i]));
}

enum { GAP_BYTES = 4096 };

static void leave_gaps(trial *t) {
    for (int i = 0; i < 2 * t->count; i++)
        cli_check(halo_memory_alloc(t->context, GAP_BYTES, HALO_MEMORY_HOST, &t->held[i]));
    for (int i = 0; i < 2 * t->count; i += 2) cli_check(halo_memory_free(t->context, t->held[i]));
}

/* No gap is large enough. A value passes through each allocation, so two that coincide are seen. */
static void allocate_past_gaps(trial *t) {
    for (int i = 0; i < 2 * t->count; i += 2)
        cli_check(halo_memory_alloc(t->context, 2 * GAP_BYTES, HALO_MEMORY_HOST, &t->held[i]));
    for (int i = 0; i < 2 * t->count; i++) *(double *)t->held[i] = t->wanted[i] = -i;
    for (int i = 0; i < 2 * t->count; i++) {
        t->array[i] = *(double *)t->held[i];
        cli_check(halo_memory_free(t->context, t->held[i]));
    }
}

/* On the grids, a block is one cell between two ghosts. */
enum { BLOCK_ELEMENTS = 3 };
static const int one[] = {1};

static void many_fields(trial *t) {
    halo_grid *grid;
    cli_check(halo_grid_create(t->context, 1, &(int64_t){job.size}, one, &job.size, &grid));
    begin_plan(t);
    for (int64_t at = 0; at < t->length; at += BLOCK_ELEMENTS) {
        const halo_view view = line(t->array + at, BLOCK_ELEMENTS, 1);
        cli_check(halo_plan_add_field(t->plan, grid, &view, one, NULL, HALO_STENCIL_BOX, NULL));
        t->wanted[at] = trial_value(t, previous_rank(), at + 1);
        t->wanted[at + 2] = trial_value(t, next_rank(), at + 1);
    }
    end_plan(t, t->options);
    cli_check(halo_grid_destroy(grid));
}

/* The cells are dealt to the ranks in turn. */
static void many_blocks(trial *t) {
    const int64_t n = t->count, cells = n * job.size;
    int64_t *first = job_alloc(n, sizeof *first), *count = job_alloc(n, sizeof *count);
    halo_view *views = job_alloc(n, sizeof *views);
    for (int64_t i = 0; i < n; i++) {
        first[i] = i * job.size + job.rank;
        count[i] = 1;
        views[i] = line(t->array + BLOCK_ELEMENTS * i, BLOCK_ELEMENTS, 1);
        for (int side = -1; side <= 1; side += 2) {
            const int64_t cell = (first[i] + side + cells) % cells;
            t->wanted[BLOCK_ELEMENTS * i + 1 + side] =
                trial_value(t, (int)(cell % job.size), cell / job.size * BLOCK_ELEMENTS + 1);
        }
    }
    halo_grid *grid;
    cli_check(halo_grid_create_blocks(t->context, 1, &cells, one, t->count, first, count, &grid));
    begin_plan(t);
    cli_check(halo_plan_add_field(t->plan, grid, views, one, NULL, HALO_STENCIL_BOX, NULL));
    end_plan(t, t->options);
    cli_check(halo_grid_destroy(grid));
    free(first);
    free(count);
    free(views);
}

/* The entries of the array's first half, in no order. The factor is a prime above any count, so each comes once. */
static int64_t scattered(const trial *t, int64_t i) {
    return i * 2654435761 % t->count;
}

static void add_lists(trial *t, int lists) {
    const int64_t n = t->count, each = n / lists;
    const halo_view view = line(t->array, t->length, 1);
    int64_t *index = job_alloc(2 * n, sizeof *index);
    for (int64_t i = 0; i < n; i++) {
        index[i] = scattered(t, i);
        index[n + i] = t->length - 1 - index[i];
        t->wanted[index[n + i]] = trial_value(t, previous_rank(), index[i]);
    }
    halo_field *field;
    begin_plan(t);
    cli_check(halo_plan_add_list(t->plan, &view, &field));
    for (int i = 0; i < lists; i++) {
        cli_check(halo_field_add_send(field, next_rank(), i, HALO_TYPE_I64, each, index + i * each));
        cli_check(halo_field_add_recv(field, previous_rank(), i, HALO_TYPE_I64, each, index + n + i * each));
    }
    end_plan(t, t->options);
    free(index);
}

static void many_indices(trial *t) {
    add_lists(t, 1);
}

static void many_lists(trial *t) {
    add_lists(t, t->count);
}

static void many_numbers(trial *t) {
    const int64_t n = t->count;
    const halo_view view = line(t->array, t->length, 1);
    int64_t *number = job_alloc(2 * n, sizeof *number);
    for (int64_t i = 0; i < n; i++) {
        number[i] = scattered(t, i) * job.size + job.rank;
        number[2 * n - 1 - i] = scattered(t, i) * job.size + previous_rank();
        t->wanted[2 * n - 1 - i] = trial_value(t, previous_rank(), i);
    }
    begin_plan(t);
    cli_check(halo_plan_add_numbered(t->plan, &view, HALO_TYPE_I64, n, number, n, number + n, NULL));
    end_plan(t, t->options);
    free(number);
}

const growth_input growth_inputs[] = {
    {"messages", 2 * CHUNK_ELEMENTS, NULL, many_messages},
    {"faces", 4, NULL, many_faces},
    {"strides", 4, NULL, many_strides},
    {"rebinds", 4, commit_reverse_faces, rebind_faces},
    {"plans", 2, commit_plans, destroy_plans},
    {"allocations", 2, leave_gaps, allocate_past_gaps},
    {"fields", BLOCK_ELEMENTS, NULL, many_fields},
    {"blocks", BLOCK_ELEMENTS, NULL, many_blocks},
    {"lists", 2, NULL, many_lists},
    {"indices", 2, NULL, many_indices},
    {"numbers", 2, NULL, many_numbers},
};
const int growth_input_count = LENGTH(growth_inputs);
