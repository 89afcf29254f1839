/*
 * Which blocks hold a place. The cells around it take turns: on each axis with points on both sides of the cells, first
 * the cell above the point, then the one below; and all those of one twin before those of the next. The first cell that
 * some block has decides the owner, so all ranks agree on it without a word.
 *
 * With a block of cells 0 to 3 and one of cells 4 to 7, the staggered point 4 goes to the second block in turn 0, by
 * cell 4. Point 8 finds no cell 8, stays open, and goes to that block in turn 1, by cell 7. A summed point wants all
 * its copies instead, so turn 1 also finds the first block's copy of point 4.
 */
#include "plan/ghosts/holders.h"

#include "plan/ghosts/twins.h"

typedef struct {
    halo_finder *finder;
    halo_holder_fn *visit;
    void *user;

    const halo_image *twins;
    int64_t turns_each, turns, turn;
    bool each_copy;           /* find every copy once, instead of the first cell that is owned */
    const halo_image *probed; /* whose probes are the centres of this turn's cells */
} search;

static bool is_summed(const halo_grid_field *grid) {
    return grid->shared == HALO_SHARED_SUM;
}

static halo_status meet_block(void *user, const halo_owner *owner) {
    const search *s = user;
    const halo_grid_field *grid = s->finder->grid;
    halo_image held = *s->probed;
    for (int axis = 0; axis < grid->ndim; axis++) {
        /* But for its last point, a block's copy was found in an earlier turn, through the cell above. */
        const bool again =
            s->each_copy && held.lean[axis] < 0 && halo_image_points(grid, &held, axis) == HALO_POINTS_BOTH;
        const int64_t end = halo_box_end(&owner->cells, axis), first = again ? end - 1 : owner->cells.first[axis];
        if (!halo_image_clip(&held, axis, 2 * first, 2 * end)) return HALO_OK;
    }
    if (!s->each_copy) HALO_TRY(HALO_PUSH(&s->finder->held, held.points));
    return s->each_copy == is_summed(grid) ? s->visit(s->user, &held, owner, s->turn) : HALO_OK;
}

static halo_status meet_blocks(void *user, const halo_image *probed) {
    search *s = user;
    const halo_grid_field *grid = s->finder->grid;
    s->probed = probed;
    halo_box cells = {0};
    for (int axis = 0; axis < grid->ndim; axis++) {
        cells.first[axis] = (halo_image_low(probed, axis) - 1) / 2;
        cells.count[axis] = (halo_image_high(probed, axis) - halo_image_low(probed, axis)) / 2 + 1;
    }
    return halo_domain_search(grid->holders ? grid->holders : grid->domain, probed->patch, &cells, meet_block, s);
}

static halo_status take_turn(search *s, const halo_box *points) {
    const halo_grid_field *grid = s->finder->grid;
    halo_image image = halo_image_part(grid->ndim, s->twins[s->turn / s->turns_each], points);
    int64_t rest = grid->shared == HALO_SHARED_OWNER_BELOW ? ~s->turn : s->turn;
    for (int axis = grid->ndim - 1, bit = 0; axis >= 0; axis--)
        if (halo_image_points(grid, &image, axis) == HALO_POINTS_BOTH)
            halo_image_lean(&image, axis, (uint64_t)rest >> bit++ & 1 ? -1 : 1);
    return halo_image_wrap(grid, &image, meet_blocks, s);
}

static halo_status keep_open(void *user, const halo_box *part, const size_t members[], size_t nmembers) {
    halo_finder *finder = user;
    (void)members;
    return nmembers == 0 ? HALO_PUSH(&finder->still_open, *part) : HALO_OK;
}

/* Gives this turn's cells the points that have no owner yet, and notes which stay open. */
static halo_status offer(search *s, const halo_box *points) {
    const int ndim = s->finder->grid->ndim;
    halo_box_list *held = &s->finder->held;
    held->count = 0;
    HALO_TRY(take_turn(s, points));
    int64_t open = halo_box_count(ndim, points);
    for (size_t i = 0; i < held->count; i++) open -= halo_box_count(ndim, &held->items[i]);
    return open == 0 ? HALO_OK : halo_box_partition(ndim, points, held->items, held->count, keep_open, s->finder);
}

static halo_status fill_hole(void *user, const halo_box *part, const size_t members[], size_t nmembers) {
    const search *s = user;
    (void)members;
    const halo_image hole = {.points = *part, .effect.constant = &s->finder->grid->hole_value};
    return nmembers == 0 ? HALO_OK : s->visit(s->user, &hole, NULL, 0);
}

/* A point on a patch's face whose one cell would lie outside every patch is over no hole. */
static halo_status fill_holes(search *s, const halo_box *points) {
    const halo_grid_field *grid = s->finder->grid;
    halo_box_list *inside = &s->finder->held;
    inside->count = 0;
    for (int64_t i = 0; i < s->turns / s->turns_each; i++) {
        halo_image twin = halo_image_part(grid->ndim, s->twins[i], points);
        int axis = 0;
        while (axis < grid->ndim &&
               halo_image_clip(&twin, axis, 0, 2 * halo_domain_cells(grid->domain, twin.patch)[axis]))
            axis++;
        if (axis == grid->ndim) HALO_TRY(HALO_PUSH(inside, twin.points));
    }
    return halo_box_partition(grid->ndim, points, inside->items, inside->count, fill_hole, s);
}

static halo_status find_owners(search *s) {
    halo_finder *finder = s->finder;
    s->each_copy = false;
    finder->open.count = 0;
    HALO_TRY(HALO_PUSH(&finder->open, s->twins->points));
    for (s->turn = 0; s->turn < s->turns && finder->open.count > 0; s->turn++) {
        finder->still_open.count = 0;
        for (size_t i = 0; i < finder->open.count; i++) HALO_TRY(offer(s, &finder->open.items[i]));
        const halo_box_list done = finder->open;
        finder->open = finder->still_open;
        finder->still_open = done;
    }
    for (size_t i = 0; finder->grid->fills_holes && i < finder->open.count; i++)
        HALO_TRY(fill_holes(s, &finder->open.items[i]));
    return HALO_OK;
}

static halo_status find(void *user, const halo_image twins[], size_t count, bool pivot) {
    static const halo_value zero;
    search *s = user;
    const halo_grid_field *grid = s->finder->grid;
    if (pivot && grid->zero_pivots) {
        const halo_image image = {.points = twins->points,
                                  .effect = {&zero, false, twins->effect.adds, twins->effect.added}};
        return s->visit(s->user, &image, NULL, 0);
    }
    s->twins = twins;
    s->turns = s->turns_each * (int64_t)count;
    if (!is_summed(grid) || grid->fills_holes) HALO_TRY(find_owners(s));
    s->each_copy = true;
    for (s->turn = 0; is_summed(grid) && s->turn < s->turns; s->turn++) HALO_TRY(take_turn(s, &twins->points));
    return HALO_OK;
}

halo_status halo_image_find_holders(halo_finder *finder, const halo_image *image, halo_holder_fn *visit, void *user) {
    search s = {.finder = finder, .visit = visit, .user = user, .turns_each = 1};
    for (int axis = 0; axis < finder->grid->ndim; axis++)
        s.turns_each <<= finder->grid->staggered[axis] == HALO_POINTS_BOTH;
    return halo_image_find_twins(finder, image, find, &s);
}

bool halo_image_is_itself(const halo_grid_field *grid, int block, const halo_image *image, const halo_owner *owner) {
    if (grid->holders || owner->rank != halo_domain_block(grid->domain, block)->rank || owner->block != block ||
        image->component != grid->vector_axis)
        return false;
    const halo_box places = halo_image_places(grid, image);
    for (int axis = 0; axis < grid->ndim; axis++)
        if (places.first[axis] != image->points.first[axis] || places.count[axis] != image->points.count[axis] ||
            (places.count[axis] > 1 && (image->source[axis] != axis || image->step[axis] != 1)))
            return false;
    return true;
}
