/*
 * A box of ghosts is traced back to the cells whose values it takes, one axis at a time. The part that lies beyond a
 * face crosses it, by a join or else by a wall, and is looked at again, until every part lies in a patch. Each part
 * stays a box that maps onto a box, so the work does not depend on the number of cells.
 *
 * With cells 0 to 2 between two mirrors, the five ghosts -5 to -1 become two images:
 *
 *     point   -5 -4   -3 -2 -1
 *     cell     1  2    2  1  0     The second has crossed the low wall, and the first the high wall too.
 *
 * A way may cross thousands of faces, so those that are not finished wait on a stack.
 */
#include "plan/ghosts/walk.h"

#include <assert.h>

/* The part of a way that lies beyond a face. */
typedef struct {
    halo_finder *finder;
    const halo_way *way;
    halo_patch_face face;
} crossing;

static int64_t edge_of(const halo_grid_field *grid, halo_patch_face face) {
    return face.end ? 2 * halo_domain_cells(grid->domain, face.patch)[face.axis] : 0;
}

static bool clip_beyond(halo_image *image, halo_patch_face face, int64_t probe) {
    return halo_image_clip(image, face.axis, face.end ? probe + 1 : INT64_MIN, face.end ? INT64_MAX : probe - 1);
}

/* A point that lies on a mirror or a fold's line, and in no cell of the grid, is its own image and has no value. */
static bool clip_beyond_line(halo_image *image, halo_patch_face face, int64_t line) {
    return clip_beyond(image, face, line + image->lean[face.axis]);
}

static bool is_waiting(const halo_way *way, int axis) {
    return way->waiting >> way->image.source[axis] & 1;
}

static halo_status cross_join(void *user, const halo_join *join) {
    const crossing *c = user;
    const halo_grid_field *grid = c->finder->grid;
    halo_way way = *c->way;
    for (int axis = 0; axis < grid->ndim && axis < HALO_PATCH_DIMS; axis++) {
        if (is_waiting(&way, axis)) {
            int64_t *foot = &way.foot[way.image.source[axis]];
            *foot = join->sign[axis] * *foot + join->shift[axis];
        } else if (!halo_image_clip(&way.image, axis, join->span.low[axis], join->span.high[axis])) {
            return HALO_OK;
        }
    }
    HALO_TRY(HALO_PUSH(&c->finder->joined, way.image.points));
    if (join->pivot != 0 && !clip_beyond_line(&way.image, c->face, join->line)) return HALO_OK;
    halo_image_cross(grid, &way.image, join);
    if (join->pivot != 0) halo_image_settle(grid, &way.image);
    way.image.crossed = true;
    return HALO_PUSH(&c->finder->ways, way);
}

/* The ghost is 2U - u, and comes on top of what the walls before this one do. */
static void add_twice(halo_effect *effect, const halo_value *value, halo_datatype type) {
    halo_value twice = halo_value_sum(*value, value, type);
    if (effect->negate) twice = halo_value_negated(twice, type);
    effect->added = effect->adds ? halo_value_sum(effect->added, &twice, type) : twice;
    effect->adds = true;
}

static void reflect(halo_image *image, int axis, int points, int64_t line) {
    image->origin[axis] = 2 * line - image->origin[axis];
    image->step[axis] = (signed char)-image->step[axis];
    image->lean[axis] = (signed char)-image->lean[axis];
    if (points != HALO_POINTS_BOTH) halo_image_lean(image, axis, halo_points_lean(points));
}

static void stop_at_edge(halo_image *image, halo_patch_face face, int points, int64_t edge) {
    const int inward = face.end ? -1 : 1;
    const bool on_edge = points == HALO_POINTS_BOTH && image->lean[face.axis] == 0;
    image->origin[face.axis] = on_edge ? edge : edge + inward;
    image->step[face.axis] = 0;
    image->lean[face.axis] = (signed char)(points == HALO_POINTS_BOTH && !on_edge ? inward : halo_points_lean(points));
}

static halo_wall wall_of(const crossing *c, const halo_value **value) {
    const int component = c->way->image.component;
    const halo_grid_field *partner = component < 0 ? NULL : c->finder->partners[component];
    return halo_grid_field_wall(partner ? partner : c->finder->grid, c->face, value);
}

static halo_status cross_wall(void *user, const halo_box *part, const size_t joins[], size_t njoins) {
    (void)joins;
    if (njoins > 0) return HALO_OK;
    const crossing *c = user;
    const halo_grid_field *grid = c->finder->grid;
    const halo_value *value;
    const halo_wall wall = wall_of(c, &value);
    halo_way way = *c->way;
    halo_image *image = &way.image;
    *image = halo_image_part(grid->ndim, *image, part);
    const int points = halo_image_points(grid, image, c->face.axis);
    const int64_t edge = edge_of(grid, c->face),
                  line = edge + (c->face.end ? -1 : 1) * (int64_t)halo_wall_is_inset(wall);
    if (!halo_wall_is_mirror(wall))
        stop_at_edge(image, c->face, points, edge);
    else if (clip_beyond_line(image, c->face, line))
        reflect(image, c->face.axis, points, line);
    else
        return HALO_OK;
    if (wall == HALO_WALL_MIRROR_VALUE && !image->effect.constant && !c->finder->reverse)
        add_twice(&image->effect, value, c->finder->type);
    if (halo_wall_is_odd(wall)) halo_image_change_sign(image);
    if (wall == HALO_WALL_CONSTANT && !image->effect.constant) image->effect.constant = value;
    image->crossed = true;
    way.walls++;
    way.kinds += UINT64_C(1) << 8 * wall;
    return HALO_PUSH(&c->finder->ways, way);
}

static halo_status cross(halo_finder *finder, const halo_way *way, halo_patch_face face) {
    const halo_image *image = &way->image;
    const int ndim = finder->grid->ndim;
    halo_bounds span = halo_bounds_all();
    for (int axis = 0; axis < ndim && axis < HALO_PATCH_DIMS; axis++) {
        span.low[axis] = is_waiting(way, axis) ? way->foot[image->source[axis]] : halo_image_low(image, axis);
        span.high[axis] = is_waiting(way, axis) ? span.low[axis] : halo_image_high(image, axis);
    }
    crossing c = {finder, way, face};
    finder->joined.count = 0;
    HALO_TRY(halo_joins_search(halo_domain_joins(finder->grid->domain), face, &span, cross_join, &c));
    const halo_value *value;
    if (wall_of(&c, &value) == HALO_WALL_NONE) return HALO_OK;
    if (finder->joined.count == 0) return cross_wall(&c, &image->points, NULL, 0);
    return halo_box_partition(ndim, &image->points, finder->joined.items, finder->joined.count, cross_wall, &c);
}

/* The last probe that is not beyond a face. */
static int64_t limit_of(const halo_grid_field *grid, const halo_image *image, halo_patch_face face) {
    const halo_join *join = halo_joins_any(halo_domain_joins(grid->domain), face);
    const int64_t edge = edge_of(grid, face);
    return join && join->line != edge ? join->line + image->lean[face.axis] : edge;
}

/* In reverse each layer that repeats a place is a contribution of its own. */
static halo_status end_leg(halo_finder *finder, halo_way way, int axis) {
    const halo_image *image = &way.image;
    way.leg++;
    if (!finder->reverse || image->step[axis] != 0 || image->effect.constant) return HALO_PUSH(&finder->ways, way);
    const int source = (unsigned char)image->source[axis];
    const int64_t first = image->points.first[source], end = halo_box_end(&image->points, source);
    way.image.points.count[source] = 1;
    for (way.image.points.first[source] = end - 1; image->points.first[source] >= first;
         way.image.points.first[source]--)
        HALO_TRY(HALO_PUSH(&finder->ways, way));
    return HALO_OK;
}

/* What is pushed last comes first: the part inside, then the one below, then the one above. Sums follow that order. */
static halo_status advance(halo_finder *finder, halo_way *way, int source) {
    const int axis = halo_image_axis(&way->image, source);
    way->waiting &= ~(1U << source);
    int64_t limits[2];
    for (int end = 1; end >= 0; end--) {
        const halo_patch_face face = {way->image.patch, axis, end};
        limits[end] = limit_of(finder->grid, &way->image, face);
        if (end ? halo_image_high(&way->image, axis) <= limits[end] : halo_image_low(&way->image, axis) >= limits[end])
            continue;
        halo_way beyond = *way;
        (void)clip_beyond(&beyond.image, face, limits[end]);
        HALO_TRY(cross(finder, &beyond, face));
    }
    return halo_image_clip(&way->image, axis, limits[0], limits[1]) ? end_leg(finder, *way, axis) : HALO_OK;
}

halo_status halo_walk(halo_finder *finder, const halo_way *start, const int legs[], int nlegs, halo_way_fn *visit,
                      void *user) {
    assert(start->leg == 0);
    if (nlegs == 0) return visit(user, start);
    finder->ways.count = 0;
    HALO_TRY(HALO_PUSH(&finder->ways, *start));
    while (finder->ways.count > 0) {
        halo_way way = finder->ways.items[--finder->ways.count];
        HALO_TRY(way.leg == nlegs ? visit(user, &way) : advance(finder, &way, legs[way.leg]));
    }
    return HALO_OK;
}
