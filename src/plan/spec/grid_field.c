/* Where the points of a grid field lie: the ends of its axes, and the parts of its blocks. */
#include "plan/spec/grid_field.h"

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
                             "with widths %d and %d on axis " HALO_INDEX "%d, of %" PRId64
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
