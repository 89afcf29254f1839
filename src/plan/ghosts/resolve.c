/*
 * A ghost beyond several faces can be reached in several orders. On an ordinary grid they all end in one cell, so one
 * walk will do. Among patches they need not, so every order is walked, and their ends are compared:
 *
 *     B ?     East first, the corner ghost lies north of C. North first, it lies east of B. In a box that was cut into
 *     A C     patches these are one cell. In an L only one of them exists, and is taken. At a cube's corner
 *             they differ, and the ghost is left alone.
 *
 * Ways that cross fewer walls outrank the others. A point between cells goes with the first of the cells around it
 * that is reached through the fewest walls; each choice of cell is a turn.
 */
#include "plan/ghosts/resolve.h"

#include "plan/ghosts/walk.h"

#include <string.h>

typedef struct {
    halo_finder *finder;
    int patch;
    halo_image_fn *visit;
    void *user;
} resolver;

/* One turn for one box. */
typedef struct {
    const resolver *r;
    int turn;
    const halo_way *best; /* of the earlier turns, for all of the box; or NULL */
    HALO_ARRAY(halo_way) ends;
    halo_box_list boxes; /* their points */
} trial;

static halo_status take_turn(const resolver *r, const halo_box *points, int turn, const halo_way *best);

static halo_status keep_end(void *user, const halo_way *way) {
    trial *t = user;
    HALO_TRY(HALO_PUSH(&t->ends, *way));
    return HALO_PUSH(&t->boxes, way->image.points);
}

/* A later wall sees the result of the earlier ones, so the first order starts at the last axis. */
static halo_status walk_orders(trial *t, const halo_way *start, int legs[], int nlegs, unsigned left) {
    if (left == 0) return halo_walk(t->r->finder, start, legs, nlegs, keep_end, t);
    for (int axis = HALO_PATCH_DIMS - 1; axis >= 0; axis--) {
        legs[nlegs] = axis;
        if (left >> axis & 1) HALO_TRY(walk_orders(t, start, legs, nlegs + 1, left & ~(1U << axis)));
    }
    return HALO_OK;
}

/* Splits the points by the faces that they lie beyond, from `axis` on. */
static halo_status walk_sides(trial *t, const halo_way *start, int axis) {
    const halo_grid_field *grid = t->r->finder->grid;
    if (axis == grid->ndim || axis == HALO_PATCH_DIMS)
        return walk_orders(t, start, (int[HALO_PATCH_DIMS + 1]){0}, 0, start->waiting);
    const int64_t edge = 2 * halo_domain_cells(grid->domain, t->r->patch)[axis];
    const int64_t lows[] = {INT64_MIN, 0, edge}, highs[] = {0, edge, INT64_MAX};
    for (int side = 0; side < 3; side++) {
        halo_way way = *start;
        if (!halo_image_clip(&way.image, axis, lows[side], highs[side])) continue;
        if (side != 1) way.waiting |= 1U << axis;
        way.foot[axis] = side == 0 ? 1 : edge - 1;
        HALO_TRY(walk_sides(t, &way, axis + 1));
    }
    return HALO_OK;
}

static int turn_count(const halo_grid_field *grid) {
    int turns = 1;
    for (int axis = 0; axis < grid->ndim; axis++) turns <<= grid->staggered[axis] == HALO_POINTS_BOTH;
    return turns;
}

/* `found` is what this turn has for all of the points, or NULL. */
static halo_status go_on(const trial *t, const halo_box *points, const halo_way *found) {
    const halo_grid_field *grid = t->r->finder->grid;
    const halo_way *best = found && (!t->best || found->walls < t->best->walls) ? found : t->best;
    if ((!best || best->walls > 0) && t->turn + 1 < turn_count(grid)) return take_turn(t->r, points, t->turn + 1, best);
    if (!best) return HALO_OK;
    halo_image image = halo_image_part(grid->ndim, best->image, points);
    halo_image_settle(grid, &image);
    return t->r->visit(t->r->user, &image);
}

/* For two images of one place. Which of two constants counts is a matter of order, and no dispute. */
static bool arrive_alike(const halo_image *a, const halo_image *b) {
    return memcmp(a->lean, b->lean, sizeof a->lean) == 0 && a->component == b->component &&
           (a->effect.constant || a->effect.negate == b->effect.negate);
}

static halo_status judge(void *user, const halo_box *points, const size_t members[], size_t nmembers) {
    const trial *t = user;
    const int ndim = t->r->finder->grid->ndim;
    const halo_way *found = NULL;
    for (size_t i = 0; i < nmembers; i++)
        if (!found || t->ends.items[members[i]].walls < found->walls) found = &t->ends.items[members[i]];
    for (size_t i = 0; i < nmembers; i++) {
        const halo_way *other = &t->ends.items[members[i]];
        if (other == found || other->kinds != found->kinds) continue;
        const halo_image a = halo_image_part(ndim, found->image, points),
                         b = halo_image_part(ndim, other->image, points);
        int order;
        halo_split split;
        if (halo_image_order(ndim, &a, &b, &order, &split)) {
            if (order != 0 || !arrive_alike(&a, &b)) return go_on(t, points, NULL);
            continue;
        }
        halo_box halves[2];
        halo_split_box(points, split, halves);
        HALO_TRY(judge(user, &halves[0], members, nmembers));
        return judge(user, &halves[1], members, nmembers);
    }
    return go_on(t, points, found);
}

static halo_status take_turn(const resolver *r, const halo_box *points, int turn, const halo_way *best) {
    const halo_grid_field *grid = r->finder->grid;
    halo_way start = {.image = halo_image_of(grid, r->patch, points)};
    for (int axis = grid->ndim - 1, rest = turn; axis >= 0; axis--) {
        if (grid->staggered[axis] != HALO_POINTS_BOTH) continue;
        halo_image_lean(&start.image, axis, rest & 1 ? -1 : 1);
        rest >>= 1;
    }
    trial t = {.r = r, .turn = turn, .best = best};
    halo_status status = walk_sides(&t, &start, 0);
    if (status == HALO_OK) status = halo_box_partition(grid->ndim, points, t.boxes.items, t.boxes.count, judge, &t);
    free(t.ends.items);
    free(t.boxes.items);
    return status;
}

static halo_status resolve_among_patches(const resolver *r, const halo_box *points) {
    const halo_grid_field *grid = r->finder->grid;
    halo_image inside = halo_image_of(grid, r->patch, points);
    for (int axis = 0; axis < grid->ndim; axis++)
        if (!halo_image_clip(&inside, axis, 0, 2 * halo_domain_cells(grid->domain, r->patch)[axis]))
            return take_turn(r, points, 0, NULL);
    HALO_TRY(r->visit(r->user, &inside));
    halo_box outside[2 * HALO_MAX_DIMS];
    const int count = halo_box_shell(grid->ndim, points, &inside.points, outside);
    for (int i = 0; i < count; i++) HALO_TRY(take_turn(r, &outside[i], 0, NULL));
    return HALO_OK;
}

/* Periodic axes come last, so a constant keeps its sign across an antiperiodic one. */
static halo_status wrap(void *user, const halo_way *way) {
    const resolver *r = user;
    if (way->image.effect.constant) return r->visit(r->user, &way->image);
    return halo_image_wrap(r->finder->grid, &way->image, r->visit, r->user);
}

halo_status halo_image_resolve(halo_finder *finder, int patch, const halo_box *points, halo_image_fn *visit,
                               void *user) {
    const halo_grid_field *grid = finder->grid;
    resolver r = {finder, patch, visit, user};
    if (halo_domain_has_patches(grid->domain)) return resolve_among_patches(&r, points);
    int legs[HALO_MAX_DIMS], nlegs = 0;
    for (int axis = grid->ndim - 1; axis >= 0; axis--)
        if (!halo_domain_shape(grid->domain)->periodic[axis]) legs[nlegs++] = axis;
    return halo_walk(finder, &(halo_way){.image = halo_image_of(grid, patch, points)}, legs, nlegs, wrap, &r);
}
