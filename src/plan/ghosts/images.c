/*
 * A box of ghosts is traced back to the cells whose values it takes, one axis at a time. The part that lies beyond an
 * end crosses it and is looked at again, until every part lies in the grid or has met a constant. Each part stays a box
 * that maps onto a box, so the work does not depend on the number of cells.
 *
 * With cells 0 to 2 between two mirrors, the five ghosts -5 to -1 become two images:
 *
 *     point   -5 -4   -3 -2 -1
 *     place    1  2    2  1  0     The second has crossed the low wall, and the first the high wall too.
 */
#include "plan/ghosts/images.h"

#include <assert.h>

static halo_image image_of(int ndim, const halo_box *points) {
    halo_image image = {.points = *points};
    for (int axis = 0; axis < ndim; axis++) {
        image.origin[axis] = points->first[axis];
        image.step[axis] = 1;
    }
    return image;
}

static int64_t lowest_place(const halo_image *image, int axis) {
    return image->origin[axis] - (image->step[axis] < 0 ? image->points.count[axis] - 1 : 0);
}

static int64_t place_count(const halo_image *image, int axis) {
    return image->step[axis] == 0 ? 1 : image->points.count[axis];
}

halo_box halo_image_places(int ndim, const halo_image *image) {
    halo_box places = {0};
    for (int axis = 0; axis < ndim; axis++) {
        places.first[axis] = lowest_place(image, axis);
        places.count[axis] = place_count(image, axis);
    }
    return places;
}

void halo_image_narrow(halo_image *image, int axis, int64_t first, int64_t count) {
    assert(count > 0);
    image->origin[axis] += (first - image->points.first[axis]) * image->step[axis];
    image->points.first[axis] = first;
    image->points.count[axis] = count;
}

bool halo_image_clip(halo_image *image, int axis, int64_t low, int64_t high) {
    const int64_t lowest = lowest_place(image, axis);
    low = halo_int_max(low, lowest);
    high = halo_int_min(high, lowest + place_count(image, axis) - 1);
    if (high < low) return false;
    if (image->step[axis] == 0) return true;
    const int64_t skipped = image->step[axis] > 0 ? low - image->origin[axis] : image->origin[axis] - high;
    halo_image_narrow(image, axis, image->points.first[axis] + skipped, high - low + 1);
    return true;
}

static void reflect(halo_image *image, int axis, int64_t sum) {
    image->origin[axis] = sum - image->origin[axis];
    image->step[axis] = -image->step[axis];
}

/* A constant takes the signs of the ends that were crossed before it was met, which are those of later axes. */
static void change_sign(halo_image *image) {
    if (!image->value) image->negate = !image->negate;
}

void halo_image_turn(const halo_grid_field *grid, halo_image *image, int fold_axis, int along, int64_t sum) {
    reflect(image, along, sum);
    if (grid->vector_axis == fold_axis || grid->vector_axis == along) change_sign(image);
}

int64_t halo_image_turn_sum(const halo_grid_field *grid, const halo_fold *fold) {
    return (fold->pivot == HALO_PIVOT_CENTER) - !grid->staggered[fold->along];
}

typedef struct {
    const halo_shape *shape;
    const halo_grid_field *grid;
    bool one_to_one;
    halo_image_fn *visit;
    void *user;
} walk;

static halo_status wrap_from(const walk *w, const halo_image *image, int axis) {
    for (; axis < w->shape->ndim; axis++) {
        const int64_t period = w->shape->cells[axis], low = lowest_place(image, axis);
        const int64_t end = low + place_count(image, axis);
        if (!w->shape->periodic[axis] || (low >= 0 && end <= period)) continue;
        for (int64_t start = low - halo_int_mod(low, period); start < end; start += period) {
            halo_image part = *image;
            (void)halo_image_clip(&part, axis, start, start + period - 1);
            part.origin[axis] -= start;
            HALO_TRY(wrap_from(w, &part, axis + 1));
        }
        return HALO_OK;
    }
    return w->visit(w->user, image);
}

halo_status halo_image_wrap(const halo_shape *shape, const halo_image *image, halo_image_fn *visit, void *user) {
    return wrap_from(&(walk){.shape = shape, .visit = visit, .user = user}, image, 0);
}

/* Moves an image that lies beyond an end to where its values come from. False if it is left alone. */
static bool cross(const halo_grid_field *grid, halo_image *image, int axis, int end) {
    const halo_fold *fold = halo_domain_fold_at(grid->domain, axis, end);
    const halo_wall wall = fold ? HALO_WALL_MIRROR : grid->wall[end][axis];
    if (wall == HALO_WALL_NONE) return false;
    if (fold) halo_image_turn(grid, image, axis, fold->along, halo_image_turn_sum(grid, fold));
    if (wall == HALO_WALL_MIRROR_ODD) change_sign(image);
    if (wall == HALO_WALL_CONSTANT && !image->value) image->value = &grid->wall_value[end][axis];
    if (wall == HALO_WALL_MIRROR || wall == HALO_WALL_MIRROR_ODD) {
        reflect(image, axis, halo_grid_field_reflection(grid, axis, end));
    } else {
        image->origin[axis] = halo_grid_field_limit(grid, axis, end);
        image->step[axis] = 0;
    }
    return true;
}

static halo_status resolve_axis(const walk *w, const halo_image *image, int axis);

/* Goes on with the part of an image that lies between the ends of `axis`. */
static halo_status resolve_inside(const walk *w, halo_image inside, int axis, const int64_t limit[2]) {
    if (!halo_image_clip(&inside, axis, limit[0], limit[1])) return HALO_OK;
    if (!w->one_to_one || inside.step[axis] != 0 || inside.value) return resolve_axis(w, &inside, axis - 1);
    const int64_t end = halo_box_end(&inside.points, axis);
    for (int64_t layer = inside.points.first[axis]; layer < end; layer++) {
        halo_image_narrow(&inside, axis, layer, 1);
        HALO_TRY(resolve_axis(w, &inside, axis - 1));
    }
    return HALO_OK;
}

/* A later wall sees the result of the earlier ones, so the way back to a value starts at the last axis. */
static halo_status resolve_axis(const walk *w, const halo_image *image, int axis) {
    while (axis >= 0 && w->shape->periodic[axis]) axis--;
    if (axis < 0) return image->value ? w->visit(w->user, image) : wrap_from(w, image, 0);

    const int64_t limit[] = {halo_grid_field_limit(w->grid, axis, 0), halo_grid_field_limit(w->grid, axis, 1)};
    HALO_TRY(resolve_inside(w, *image, axis, limit));
    for (int start = 0; start < 2; start++) {
        halo_image beyond = *image;
        for (int end = start;; end = !end) {
            if (!halo_image_clip(&beyond, axis, end ? limit[1] + 1 : INT64_MIN, end ? INT64_MAX : limit[0] - 1)) break;
            if (!cross(w->grid, &beyond, axis, end)) break;
            HALO_TRY(resolve_inside(w, beyond, axis, limit));
        }
    }
    return HALO_OK;
}

halo_status halo_image_resolve(const halo_grid_field *grid, const halo_box *points, bool one_to_one,
                               halo_image_fn *visit, void *user) {
    const walk w = {halo_domain_shape(grid->domain), grid, one_to_one, visit, user};
    const halo_image image = image_of(grid->ndim, points);
    return resolve_axis(&w, &image, grid->ndim - 1);
}
