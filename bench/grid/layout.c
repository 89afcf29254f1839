#include "grid/layout.h"

#include <stdlib.h>

/* A piece's range on one axis. */
typedef struct {
    int place; /* the peer's */
    int64_t from, to, count;
    bool is_ghost;
} segment;

typedef struct {
    segment *at;
    int count;
} segments;

int64_t layout_first(const grid_shape *shape, int axis, int place) {
    const int64_t each = shape->cells[axis] / shape->ranks[axis], extra = shape->cells[axis] % shape->ranks[axis];
    return place * each + (place < extra ? place : extra);
}

layout layout_create(const grid_shape *shape, int rank) {
    layout block = {.shape = *shape, .bytes = shape->type->bytes};
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        block.place[axis] = rank % shape->ranks[axis];
        rank /= shape->ranks[axis];
    }
    for (int axis = 0; axis < shape->ndim; axis++) {
        block.first[axis] = layout_first(shape, axis, block.place[axis]);
        block.count[axis] = layout_first(shape, axis, block.place[axis] + 1) - block.first[axis];
        block.extent[axis] = block.count[axis] + 2 * (int64_t)shape->width[axis];
        block.stride[axis] = block.bytes;
        block.bytes *= block.extent[axis];
    }
    return block;
}

static int64_t wrap(int64_t index, int64_t period) {
    return (index % period + period) % period;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Cuts the array of the block at `receiver` wherever the owner changes, and keeps what `kind` asks for. */
static void add_segments(const layout *block, int axis, int receiver, pieces_kind kind, segments *list) {
    const grid_shape *shape = &block->shape;
    const int64_t width = shape->width[axis], cells = shape->cells[axis];
    const int64_t first = layout_first(shape, axis, receiver), end = layout_first(shape, axis, receiver + 1);
    const int64_t stop = shape->periodic[axis] ? end + width : least(end + width, cells);
    int64_t cell = shape->periodic[axis] ? first - width : first - least(width, first);
    while (cell < stop) {
        const int64_t source = kind == PIECES_ALONE ? first + wrap(cell - first, end - first) : wrap(cell, cells);
        int owner = 0;
        while (layout_first(shape, axis, owner + 1) <= source) owner++;
        const segment found = {kind == PIECES_SENT ? receiver : owner,
                               source - layout_first(shape, axis, owner) + width, cell - first + width,
                               least(layout_first(shape, axis, owner + 1) - source, stop - cell), cell != first};
        cell += found.count;
        if (kind == PIECES_SENT && owner != block->place[axis]) continue;
        list->at = job_resize(list->at, list->count + 1, sizeof *list->at);
        list->at[list->count++] = found;
    }
}

/* Combination number `index` of one segment from each axis. False if the stencil does not need it. */
static bool combine(const grid_shape *shape, const segments axes[], int64_t index, piece *made) {
    const segment *chosen[HALO_MAX_DIMS];
    int ghost_axes = 0;
    *made = (piece){0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        chosen[axis] = &axes[axis].at[index % axes[axis].count];
        index /= axes[axis].count;
        made->peer = made->peer * shape->ranks[axis] + chosen[axis]->place;
        made->from[axis] = chosen[axis]->from;
        made->to[axis] = chosen[axis]->to;
        made->count[axis] = chosen[axis]->count;
        ghost_axes += chosen[axis]->is_ghost;
    }
    return ghost_axes == 1 || (ghost_axes > 1 && shape->stencil == HALO_STENCIL_BOX);
}

pieces layout_pieces(const layout *block, pieces_kind kind) {
    const grid_shape *shape = &block->shape;
    segments axes[HALO_MAX_DIMS] = {0};
    int64_t combinations = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        for (int place = 0; place < shape->ranks[axis]; place++)
            if (kind == PIECES_SENT || place == block->place[axis]) add_segments(block, axis, place, kind, &axes[axis]);
        combinations *= axes[axis].count;
    }
    pieces list = {job_alloc(combinations, sizeof *list.at), 0};
    for (int64_t index = 0; index < combinations; index++) {
        piece made;
        if (!combine(shape, axes, index, &made)) continue;
        int at = list.count++;
        for (; at > 0 && list.at[at - 1].peer > made.peer; at--) list.at[at] = list.at[at - 1];
        list.at[at] = made;
    }
    for (int axis = 0; axis < shape->ndim; axis++) free(axes[axis].at);
    return list;
}

int layout_peer_end(const pieces *list, int first) {
    int end = first;
    while (end < list->count && list->at[end].peer == list->at[first].peer) end++;
    return end;
}

int64_t layout_cells(const layout *block, const pieces *list) {
    int64_t total = 0;
    for (const piece *p = list->at; p < list->at + list->count; p++) {
        int64_t cells = 1;
        for (int axis = 0; axis < block->shape.ndim; axis++) cells *= p->count[axis];
        total += cells;
    }
    return total;
}

int64_t layout_strip_count(const layout *block, const int64_t count[]) {
    int64_t strips = 1;
    for (int axis = 3; axis < block->shape.ndim; axis++) strips *= count[axis];
    return strips;
}

strip layout_strip(const layout *block, const int64_t corner[], const int64_t count[], int64_t index) {
    strip made = {0, count[0] * block->stride[0], {1, 1}, {block->bytes, block->bytes}};
    for (int axis = 0; axis < block->shape.ndim; axis++) {
        made.offset += corner[axis] * block->stride[axis];
        if (axis == 1 || axis == 2) {
            made.count[axis - 1] = count[axis];
            made.stride[axis - 1] = block->stride[axis];
        } else if (axis > 2) {
            made.offset += index % count[axis] * block->stride[axis];
            index /= count[axis];
        }
    }
    return made;
}
