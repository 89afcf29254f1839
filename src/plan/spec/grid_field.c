/* Where the points of a grid field lie: the ends of its axes, and the parts of its blocks. */
#include "plan/spec/grid_field.h"

#include "core/sorted.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each image of the grid in a block's ghosts needs a copy of its own. */
enum { MAX_IMAGES = 1 << 17 };

static halo_status copy_lists(halo_grid_field *to, const halo_grid_field *from) {
    for (size_t i = 0; i < from->directions.count; i++) HALO_TRY(HALO_PUSH(&to->directions, from->directions.items[i]));
    for (size_t i = 0; i < from->patch_walls.count; i++)
        HALO_TRY(HALO_PUSH(&to->patch_walls, from->patch_walls.items[i]));
    return HALO_OK;
}

halo_status halo_grid_field_copy(halo_grid_field *to, const halo_grid_field *from) {
    halo_grid_field made = *from;
    made.domain = halo_domain_retain(from->domain);
    made.holders = NULL;
    memset(&made.directions, 0, sizeof made.directions);
    memset(&made.patch_walls, 0, sizeof made.patch_walls);
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++) made.partners[axis] = -1;
    const halo_status status = copy_lists(&made, from);
    if (status == HALO_OK)
        *to = made;
    else
        halo_grid_field_clear(&made);
    return status;
}

void halo_grid_field_clear(halo_grid_field *grid) {
    halo_domain_release(grid->domain);
    free(grid->directions.items);
    free(grid->patch_walls.items);
    *grid = (halo_grid_field){0};
}

static int compare_faces(const void *key, const void *item) {
    const halo_patch_face *a = key, *b = &((const halo_patch_wall *)item)->face;
    return a->patch != b->patch ? a->patch - b->patch : 2 * (a->axis - b->axis) + a->end - b->end;
}

bool halo_grid_field_find_wall(const halo_grid_field *grid, halo_patch_face face, size_t *place) {
    *place = HALO_PLACE(&grid->patch_walls, &face, compare_faces);
    return *place < grid->patch_walls.count && compare_faces(&face, &grid->patch_walls.items[*place]) == 0;
}

halo_wall halo_grid_field_wall(const halo_grid_field *grid, halo_patch_face face, const halo_value **value) {
    size_t place;
    const bool own = halo_grid_field_find_wall(grid, face, &place);
    *value = own ? &grid->patch_walls.items[place].value : &grid->wall_value[face.end][face.axis];
    return own ? grid->patch_walls.items[place].wall : grid->wall[face.end][face.axis];
}

/* Whether points of the field lie on the line along which a face is joined. */
static bool has_points_on(const halo_grid_field *grid, const halo_join *join) {
    return join && (join->line - halo_points_offset(grid->staggered[join->face.axis])) % 2 == 0;
}

bool halo_grid_field_shares(const halo_grid_field *grid) {
    const halo_joins *joins = halo_domain_joins(grid->domain);
    if (grid->shared == HALO_SHARED_KEEP) return false;
    for (int axis = 0; axis < grid->ndim; axis++)
        if (grid->staggered[axis] == HALO_POINTS_BOTH) return true;
    /* On patches, a partner that a turn puts in its place must give the same answer. */
    for (int axis = 0; axis < grid->ndim; axis++)
        if (halo_domain_has_patches(grid->domain) ? grid->staggered[axis] != HALO_POINTS_CENTER
                                                  : has_points_on(grid, halo_joins_fold(joins, axis, 0)) ||
                                                        has_points_on(grid, halo_joins_fold(joins, axis, 1)))
            return true;
    return false;
}

static bool reflects(const halo_grid_field *grid, int axis, int end) {
    return halo_wall_is_mirror(grid->wall[end][axis]) || halo_domain_fold_at(grid->domain, axis, end);
}

static int64_t images_beyond(const halo_grid_field *grid, int axis, int end, bool reverse) {
    const halo_shape *shape = halo_domain_shape(grid->domain);
    const int64_t depth = grid->depth[end][axis];
    /* A join may turn the axis into any other, and lead to any wall. */
    if (halo_domain_has_patches(grid->domain)) {
        int64_t thinnest = HALO_MAX_CELLS;
        for (int other = 0; other < grid->ndim; other++)
            thinnest = halo_int_min(thinnest, halo_domain_thinnest(grid->domain, other));
        return reverse ? depth : (depth + thinnest - 1) / thinnest;
    }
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
                             grid->depth[0][axis], grid->depth[1][axis], axis, halo_domain_thinnest(grid->domain, axis),
                             MAX_IMAGES);
    }
    return HALO_OK;
}

halo_box halo_grid_field_points(const halo_grid_field *grid, int block) {
    halo_box points = halo_block_box(halo_domain_block(grid->domain, block));
    if (halo_box_is_empty(grid->ndim, &points)) return points;
    for (int axis = 0; axis < grid->ndim; axis++) points.count[axis] += grid->staggered[axis] == HALO_POINTS_BOTH;
    return points;
}

/* The last point towards an end that its join leaves alone: those beyond its line are ghosts. */
static int64_t last_before(const halo_grid_field *grid, const halo_join *join) {
    const bool writes_line = grid->shared != HALO_SHARED_KEEP || grid->zero_pivots;
    const int64_t halves = join->line - halo_points_offset(grid->staggered[join->face.axis]);
    const int gap = has_points_on(grid, join) ? 2 * writes_line : 1;
    return (join->face.end ? halves - gap : halves + gap) / 2;
}

halo_box halo_grid_field_core(const halo_grid_field *grid, int block) {
    const int patch = halo_domain_block(grid->domain, block)->patch;
    halo_box core = halo_grid_field_points(grid, block);
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int shared = grid->shared != HALO_SHARED_KEEP && grid->staggered[axis] == HALO_POINTS_BOTH;
        const halo_join *low = halo_joins_any(halo_domain_joins(grid->domain), (halo_patch_face){patch, axis, 0});
        const halo_join *high = halo_joins_any(halo_domain_joins(grid->domain), (halo_patch_face){patch, axis, 1});
        const int64_t end =
            halo_int_min(halo_box_end(&core, axis) - shared, high ? last_before(grid, high) + 1 : INT64_MAX);
        core.first[axis] = halo_int_max(core.first[axis] + shared, low ? last_before(grid, low) : 0);
        core.count[axis] = halo_int_max(end - core.first[axis], 0);
    }
    return core;
}
