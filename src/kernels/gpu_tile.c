/*
 * A tile is a box of a copy that holds a run of neighbouring units of each end. A plain transpose gets 32 x 32. A run
 * that one axis is too short for goes on along the next: a turned face of 80 x 96 x 3, whose source has the 3 fastest
 * and whose destination the 96, needs 1 x 10 x 3 for the one and 1 x 32 x 1 for the other. The box round both then
 * grows until it fills the block, here to 3 x 96 x 3.
 */
#include "kernels/gpu_tile.h"

#include "kernels/gpu_shape.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MOST_BYTES = 8192,
    MOST_UNITS = HALO_GPU_BATCH * HALO_GPU_THREADS,
    RUN = 32,         /* a warp */
    WHOLE_ROW = 64,   /* bytes: a row that both ends share is coalesced as it is from here on */
    LINE = 128,       /* bytes: units so far apart gain nothing from being neighbours */
    LEAST_PADDED = 8, /* units */
};

_Static_assert(MOST_BYTES + MOST_BYTES / LEAST_PADDED <= HALO_GPU_TILE_BYTES, "a padded tile fits");

typedef struct {
    int ndim;
    const int64_t *whole;
    int order[2][HALO_MAX_DIMS]; /* of the destination's axes and the source's, fastest first */
    int64_t extent[HALO_MAX_DIMS];
} tile;

static int64_t distance(const int64_t *shape, int end, int axis) {
    const int64_t stride = halo_gpu_shape_end(shape, end)[HALO_END_STRIDE + axis];
    return stride ? llabs(stride) : INT64_MAX;
}

static void sort_axes(const int64_t *shape, int end, int order[]) {
    for (int axis = 0; axis < shape[HALO_SHAPE_NDIM]; axis++) {
        int at = axis;
        for (; at > 0 && distance(shape, end, order[at - 1]) >= distance(shape, end, axis); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

/* Whether the ends part ways before a row is whole, and each has its units close together there. */
static bool is_turned(const int64_t *shape, const tile *box) {
    int64_t row = shape[HALO_SHAPE_WIDTH];
    for (int i = 0; i < box->ndim && row < WHOLE_ROW; row *= box->whole[box->order[0][i++]])
        if (box->order[0][i] != box->order[1][i])
            return distance(shape, 0, box->order[0][i]) < LINE && distance(shape, 1, box->order[1][i]) < LINE;
    return false;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t units_of(const tile *box) {
    int64_t units = 1;
    for (int axis = 0; axis < box->ndim; axis++) units *= box->extent[axis];
    return units;
}

static void cover_run(tile *box, int end, int64_t units) {
    for (int i = 0; i < box->ndim; i++) {
        const int axis = box->order[end][i];
        const int64_t taken = smaller(box->whole[axis], units);
        if (box->extent[axis] < taken) box->extent[axis] = taken;
        units /= taken;
    }
}

/* By whole multiples, so that runs stay aligned. The destination's axes come first, since stores gain most. */
static void grow(tile *box, int64_t most) {
    for (int i = 0; i < box->ndim; i++) {
        const int axis = box->order[0][i];
        box->extent[axis] = smaller(box->whole[axis], box->extent[axis] * (most / units_of(box)));
    }
}

/*
 * Shared memory has the destination's order. The first axis on which the source differs gets an odd pitch, so that
 * the threads of a warp store to different banks.
 */
static void write_fields(const tile *box, int64_t words[]) {
    int64_t pitch = 1, step[2] = {1, 1};
    int parting = 0;
    while (box->order[0][parting] == box->order[1][parting]) parting++;
    for (int i = 0; i < box->ndim; i++) {
        const int axis = box->order[0][i];
        if (axis == box->order[1][parting] && pitch >= LEAST_PADDED) pitch |= 1;
        words[axis] |= box->extent[axis] << 16 * HALO_TILE_EXTENT | pitch << 16 * HALO_TILE_PITCH;
        pitch *= box->extent[axis];
        for (int end = 0; end < 2; end++) {
            words[box->order[end][i]] |= step[end] << 16 * (HALO_TILE_STEP + end);
            step[end] *= box->extent[box->order[end][i]];
        }
    }
}

void halo_gpu_shape_tile(int64_t *shape) {
    if (shape[HALO_SHAPE_NFROM] != 1 || shape[HALO_SHAPE_HAS_VALUE] || halo_gpu_shape_is_indexed(shape)) return;
    /* A copy with fewer units than a block has threads does better to share its block. */
    if (shape[HALO_SHAPE_UNITS] < HALO_GPU_THREADS) return;
    tile box = {.ndim = (int)shape[HALO_SHAPE_NDIM], .whole = shape + HALO_SHAPE_EXTENT};
    for (int end = 0; end < 2; end++) sort_axes(shape, end, box.order[end]);
    if (!is_turned(shape, &box)) return;

    const int64_t most = smaller(MOST_UNITS, MOST_BYTES / shape[HALO_SHAPE_WIDTH]);
    for (int axis = 0; axis < box.ndim; axis++) box.extent[axis] = 1;
    cover_run(&box, 0, RUN);
    cover_run(&box, 1, most / RUN);
    grow(&box, most);
    assert(units_of(&box) <= most);

    write_fields(&box, shape + HALO_SHAPE_TILE);
    shape[HALO_SHAPE_TILE_UNITS] = units_of(&box);
    shape[HALO_SHAPE_BATCH] = (units_of(&box) + HALO_GPU_THREADS - 1) / HALO_GPU_THREADS;
    shape[HALO_SHAPE_BLOCKS] = 1;
    for (int axis = 0; axis < box.ndim; axis++)
        shape[HALO_SHAPE_BLOCKS] *= (box.whole[axis] + box.extent[axis] - 1) / box.extent[axis];
}
