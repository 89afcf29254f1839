/*
 * A field with a source finds its ghosts as any field does, but among the source's blocks. Its own points stand for
 * themselves, and cross no periodic end or join, so that an array which is gathered and scattered keeps every bit. Only
 * if the field gives shared points to their owners are those found as ghosts are.
 *
 * Where blocks share points, the cells around a point take turns, the one above it first. With source blocks of cells
 * 0 to 3 and 4 to 7, the points 0 to 8 come in three pieces: 0 to 3 and 4 to 7 in turn 0, and point 8, by cell 7, in
 * turn 1.
 */
#include "plan/ghosts/sources.h"

#include <stdlib.h>
#include <string.h>

enum { GROUP_SHIFT = 46 }; /* above the number of any image */

typedef struct {
    const halo_spec *spec;
    const halo_grid_field *grid;
    halo_ghost_fn *visit;
    void *user;
    int field, block;
    halo_piece whole; /* the block's array */
} asker;

/* One turn for one box of points. */
typedef struct {
    const asker *asker;
    int number;
    int below[HALO_MAX_DIMS]; /* 1 where this turn's cell is the one below the point */
    halo_box cells;
    halo_box_list held; /* points */
} turn;

/* In reverse, several fields may be combined into one source, in the order of these keys. */
static halo_status pass_on(void *user, const halo_piece *piece, const halo_held *held) {
    const asker *a = user;
    halo_piece bulk = *piece;
    bulk.bulk = true;
    bulk.key[1] += (int64_t)((uint64_t)piece->group << GROUP_SHIFT);
    return a->visit(a->user, &bulk, held);
}

static halo_status ask_owner(void *user, const halo_owner *owner) {
    turn *t = user;
    const asker *a = t->asker;
    const halo_grid_field *grid = a->grid;
    halo_box points;
    if (!halo_box_intersect(grid->ndim, &t->cells, &owner->cells, &points)) return HALO_OK;
    const halo_box own = halo_grid_field_points(grid, a->block);
    halo_piece piece = a->whole;
    halo_held held = {a->field, owner->block, piece.box, {0}};
    memcpy(held.order, piece.order, sizeof held.order);
    for (int axis = 0; axis < grid->ndim; axis++) {
        points.first[axis] += t->below[axis];
        piece.box.first[axis] = points.first[axis] - own.first[axis] + grid->width[0][axis];
        held.box.first[axis] = points.first[axis] - owner->cells.first[axis];
        piece.box.count[axis] = held.box.count[axis] = points.count[axis];
    }
    piece.peer = owner->rank;
    piece.key[0] = halo_domain_block_order(grid->domain, a->block);
    HALO_TRY(HALO_PUSH(&t->held, points));
    return pass_on((void *)a, &piece, &held);
}

static halo_status take_turn(const asker *a, const halo_box *points, int number);

static halo_status pass_to_next_turn(void *user, const halo_box *part, const size_t members[], size_t nmembers) {
    const turn *t = user;
    (void)members;
    return nmembers == 0 ? take_turn(t->asker, part, t->number + 1) : HALO_OK;
}

static halo_status leave_rest(turn *t, const halo_box *points, bool is_last) {
    const halo_grid_field *grid = t->asker->grid;
    int64_t open = halo_box_count(grid->ndim, points);
    for (size_t i = 0; i < t->held.count; i++) open -= halo_box_count(grid->ndim, &t->held.items[i]);
    if (open == 0 || is_last) return HALO_OK;
    return halo_box_partition(grid->ndim, points, t->held.items, t->held.count, pass_to_next_turn, t);
}

static halo_status take_turn(const asker *a, const halo_box *points, int number) {
    const halo_grid_field *grid = a->grid;
    turn t = {a, number, .cells = *points};
    int turns = 1;
    for (int axis = grid->ndim - 1; axis >= 0; axis--) {
        if (grid->staggered[axis] != HALO_POINTS_BOTH) continue;
        t.below[axis] = (number & turns) != 0;
        t.cells.first[axis] -= t.below[axis];
        turns *= 2;
    }
    const int patch = halo_domain_block(grid->domain, a->block)->patch;
    halo_status status = halo_domain_search(grid->holders, patch, &t.cells, ask_owner, &t);
    if (status == HALO_OK) status = leave_rest(&t, points, number + 1 == turns);
    free(t.held.items);
    return status;
}

halo_status halo_sources_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                              halo_fill_list *fills) {
    const halo_spec_entry *entry = spec->fields.items[field];
    if (!entry->source) return entry->is_source ? HALO_OK : halo_ghosts_find(spec, field, group, visit, user, fills);
    asker a = {.spec = spec, .grid = entry->grid, .visit = visit, .user = user, .field = field};
    for (; a.block < entry->info.narrays; a.block++) {
        const int array = entry->info.first_array + a.block;
        if (spec->arrays.items[array].ignored) continue;
        a.whole = halo_piece_of(spec, array, 0, group);
        halo_view_memory_order(halo_piece_view(spec, &a.whole), a.whole.order);
        const halo_box core =
            (a.grid->shared == HALO_SHARED_KEEP ? halo_grid_field_points : halo_grid_field_core)(a.grid, a.block);
        if (halo_piece_count(&a.whole) > 0 && !halo_box_is_empty(a.grid->ndim, &core))
            HALO_TRY(take_turn(&a, &core, 0));
    }
    return halo_ghosts_find(spec, field, group, pass_on, &a, fills);
}
