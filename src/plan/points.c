/* Where the points of a grid field lie: the ends of its axes, and the parts of its blocks. */
#include "plan/fields.h"

#include <inttypes.h>

/* Each image of the grid in a block's ghosts needs a copy of its own. */
enum { MAX_IMAGES = 1 << 17 };

int64_t halo_grid_field_reflection(const halo_grid_field *grid, int axis, int end) {
    const halo_fold *fold = halo_domain_fold_at(grid->domain, axis, end);
    const int inset = fold && fold->pivot == HALO_PIVOT_CENTER;
    const int64_t half_cells = end ? 2 * halo_domain_shape(grid->domain)->cells[axis] - inset : inset;
    return half_cells - !grid->staggered[axis];
}

int64_t halo_grid_field_limit(const halo_grid_field *grid, int axis, int end) {
    return (halo_grid_field_reflection(grid, axis, end) + !end) / 2;
}

const halo_fold *halo_grid_field_line(const halo_grid_field *grid, int axis, int end) {
    const halo_fold *fold = halo_domain_fold_at(grid->domain, axis, end);
    return fold && halo_grid_field_reflection(grid, axis, end) % 2 == 0 ? fold : NULL;
}

bool halo_grid_field_shares(const halo_grid_field *grid) {
    for (int axis = 0; grid->shared != HALO_SHARED_KEEP && axis < grid->ndim; axis++)
        if (grid->staggered[axis] || halo_grid_field_line(grid, axis, 0) || halo_grid_field_line(grid, axis, 1))
            return true;
    return false;
}

static bool reflects(const halo_grid_field *grid, int axis, int end) {
    const halo_wall wall = grid->wall[end][axis];
    return wall == HALO_WALL_MIRROR || wall == HALO_WALL_MIRROR_ODD || halo_domain_fold_at(grid->domain, axis, end);
}

static int64_t images_beyond(const halo_grid_field *grid, int axis, int end, bool reverse) {
    const halo_shape *shape = halo_domain_shape(grid->domain);
    const int64_t depth = grid->depth[end][axis];
    if (shape->periodic[axis] || (reflects(grid, axis, 0) && reflects(grid, axis, 1)))
        return (depth + shape->cells[axis] - 1) / shape->cells[axis];
    /* In reverse, each layer beyond a wall that repeats the nearest point is a contribution of its own. */
    const bool nearest = grid->wall[end][axis] == HALO_WALL_NEAREST ||
                         (reflects(grid, axis, end) && grid->wall[!end][axis] == HALO_WALL_NEAREST);
    return reverse && nearest ? depth : depth > 0;
}

halo_status halo_grid_field_check_images(const halo_grid_field *grid, bool reverse) {
    const bool corners = grid->stencil == HALO_STENCIL_BOX || grid->directions.count > 0;
    int64_t images = 1;
    for (int axis = 0; axis < grid->ndim; axis++) {
        images +=
            (corners ? images : 1) * (images_beyond(grid, axis, 0, reverse) + images_beyond(grid, axis, 1, reverse));
        if (images > MAX_IMAGES)
            return HALO_FAIL(HALO_ERR_ARGUMENT,
                             "with widths %d and %d on axis %d, of %" PRId64
                             " cells, its ghosts hold more images of the grid than the limit of %d",
                             grid->depth[0][axis], grid->depth[1][axis], axis,
                             halo_domain_shape(grid->domain)->cells[axis], MAX_IMAGES);
    }
    return HALO_OK;
}

halo_box halo_grid_field_points(const halo_grid_field *grid, int block) {
    halo_box points = halo_block_box(halo_domain_block(grid->domain, block));
    if (halo_box_is_empty(grid->ndim, &points)) return points;
    for (int axis = 0; axis < grid->ndim; axis++) points.count[axis] += grid->staggered[axis];
    return points;
}

halo_box halo_grid_field_core(const halo_grid_field *grid, int block) {
    const bool updates = grid->shared != HALO_SHARED_KEEP;
    halo_box core = halo_grid_field_points(grid, block);
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int side = updates && grid->staggered[axis];
        const int64_t low = halo_grid_field_limit(grid, axis, 0) + (updates && halo_grid_field_line(grid, axis, 0));
        const int64_t high = halo_grid_field_limit(grid, axis, 1) - (updates && halo_grid_field_line(grid, axis, 1));
        const int64_t end = halo_int_min(halo_box_end(&core, axis) - side, high + 1);
        core.first[axis] = halo_int_max(core.first[axis] + side, low);
        core.count[axis] = halo_int_max(end - core.first[axis], 0);
    }
    return core;
}

/* How far the stencil reaches towards an end. */
static int reach(const halo_grid_field *grid, int axis, int end) {
    bool filled = grid->directions.count == 0;
    for (size_t i = 0; i < grid->directions.count; i++) {
        const halo_direction *direction = &grid->directions.items[i];
        filled = filled || (direction->count != 0 && direction->side[axis] == (end ? 1 : -1));
    }
    return filled ? grid->depth[end][axis] : 0;
}

/* A block's points and their interior, as indices into its view. */
static halo_status split_block(const halo_spec *spec, int field, int block, int *ndim, halo_box *points,
                               halo_box *interior) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find(spec, field, HALO_FIELD_GRID, "a field on a grid", &entry));
    if (block < 0 || block >= entry->info.narrays)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "`block` is %d, but this rank has %d blocks", block, entry->info.narrays);
    const halo_grid_field *grid = entry->grid;
    *ndim = grid->ndim;
    *points = halo_grid_field_points(grid, block);
    *interior = halo_grid_field_core(grid, block);
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int64_t low = interior->first[axis] - points->first[axis] + reach(grid, axis, 0);
        interior->first[axis] = grid->width[0][axis] + halo_int_min(low, points->count[axis]);
        interior->count[axis] = halo_int_max(interior->count[axis] - reach(grid, axis, 0) - reach(grid, axis, 1), 0);
        points->first[axis] = grid->width[0][axis];
    }
    return HALO_OK;
}

static halo_status store_boxes(int ndim, const halo_box boxes[], int nboxes, int64_t first[], int64_t count[]) {
    HALO_REQUIRE(first);
    HALO_REQUIRE(count);
    for (int i = 0; i < nboxes * ndim; i++) {
        first[i] = boxes[i / ndim].first[i % ndim];
        count[i] = boxes[i / ndim].count[i % ndim];
    }
    return HALO_OK;
}

halo_status halo_spec_interior(const halo_spec *spec, int field, int block, int64_t first[], int64_t count[]) {
    int ndim;
    halo_box points, interior;
    halo_status status = split_block(spec, field, block, &ndim, &points, &interior);
    if (status == HALO_OK) status = store_boxes(ndim, &interior, 1, first, count);
    return halo_spec_blame(spec, field, status);
}

static halo_status rim(const halo_spec *spec, int field, int block, int *nboxes, int64_t first[], int64_t count[]) {
    HALO_REQUIRE(nboxes);
    int ndim;
    halo_box points, interior, shell[2 * HALO_MAX_DIMS];
    HALO_TRY(split_block(spec, field, block, &ndim, &points, &interior));
    const int found = halo_box_shell(ndim, &points, &interior, shell);
    HALO_TRY(store_boxes(ndim, shell, found, first, count));
    *nboxes = found;
    return HALO_OK;
}

halo_status halo_spec_rim(const halo_spec *spec, int field, int block, int *nboxes, int64_t first[], int64_t count[]) {
    return halo_spec_blame(spec, field, rim(spec, field, block, nboxes, first, count));
}
