#include "plan/ghosts/images.h"

#include <assert.h>
#include <stdlib.h>

halo_image halo_image_of(const halo_grid_field *grid, int patch, const halo_box *points) {
    halo_image image = {.points = *points, .patch = patch, .component = grid->vector_axis};
    for (int axis = 0; axis < grid->ndim; axis++) {
        image.origin[axis] = 2 * points->first[axis] + halo_points_offset(grid->staggered[axis]);
        image.source[axis] = (signed char)axis;
        image.step[axis] = 1;
    }
    halo_image_settle(grid, &image);
    return image;
}

/* From the first probe to the last. */
static int64_t reach(const halo_image *image, int axis) {
    return (image->points.count[image->source[axis]] - 1) * 2 * image->step[axis];
}

int64_t halo_image_low(const halo_image *image, int axis) {
    return image->origin[axis] + halo_int_min(reach(image, axis), 0);
}

int64_t halo_image_high(const halo_image *image, int axis) {
    return image->origin[axis] + halo_int_max(reach(image, axis), 0);
}

halo_box halo_image_places(const halo_grid_field *grid, const halo_image *image) {
    halo_box places = {0};
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int64_t low = halo_image_low(image, axis);
        places.first[axis] = (low - image->lean[axis] - halo_points_offset(halo_image_points(grid, image, axis))) / 2;
        places.count[axis] = (halo_image_high(image, axis) - low) / 2 + 1;
    }
    return places;
}

static void narrow(halo_image *image, int axis, int64_t first, int64_t count) {
    assert(count > 0);
    const int source = (unsigned char)image->source[axis];
    image->origin[axis] += (first - image->points.first[source]) * 2 * image->step[axis];
    image->points.first[source] = first;
    image->points.count[source] = count;
}

halo_image halo_image_part(int ndim, halo_image image, const halo_box *points) {
    for (int axis = 0; axis < ndim; axis++)
        narrow(&image, axis, points->first[image.source[axis]], points->count[image.source[axis]]);
    return image;
}

bool halo_image_clip(halo_image *image, int axis, int64_t low, int64_t high) {
    const int64_t lowest = halo_image_low(image, axis), highest = halo_image_high(image, axis);
    if (high < lowest || low > highest) return false;
    const int64_t below = low > lowest ? (low - lowest + 1) / 2 : 0,
                  above = high < highest ? (highest - high + 1) / 2 : 0;
    if (below + above == 0) return true;
    const int source = (unsigned char)image->source[axis];
    const int64_t count = image->points.count[source] - below - above;
    if (count <= 0) return false;
    narrow(image, axis, image->points.first[source] + (image->step[axis] > 0 ? below : above), count);
    return true;
}

void halo_image_lean(halo_image *image, int axis, int lean) {
    image->origin[axis] += lean - image->lean[axis];
    image->lean[axis] = (signed char)lean;
}

void halo_image_settle(const halo_grid_field *grid, halo_image *image) {
    for (int axis = 0; axis < grid->ndim; axis++)
        halo_image_lean(image, axis, halo_points_lean(halo_image_points(grid, image, axis)));
}

void halo_image_change_sign(halo_image *image) {
    if (!image->effect.constant) image->effect.negate = !image->effect.negate;
}

void halo_image_cross(const halo_grid_field *grid, halo_image *image, const halo_join *join) {
    const halo_image before = *image;
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int to = (unsigned char)join->to[axis];
        image->origin[to] = join->sign[axis] * before.origin[axis] + join->shift[axis];
        image->source[to] = before.source[axis];
        image->step[to] = (signed char)(join->sign[axis] * before.step[axis]);
        image->lean[to] = (signed char)(join->sign[axis] * before.lean[axis]);
    }
    image->patch = join->donor;
    if (before.component < 0) return;
    image->component = (unsigned char)join->to[before.component];
    if (!grid->is_pair && join->negated >> before.component & 1) halo_image_change_sign(image);
}

static halo_status wrap_from(const halo_grid_field *grid, const halo_image *image, int axis, halo_image_fn *visit,
                             void *user) {
    const halo_shape *shape = halo_domain_shape(grid->domain);
    for (; axis < grid->ndim; axis++) {
        if (!shape->periodic[axis]) continue;
        const int64_t period = 2 * shape->cells[axis], low = halo_image_low(image, axis);
        const int64_t high = halo_image_high(image, axis);
        if (low >= 0 && high < period) continue;
        for (int64_t start = low - halo_int_mod(low, period); start <= high; start += period) {
            halo_image part = *image;
            (void)halo_image_clip(&part, axis, start, start + period - 1);
            part.origin[axis] -= start;
            if (grid->antiperiodic >> axis & 1 && start / period % 2 != 0) halo_image_change_sign(&part);
            HALO_TRY(wrap_from(grid, &part, axis + 1, visit, user));
        }
        return HALO_OK;
    }
    return visit(user, image);
}

halo_status halo_image_wrap(const halo_grid_field *grid, const halo_image *image, halo_image_fn *visit, void *user) {
    return wrap_from(grid, image, 0, visit, user);
}

void halo_split_box(const halo_box *box, halo_split split, halo_box halves[2]) {
    assert(split.at > box->first[split.axis] && split.at < halo_box_end(box, split.axis));
    halves[0] = halves[1] = *box;
    halves[0].count[split.axis] = split.at - box->first[split.axis];
    halves[1].first[split.axis] = split.at;
    halves[1].count[split.axis] -= halves[0].count[split.axis];
}

bool halo_split_is_needless(int ndim, const halo_box *whole, const halo_box *part, halo_split *split) {
    for (int axis = 0; axis < ndim; axis++) {
        if (part->count[axis] == whole->count[axis]) continue;
        *split =
            (halo_split){axis, part->first[axis] > whole->first[axis] ? part->first[axis] : halo_box_end(part, axis)};
        return false;
    }
    return true;
}

/* For two images whose places on an axis overlap, but are not parallel. `lead` is that of b's first over a's. */
static halo_split split_between(const halo_image *a, const halo_image *b, int axis, int64_t lead) {
    const halo_image *longer = llabs(reach(a, axis)) >= llabs(reach(b, axis)) ? a : b;
    const int source = (unsigned char)longer->source[axis];
    /* Places that run against each other meet half way. Otherwise they meet on a diagonal, which takes many cuts. */
    const bool opposed = a->source[axis] == b->source[axis] && a->step[axis] == -b->step[axis];
    const int64_t before = opposed ? halo_int_max((lead * a->step[axis] + 3) / 4, 1) : a->points.count[source] / 2;
    return (halo_split){source, a->points.first[source] + before};
}

bool halo_image_order(int ndim, const halo_image *a, const halo_image *b, int *order, halo_split *split) {
    *order = (a->patch > b->patch) - (a->patch < b->patch);
    for (int axis = 0; axis < ndim && *order == 0; axis++) {
        const int64_t leans = b->lean[axis] - a->lean[axis], lead = b->origin[axis] - a->origin[axis] - leans;
        const bool parallel =
            reach(a, axis) == reach(b, axis) && (reach(a, axis) == 0 || a->source[axis] == b->source[axis]);
        const bool apart = halo_image_high(a, axis) + leans < halo_image_low(b, axis) ||
                           halo_image_high(b, axis) < halo_image_low(a, axis) + leans;
        if (!parallel && !apart) {
            *split = split_between(a, b, axis, lead);
            return false;
        }
        *order = (lead < 0) - (lead > 0);
    }
    return true;
}
