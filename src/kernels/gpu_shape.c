#include "kernels/gpu_shape.h"

#include <stdlib.h>

_Static_assert(HALO_SHAPE_TILE - HALO_SHAPE_EXTENT == HALO_MAX_DIMS, "a shape holds every extent");
_Static_assert(HALO_END_WORDS - HALO_END_STRIDE == HALO_MAX_DIMS, "an end holds every stride");

enum {
    WIDEST = 16,
    LONG_ROW = 32 * WIDEST /* a warp's worth: from here on, a ragged end is worth a piece of its own */
};

/* How threads walk a copy. */
typedef struct {
    int order[HALO_MAX_DIMS]; /* its axes, slowest first */
    int row_axis;             /* the fastest, if every end has its elements side by side there; else -1 */
    int64_t row;              /* bytes that lie side by side at every end */
    int64_t allowed;          /* the widest unit that keeps the packed side's accesses whole */
    int64_t width;
} walk;

static int64_t size_of(const halo_copy *copy) {
    return halo_datatype_info(copy->type)->size;
}

/* The largest power of two, up to `limit`, that divides `bytes`. */
static int64_t alignment_of(int64_t bytes, int64_t limit) {
    const uint64_t bits = (uint64_t)(bytes | limit);
    return (int64_t)(bits & (0 - bits));
}

static bool is_indexed(const halo_end *end, int axis) {
    return axis == 0 && end->index;
}

/* The bytes in an end's longest stretch without a gap, in whichever order its axes lie. */
static int64_t longest_run(const halo_copy *copy, const halo_end *end) {
    int64_t run = size_of(copy);
    for (int pass = 0; pass < copy->ndim; pass++)
        for (int axis = 0; axis < copy->ndim; axis++)
            if (!is_indexed(end, axis) && llabs(end->stride[axis]) == run) run *= copy->extent[axis];
    return run;
}

/* The end with the longest runs; among equals the last slot, because buffers are numbered after arrays. */
static const halo_end *packed_end(const halo_copy *copy) {
    const halo_end *packed = &copy->to;
    for (int i = 0; i < copy->nfrom; i++) {
        const int64_t gain = longest_run(copy, &copy->from[i]) - longest_run(copy, packed);
        if (gain > 0 || (gain == 0 && copy->from[i].slot > packed->slot)) packed = &copy->from[i];
    }
    return packed;
}

static int64_t distance(const halo_copy *copy, const halo_end *end, int axis) {
    const bool moves = copy->extent[axis] > 1 && end->stride[axis] != 0 && !is_indexed(end, axis);
    return moves ? llabs(end->stride[axis]) : INT64_MAX;
}

static void sort_axes(const halo_copy *copy, const halo_end *end, int order[]) {
    for (int axis = 0; axis < copy->ndim; axis++) {
        int at = axis;
        for (; at > 0 && distance(copy, end, order[at - 1]) < distance(copy, end, axis); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

static bool is_row(const halo_copy *copy, int axis) {
    for (int e = 0; e <= copy->nfrom; e++) {
        const halo_end *end = halo_gpu_copy_end(copy, e);
        if (is_indexed(end, axis) || end->stride[axis] != size_of(copy)) return false;
    }
    return true;
}

/* What divides the distance of every row from the end's base, up to `limit`. */
static int64_t row_alignment(const halo_copy *copy, const halo_end *end, int row_axis, int64_t limit) {
    int64_t bits = end->offset;
    for (int axis = 0; axis < copy->ndim; axis++)
        if (axis != row_axis && (copy->extent[axis] > 1 || is_indexed(end, axis))) bits |= end->stride[axis];
    return alignment_of(bits, limit);
}

/* Threads follow the packed side and take units that suit it. Another end may need several accesses for each. */
static walk choose_walk(const halo_copy *copy) {
    const halo_end *packed = packed_end(copy);
    const int64_t size = size_of(copy);
    walk path = {.row_axis = -1, .row = size};
    sort_axes(copy, packed, path.order);
    const int last = path.order[copy->ndim - 1];
    if (is_row(copy, last)) {
        path.row_axis = last;
        path.row *= copy->extent[last];
    }
    path.allowed = row_alignment(copy, packed, path.row_axis, WIDEST);
    if (path.allowed < size) path.allowed = size;
    path.width = alignment_of(path.row, path.allowed);
    return path;
}

static void describe_arithmetic(const halo_copy *copy, int64_t *shape) {
    if (copy->nfrom == 0 || halo_copy_is_move(copy)) return;
    const halo_type_info *type = halo_datatype_info(copy->type);
    const bool real = type->kind == HALO_CLASS_REAL || type->kind == HALO_CLASS_COMPLEX;
    shape[HALO_SHAPE_NUMBER] = real                              ? HALO_NUMBER_REAL
                               : type->kind == HALO_CLASS_SIGNED ? HALO_NUMBER_SIGNED
                                                                 : HALO_NUMBER_UNSIGNED;
    shape[HALO_SHAPE_BITS] = (int64_t)type->size * (type->kind == HALO_CLASS_COMPLEX ? 4 : 8);
    if (copy->nfrom > 1 && copy->op != HALO_OP_SUM)
        shape[HALO_SHAPE_STEP] = copy->op == HALO_OP_MIN ? HALO_STEP_MIN : HALO_STEP_MAX;
}

/* Adds an axis to the shape, unless it is only one unit long: then copies that differ just there share a shape. */
static void describe_axis(const halo_copy *copy, const walk *path, int axis, int64_t *shape) {
    const int64_t extent = axis == path->row_axis ? path->row / path->width : copy->extent[axis];
    if (extent == 1 && !(axis == 0 && halo_copy_is_indexed(copy))) return;
    const int64_t at = shape[HALO_SHAPE_NDIM]++;
    shape[HALO_SHAPE_EXTENT + at] = extent;
    for (int e = 0; e <= copy->nfrom; e++) {
        const halo_end *end = halo_gpu_copy_end(copy, e);
        int64_t *words = shape + halo_gpu_shape_words(e - 1);
        words[HALO_END_STRIDE + at] = axis == path->row_axis ? path->width : end->stride[axis];
        if (is_indexed(end, axis)) words[HALO_END_INDEX_AXIS] = at;
    }
}

/* A long move has blocks of its own, so that the units of a thread's batch are all of one copy. */
static void set_ways(int64_t *shape, int64_t ways) {
    const int64_t batch = shape[HALO_SHAPE_BATCH], each = batch * HALO_GPU_THREADS;
    shape[HALO_SHAPE_WAYS] = ways;
    shape[HALO_SHAPE_BLOCKS] = batch > 1 ? (shape[HALO_SHAPE_UNITS] * ways + each - 1) / each : 0;
}

void halo_gpu_shape_pair(int64_t *shape) {
    set_ways(shape, 2);
}

bool halo_gpu_shape_is_indexed(const int64_t *shape) {
    bool indexed = false;
    for (int64_t end = 0; end <= shape[HALO_SHAPE_NFROM]; end++)
        indexed |= halo_gpu_shape_end(shape, end)[HALO_END_INDEX_AXIS] >= 0;
    return indexed;
}

/* `shape` starts zeroed. */
static void describe(const halo_copy *copy, const walk *path, int64_t *shape) {
    const int64_t units = halo_copy_bytes(copy) / path->width;
    const bool long_move = halo_copy_is_move(copy) && units >= (int64_t)HALO_GPU_BATCH * HALO_GPU_THREADS;
    shape[HALO_SHAPE_NFROM] = copy->nfrom;
    shape[HALO_SHAPE_HAS_VALUE] = copy->nfrom == 0 || copy->adds;
    shape[HALO_SHAPE_UNITS] = units;
    shape[HALO_SHAPE_WIDTH] = path->width;
    shape[HALO_SHAPE_BATCH] = long_move ? HALO_GPU_BATCH : 1;
    describe_arithmetic(copy, shape);
    for (int e = 0; e <= copy->nfrom; e++) {
        const halo_end *end = halo_gpu_copy_end(copy, e);
        int64_t *words = shape + halo_gpu_shape_words(e - 1);
        words[HALO_END_NEGATE] = e > 0 && end->negate;
        words[HALO_END_ACCESS] = row_alignment(copy, end, path->row_axis, path->width);
        words[HALO_END_INDEX_AXIS] = -1;
    }
    for (int i = 0; i < copy->ndim; i++) describe_axis(copy, path, path->order[i], shape);
    set_ways(shape, 1);
}

/* Where to cut a copy in two, or 0 to leave it whole. */
static int64_t choose_cut(const halo_copy *copy, const walk *path, int *axis) {
    if (path->width < path->allowed && path->row >= LONG_ROW) {
        *axis = path->row_axis;
        return (path->row - path->row % path->allowed) / size_of(copy);
    }
    if (halo_copy_bytes(copy) / path->width <= HALO_GPU_MAX_ITEMS) return 0;
    int slowest = 0;
    while (copy->extent[path->order[slowest]] == 1) slowest++;
    *axis = path->order[slowest];
    const int64_t half = copy->extent[*axis] / 2;
    return half > WIDEST ? half - half % WIDEST : half;
}

/* Gives a piece its shape, or cuts it in two and appends the second part. */
static halo_status refine(halo_gpu_piece_list *pieces, size_t number, halo_pool *pool) {
    halo_gpu_piece *piece = &pieces->items[number];
    const walk path = choose_walk(&piece->copy);
    int axis = 0;
    const int64_t cut = choose_cut(&piece->copy, &path, &axis);
    if (cut == 0) {
        int64_t *shape = halo_pool_alloc(pool, halo_gpu_shape_words(piece->copy.nfrom), sizeof *shape);
        if (!shape) return HALO_ERR_MEMORY;
        describe(&piece->copy, &path, shape);
        piece->shape = shape;
        return HALO_OK;
    }
    halo_copy rest = piece->copy;
    rest.from = halo_pool_copy(pool, rest.from, (size_t)rest.nfrom, sizeof *rest.from);
    if (!rest.from) return HALO_ERR_MEMORY;
    halo_copy_narrow(&rest, axis, cut, rest.extent[axis] - cut);
    halo_copy_narrow(&piece->copy, axis, 0, cut);
    return HALO_PUSH(pieces, (halo_gpu_piece){.copy = rest});
}

halo_status halo_gpu_piece_append(halo_gpu_piece_list *pieces, halo_pool *pool, const halo_copy *copy) {
    halo_gpu_piece whole = {.copy = *copy};
    whole.copy.from = halo_pool_copy(pool, copy->from, (size_t)copy->nfrom, sizeof *copy->from);
    if (!whole.copy.from) return HALO_ERR_MEMORY;
    HALO_TRY(HALO_PUSH(pieces, whole));
    for (size_t number = pieces->count - 1; number < pieces->count; number++)
        while (!pieces->items[number].shape) HALO_TRY(refine(pieces, number, pool));
    return HALO_OK;
}
