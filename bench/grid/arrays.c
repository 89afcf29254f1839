#include "grid/arrays.h"

#include "plans.h"

#include <stdlib.h>

enum { UNOWNED = -1, UNTOUCHED = -7 };

/* What one index of one axis says about an element. The check uses these alone, and no list of pieces. */
typedef struct {
    int64_t cell; /* that the element stands for, or UNOWNED */
    bool is_ghost;
    int32_t images; /* the ghosts of that cell, over all blocks of the axis */
} mark;

static int64_t wrap_if(bool periodic, int64_t cell, int64_t cells) {
    if (periodic) return (cell % cells + cells) % cells;
    return cell >= 0 && cell < cells ? cell : UNOWNED;
}

static mark *mark_axis(const layout *block, int axis, effect expected) {
    const grid_shape *shape = &block->shape;
    const int64_t width = shape->width[axis], first = block->first[axis], count = block->count[axis];
    mark *marks = job_alloc(block->extent[axis], sizeof *marks);
    for (int64_t i = 0; i < block->extent[axis]; i++) {
        marks[i].cell = wrap_if(shape->periodic[axis], first + i - width, shape->cells[axis]);
        marks[i].is_ghost = i < width || i >= width + count;
        if (expected == EFFECT_FILL_ALONE && marks[i].cell != UNOWNED)
            marks[i].cell = first + wrap_if(true, i - width, count);
    }
    for (int place = 0; place < shape->ranks[axis]; place++)
        for (int64_t layer = 0; layer < 2 * width; layer++) {
            const int64_t ghost = layout_first(shape, axis, place + (layer >= width)) + layer - width;
            const int64_t cell = wrap_if(shape->periodic[axis], ghost, shape->cells[axis]);
            if (cell >= first && cell < first + count) marks[cell - first + width].images++;
        }
    return marks;
}

/* The marks of an element's axes, taken together. */
typedef struct {
    uint64_t key;
    bool is_owned;
    int ghost_axes;
    int32_t copies; /* the element and its ghosts */
} identity;

static inline identity refine(identity so_far, const grid_shape *shape, int axis, mark m) {
    return (identity){so_far.key * shape->cells[axis] + m.cell, so_far.is_owned && m.cell != UNOWNED,
                      so_far.ghost_axes + m.is_ghost,
                      shape->stencil == HALO_STENCIL_BOX ? so_far.copies * (1 + m.images) : so_far.copies + m.images};
}

/* Before a sum, a ghost holds its owner's value. Ghosts that no exchange uses differ by rank, so a copy shows. */
static inline int32_t value_of(identity id, halo_stencil stencil, effect expected, bool after) {
    const int32_t value = elements_value(id.key);
    if (id.ghost_axes == 0) return expected == EFFECT_SUM && after ? value * id.copies : value;
    const bool is_used = id.is_owned && (id.ghost_axes == 1 || stencil == HALO_STENCIL_BOX);
    return is_used && (after || expected == EFFECT_SUM) ? value : UNTOUCHED - job.rank;
}

/* Writes the values before an exchange, or counts those that differ from the values after it. */
static int64_t visit(const struct grid_use *use, bool after) {
    const layout *block = use->arrays->block;
    const grid_shape shape = block->shape;
    const int64_t length = block->extent[0], row_bytes = length * shape.type->bytes;
    mark *marks[HALO_MAX_DIMS] = {mark_axis(block, 0, use->effect)};
    for (int axis = 1; axis < shape.ndim; axis++) marks[axis] = mark_axis(block, axis, use->effect);
    int32_t *values = job_alloc(length, sizeof *values);
    void *scratch = job_alloc(row_bytes, 1);
    int64_t wrong = 0;
    for (int field = 0; field < shape.fields; field++)
        for (int64_t offset = 0; offset < block->bytes; offset += row_bytes) {
            identity row = {field, true, 0, 1};
            for (int axis = 1; axis < shape.ndim; axis++)
                row = refine(row, &shape, axis, marks[axis][offset / block->stride[axis] % block->extent[axis]]);
            for (int64_t i = 0; i < length; i++)
                values[i] = value_of(refine(row, &shape, 0, marks[0][i]), shape.stencil, use->effect, after);
            char *data = use->arrays->field[field] + offset;
            if (after)
                wrong += elements_count_wrong(shape.type, data, values, length, scratch);
            else
                shape.type->store(data, values, length);
        }
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) free(marks[axis]);
    free(values);
    free(scratch);
    return wrong;
}

static void fill(void *data) {
    (void)visit(data, false);
}

static int64_t count_wrong(void *data) {
    return visit(data, true);
}

static void stamp_all(const grid_arrays *arrays, int field, const strips *list) {
    for (int64_t i = 0; i < list->count; i++) elements_stamp(arrays->field[field], &list->at[i], arrays->stamp);
}

static void rewrite(void *data) {
    const struct grid_use *use = data;
    grid_arrays *arrays = use->arrays;
    arrays->stamp = elements_next_stamp(arrays->stamp);
    for (int field = 0; field < arrays->block->shape.fields; field++) {
        stamp_all(arrays, field, &use->sent);
        if (use->effect == EFFECT_SUM) stamp_all(arrays, field, &arrays->ghosts);
    }
}

/* After a sum it is the owners that are read. They hold no stamp to look for. */
static int64_t count_stale(void *data) {
    const struct grid_use *use = data;
    const grid_arrays *arrays = use->arrays;
    const strips *list = use->effect == EFFECT_SUM ? &use->sent : &arrays->ghosts;
    int64_t stale = 0;
    for (int field = 0; field < arrays->block->shape.fields; field++)
        for (int64_t i = 0; i < list->count; i++)
            stale += elements_count_unstamped(arrays->field[field], &list->at[i], arrays->stamp);
    return use->effect == EFFECT_SUM ? 0 : stale;
}

static strips strips_of(const layout *block, pieces_kind kind) {
    const pieces list = layout_pieces(block, kind);
    strips made = {0};
    for (const piece *p = list.at; p < list.at + list.count; p++) {
        const int64_t count = layout_strip_count(block, p->count);
        made.at = job_resize(made.at, made.count + count, sizeof *made.at);
        for (int64_t i = 0; i < count; i++)
            made.at[made.count++] = layout_strip(block, kind == PIECES_RECEIVED ? p->to : p->from, p->count, i);
    }
    free(list.at);
    return made;
}

static grid_arrays *without_fields(const layout *block, halo_context *allocator, MPI_Win window) {
    grid_arrays *arrays = job_alloc(1, sizeof *arrays);
    arrays->block = block;
    arrays->allocator = allocator;
    arrays->window = window;
    arrays->ghosts = strips_of(block, PIECES_RECEIVED);
    for (effect e = 0; e < EFFECTS; e++)
        arrays->uses[e] =
            (struct grid_use){arrays, e, strips_of(block, e == EFFECT_FILL_ALONE ? PIECES_ALONE : PIECES_SENT)};
    arrays->field = job_alloc(block->shape.fields, sizeof *arrays->field);
    return arrays;
}

grid_arrays *arrays_create(const layout *block, halo_context *allocator) {
    grid_arrays *arrays = without_fields(block, allocator, MPI_WIN_NULL);
    for (int field = 0; field < block->shape.fields; field++)
        arrays->field[field] = plans_alloc(allocator, block->bytes);
    return arrays;
}

int64_t arrays_window_stride(const layout *block) {
    return (block->bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

grid_arrays *arrays_create_in_window(const layout *block) {
    MPI_Win window = job_share(block->shape.fields * arrays_window_stride(block));
    if (window == MPI_WIN_NULL) return NULL;
    grid_arrays *arrays = without_fields(block, NULL, window);
    for (int field = 0; field < block->shape.fields; field++)
        arrays->field[field] = (char *)job_share_of(window, job.rank) + field * arrays_window_stride(block);
    return arrays;
}

void arrays_destroy(grid_arrays *arrays) {
    if (!arrays) return;
    for (int field = 0; arrays->window == MPI_WIN_NULL && field < arrays->block->shape.fields; field++)
        plans_free(arrays->allocator, arrays->field[field]);
    job_unshare(&arrays->window);
    for (effect e = 0; e < EFFECTS; e++) free(arrays->uses[e].sent.at);
    free(arrays->ghosts.at);
    free(arrays->field);
    free(arrays);
}

workload arrays_workload(grid_arrays *arrays, effect expected) {
    return (workload){&arrays->uses[expected], fill, count_wrong, rewrite, count_stale, NULL, NULL};
}
