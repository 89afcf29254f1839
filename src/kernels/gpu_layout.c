#include "kernels/gpu_layout.h"

#include "kernels/gpu_tile.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* HIP counts the threads of a launch in 32 bits. */
enum { MAX_BLOCKS = UINT32_MAX / HALO_GPU_THREADS };

enum { SHORT_ROW = 64 }; /* bytes */

typedef struct {
    halo_gpu_layout *layout;
    halo_pool pool;
    halo_gpu_piece_list pieces;
    halo_gpu_piece **sorted;
    int *base_after; /* by slot: its number among the bases plus one, or 0 */
} builder;

static int64_t halves(uint64_t low, uint64_t high) {
    return (int64_t)(low | high << 32);
}

/* The first word tells shapes of different lengths apart. */
static int compare_shapes(const int64_t *a, const int64_t *b) {
    for (size_t i = 0; i < halo_gpu_shape_words(a[HALO_SHAPE_NFROM]); i++)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* The first end at which short rows lie apart, or -1. `*pitch` is then their distance. */
static int sparse_end(const int64_t *shape, int64_t *pitch) {
    const int64_t last = shape[HALO_SHAPE_NDIM] - 1, width = shape[HALO_SHAPE_WIDTH];
    for (int end = 0; end <= shape[HALO_SHAPE_NFROM] && last >= 0; end++) {
        const int64_t *stride = halo_gpu_shape_end(shape, end) + HALO_END_STRIDE;
        const bool has_row = llabs(stride[last]) == width;
        const int64_t row = has_row ? width * shape[HALO_SHAPE_EXTENT + last] : width;
        *pitch = last >= has_row ? llabs(stride[last - has_row]) : 0;
        if (row <= SHORT_ROW && *pitch > row) return end;
    }
    return -1;
}

/* By shape, and then by where the short rows start. */
static int compare_pieces(const void *left, const void *right) {
    const halo_gpu_piece *a = *(halo_gpu_piece *const *)left, *b = *(halo_gpu_piece *const *)right;
    const int order = compare_shapes(a->shape, b->shape);
    if (order != 0) return order;
    int64_t pitch = 0;
    const int end = sparse_end(a->shape, &pitch);
    if (end >= 0) {
        const halo_end *x = halo_gpu_copy_end(&a->copy, end), *y = halo_gpu_copy_end(&b->copy, end);
        if (x->slot != y->slot) return x->slot < y->slot ? -1 : 1;
        if (x->offset != y->offset) return x->offset < y->offset ? -1 : 1;
    }
    return (a > b) - (a < b);
}

/*
 * Whether two pieces, in sorted order, are at the two ends of the same rows, as the low and the high face of an
 * array's fastest axis are. They then share cache lines, which one pass fetches once.
 */
static bool share_rows(const halo_gpu_piece *a, const halo_gpu_piece *b) {
    int64_t pitch = 0;
    const int end = sparse_end(a->shape, &pitch);
    if (end < 0 || compare_shapes(a->shape, b->shape) != 0 || a->shape[HALO_SHAPE_TILE_UNITS] ||
        halo_gpu_shape_is_indexed(a->shape) || a->shape[HALO_SHAPE_UNITS] > HALO_GPU_MAX_ITEMS / 2)
        return false;
    const halo_end *x = halo_gpu_copy_end(&a->copy, end), *y = halo_gpu_copy_end(&b->copy, end);
    return x->slot == y->slot && y->offset - x->offset < pitch;
}

/* The two pieces of a pair end up side by side. */
static halo_status sort_pieces(builder *build) {
    const size_t each = sizeof(halo_gpu_piece *), count = build->pieces.count;
    halo_gpu_piece **sorted = build->sorted = halo_pool_alloc(&build->pool, count, each);
    if (!sorted) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) sorted[i] = &build->pieces.items[i];
    qsort(sorted, count, each, compare_pieces);
    for (size_t i = 0; i + 1 < count; i++) {
        if (!share_rows(sorted[i], sorted[i + 1])) continue;
        halo_gpu_shape_pair(sorted[i]->shape);
        halo_gpu_shape_pair(sorted[++i]->shape);
    }
    qsort(sorted, count, each, compare_pieces);
    return HALO_OK;
}

/* The number of pieces in the group that starts with sorted piece `first`. */
static size_t group_size(const builder *build, size_t first) {
    const int64_t *shape = build->sorted[first]->shape, ways = shape[HALO_SHAPE_WAYS];
    const size_t most = (size_t)(HALO_GPU_MAX_ITEMS / shape[HALO_SHAPE_UNITS] / ways * ways);
    size_t size = 1;
    while (size < most && first + size < build->pieces.count &&
           compare_shapes(shape, build->sorted[first + size]->shape) == 0)
        size++;
    assert(size % (size_t)ways == 0);
    return size;
}

static size_t group_blocks(const int64_t *shape, size_t size) {
    if (shape[HALO_SHAPE_BLOCKS]) return size / (size_t)shape[HALO_SHAPE_WAYS] * (size_t)shape[HALO_SHAPE_BLOCKS];
    return (size * (size_t)shape[HALO_SHAPE_UNITS] + HALO_GPU_THREADS - 1) / HALO_GPU_THREADS;
}

/* Appends words, or zeros for NULL, at an even position: a kernel reads a place in one access. */
static halo_status append(halo_gpu_layout *layout, const int64_t *words, size_t count, size_t *position) {
    const size_t at = layout->table.count, end = at + halo_round_up(count, 2);
    if (end > UINT32_MAX)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the copies of one GPU kernel need a table of over 2^32 numbers");
    HALO_TRY(halo_reserve(&layout->table.items, &layout->table.capacity, end, sizeof(int64_t)));
    memset(layout->table.items + at, 0, (end - at) * sizeof(int64_t));
    if (words) memcpy(layout->table.items + at, words, count * sizeof(int64_t));
    layout->table.count = end;
    *position = at;
    return HALO_OK;
}

static halo_status use_slot(builder *build, int slot, int64_t access, size_t *number) {
    halo_gpu_layout *layout = build->layout;
    if (build->base_after[slot] == 0) {
        HALO_TRY(HALO_PUSH(&layout->bases, (halo_gpu_base){.slot = slot}));
        build->base_after[slot] = (int)layout->bases.count;
    }
    *number = (size_t)build->base_after[slot] - 1;
    halo_gpu_base *base = &layout->bases.items[*number];
    if (base->alignment < access) base->alignment = (int)access;
    return HALO_OK;
}

static void write_value(const halo_copy *copy, int64_t *place) {
    const size_t size = (size_t)halo_datatype_info(copy->type)->size;
    for (size_t at = 0; at < HALO_PLACE_WORDS * sizeof *place; at += size)
        memcpy((char *)place + at, copy->value, size);
}

static halo_status write_places(builder *build, const halo_gpu_piece *piece, size_t position) {
    halo_gpu_layout *layout = build->layout;
    const halo_copy *copy = &piece->copy;
    const int64_t *latest = NULL; /* a sum's first source is often its destination, with the same index */
    size_t index = 0;
    for (int e = 0; e <= copy->nfrom; e++, position += HALO_PLACE_WORDS) {
        const halo_end *end = halo_gpu_copy_end(copy, e);
        size_t base = 0;
        HALO_TRY(use_slot(build, end->slot, halo_gpu_shape_end(piece->shape, e)[HALO_END_ACCESS], &base));
        if (end->index && end->index != latest) {
            HALO_TRY(append(layout, end->index, (size_t)copy->extent[0], &index));
            latest = end->index;
        }
        layout->table.items[position] = halves(base, end->index ? index : 0);
        layout->table.items[position + 1] = end->offset;
    }
    if (piece->shape[HALO_SHAPE_HAS_VALUE]) write_value(copy, layout->table.items + position);
    return HALO_OK;
}

static halo_status write_group(builder *build, size_t group, size_t first, size_t size) {
    halo_gpu_layout *layout = build->layout;
    const int64_t *shape = build->sorted[first]->shape;
    const size_t each = HALO_PLACE_WORDS * (size_t)halo_gpu_shape_places(shape);
    size_t shape_at = 0, places_at = 0;
    HALO_TRY(append(layout, shape, halo_gpu_shape_words(shape[HALO_SHAPE_NFROM]), &shape_at));
    HALO_TRY(append(layout, NULL, size * each, &places_at));
    for (size_t i = 0; i < size; i++) HALO_TRY(write_places(build, build->sorted[first + i], places_at + i * each));

    layout->table.items[HALO_GROUP_WORDS * group] = halves(layout->blocks, shape_at);
    layout->table.items[HALO_GROUP_WORDS * group + 1] = halves(size, places_at);
    layout->blocks += (uint32_t)group_blocks(shape, size);
    if (layout->blocks > MAX_BLOCKS)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the copies of one GPU kernel need over 2^32 threads: split the plan");
    return HALO_OK;
}

static halo_status write_table(builder *build) {
    halo_gpu_layout *layout = build->layout;
    for (size_t first = 0; first < build->pieces.count; first += group_size(build, first)) layout->ngroups++;
    size_t directory = 0;
    HALO_TRY(append(layout, NULL, HALO_GROUP_WORDS * (size_t)layout->ngroups, &directory));
    for (size_t group = 0, first = 0; group < layout->ngroups; group++) {
        const size_t size = group_size(build, first);
        HALO_TRY(write_group(build, group, first, size));
        first += size;
    }
    return HALO_OK;
}

static halo_status lay_out(builder *build, const halo_copy copies[], size_t count) {
    int last_slot = 0;
    for (size_t i = 0; i < count; i++) {
        HALO_TRY(halo_gpu_piece_append(&build->pieces, &build->pool, &copies[i]));
        for (int e = 0; e <= copies[i].nfrom; e++) {
            const int slot = halo_gpu_copy_end(&copies[i], e)->slot;
            if (slot > last_slot) last_slot = slot;
        }
    }
    build->base_after = halo_pool_alloc(&build->pool, (size_t)last_slot + 1, sizeof *build->base_after);
    if (!build->base_after) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < build->pieces.count; i++) halo_gpu_shape_tile(build->pieces.items[i].shape);
    HALO_TRY(sort_pieces(build));
    return write_table(build);
}

halo_status halo_gpu_layout_init(halo_gpu_layout *layout, const halo_copy copies[], size_t count) {
    *layout = (halo_gpu_layout){0};
    builder build = {.layout = layout};
    const halo_status status = lay_out(&build, copies, count);
    free(build.pieces.items);
    halo_pool_clear(&build.pool);
    return status;
}

void halo_gpu_layout_clear(halo_gpu_layout *layout) {
    free(layout->table.items);
    free(layout->bases.items);
    *layout = (halo_gpu_layout){0};
}
