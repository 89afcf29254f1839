/*
 * A place on a join's line is also a place of the donor, which may lie on further joins there. The twins are found by
 * crossing all of those, until none is new. Whenever a step gives different answers for the points of a box, the box is
 * cut there, and each half starts again.
 *
 * On a fold of 8 cells about a centre, cell i is cell (8 - i) mod 8. The line falls into four parts: cells 0 and 4 are
 * pivots, cells 1 to 3 come before their twins, and cells 5 to 7 after them.
 */
#include "plan/ghosts/twins.h"

#include <string.h>

typedef struct {
    const halo_grid_field *grid;
    halo_image_list *twins;
    halo_box points;
    size_t at; /* the twin whose joins are being crossed */
    bool pivot;
    bool divided; /* the points disagree, as `split` says */
    halo_split split;
} search;

static bool is_whole(search *s, const halo_box *part) {
    s->divided = s->divided || !halo_split_is_needless(s->grid->ndim, &s->points, part, &s->split);
    return !s->divided;
}

static bool is_turned(const halo_image *a, const halo_image *b) {
    return memcmp(a->source, b->source, sizeof a->source) != 0 || memcmp(a->step, b->step, sizeof a->step) != 0;
}

static halo_status add_if_new(void *user, const halo_image *twin) {
    search *s = user;
    if (!is_whole(s, &twin->points)) return HALO_OK;
    for (size_t i = 0; i < s->twins->count; i++) {
        int order;
        s->divided = !halo_image_order(s->grid->ndim, twin, &s->twins->items[i], &order, &s->split);
        if (s->divided) return HALO_OK;
        if (order != 0) continue;
        s->pivot = s->pivot || i == s->at || is_turned(twin, &s->twins->items[i]);
        return HALO_OK;
    }
    return HALO_PUSH(s->twins, *twin);
}

static bool clip_places(halo_image *image, int axis, int64_t low, int64_t high) {
    return halo_image_clip(image, axis, low + image->lean[axis], high + image->lean[axis]);
}

static halo_status cross(void *user, const halo_join *join) {
    search *s = user;
    if (s->divided) return HALO_OK;
    halo_image twin = s->twins->items[s->at];
    if (!clip_places(&twin, join->face.axis, join->line, join->line)) return HALO_OK;
    for (int axis = 0; axis < s->grid->ndim && axis < HALO_PATCH_DIMS; axis++)
        if (!clip_places(&twin, axis, join->span.low[axis], join->span.high[axis])) return HALO_OK;
    halo_image_cross(s->grid, &twin, join);
    halo_image_settle(s->grid, &twin);
    return halo_image_wrap(s->grid, &twin, add_if_new, s);
}

static halo_status cross_face(search *s, int axis, int end) {
    const halo_joins *joins = halo_domain_joins(s->grid->domain);
    const halo_image *twin = &s->twins->items[s->at];
    const halo_join *any = halo_joins_any(joins, (halo_patch_face){twin->patch, axis, end});
    if (!any) return HALO_OK;
    const int64_t probe = any->line + twin->lean[axis];
    if (probe < halo_image_low(twin, axis) || probe > halo_image_high(twin, axis)) return HALO_OK;
    halo_bounds span = halo_bounds_all();
    for (int other = 0; other < s->grid->ndim && other < HALO_PATCH_DIMS; other++) {
        span.low[other] = halo_image_low(twin, other) - twin->lean[other];
        span.high[other] = halo_image_high(twin, other) - twin->lean[other];
    }
    return halo_joins_search(joins, any->face, &span, cross, s);
}

/* The first turn in which the twin's patch has a cell beside the point: see holders.c. */
static int first_turn(search *s, const halo_image *twin) {
    int turn = 0;
    for (int axis = 0; axis < s->grid->ndim && halo_domain_has_patches(s->grid->domain); axis++) {
        const int64_t edge =
            s->grid->shared == HALO_SHARED_OWNER_BELOW ? 0 : 2 * halo_domain_cells(s->grid->domain, twin->patch)[axis];
        halo_image part = *twin;
        turn = 2 * turn + (halo_image_points(s->grid, twin, axis) == HALO_POINTS_BOTH &&
                           clip_places(&part, axis, edge, edge) && is_whole(s, &part.points));
    }
    return turn;
}

static bool comes_before(search *s, const halo_image *a, const halo_image *b) {
    int order = first_turn(s, a) - first_turn(s, b);
    if (order == 0 && !s->divided) s->divided = !halo_image_order(s->grid->ndim, a, b, &order, &s->split);
    return order < 0;
}

static void sort(search *s) {
    halo_image *twins = s->twins->items;
    for (size_t i = 1; i < s->twins->count && !s->divided; i++) {
        const halo_image moved = twins[i];
        size_t at = i;
        for (; at > 0 && comes_before(s, &moved, &twins[at - 1]); at--) twins[at] = twins[at - 1];
        twins[at] = moved;
    }
}

halo_status halo_image_find_twins(halo_finder *finder, const halo_image *image, halo_twins_fn *visit, void *user) {
    const int ndim = finder->grid->ndim;
    if (halo_domain_joins(finder->grid->domain)->nodes.count == 0) return visit(user, image, 1, false);
    search s = {.grid = finder->grid, .twins = &finder->twins, .points = image->points};
    s.twins->count = 0;
    HALO_TRY(HALO_PUSH(s.twins, *image));
    for (; s.at < s.twins->count && !s.divided; s.at++)
        for (int face = 0; face < 2 * ndim && !s.divided; face++) HALO_TRY(cross_face(&s, face / 2, face % 2));
    sort(&s);
    if (!s.divided) return visit(user, s.twins->items, s.twins->count, s.pivot);

    halo_box halves[2];
    halo_split_box(&image->points, s.split, halves);
    /* The lower places come first, which decides the order in which twins are summed in reverse. */
    const bool backwards = image->step[halo_image_axis(image, s.split.axis)] < 0;
    for (int i = 0; i < 2; i++) {
        const halo_image half = halo_image_part(ndim, *image, &halves[i != backwards]);
        HALO_TRY(halo_image_find_twins(finder, &half, visit, user));
    }
    return HALO_OK;
}
