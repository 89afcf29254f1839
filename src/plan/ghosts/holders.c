/*
 * Which blocks hold a place. The cells around it take turns: on each staggered axis first the cell above the point,
 * then the one below; on a fold's line first those of the lower twin, then those of the higher one. The first cell that
 * some block has decides the owner, so all ranks agree on it without a word.
 *
 * With a block of cells 0 to 3 and one of cells 4 to 7, the staggered point 4 goes to the second block in turn 0, by
 * cell 4. Point 8 finds no cell 8, stays open, and goes to that block in turn 1, by cell 7. A summed point wants all
 * its copies instead, so turn 1 also finds the first block's copy of point 4.
 */
#include "plan/ghosts/holders.h"

#include <stdlib.h>

typedef struct {
    const halo_grid_field *grid;
    halo_holder_memory *memory;
    halo_holder_fn *visit;
    void *user;

    /* The image's places have twins on a fold's line, at `twin_sum` minus their own index on `along`. */
    bool twins;
    int fold_axis, along;
    int64_t twin_sum;

    int turn;
    int below[HALO_MAX_DIMS];  /* 1 where this turn's cell is the one below the point */
    bool each_copy;            /* find every copy once, instead of the first cell that is owned */
    const halo_image *shifted; /* whose places are this turn's cells */
} finder;

static bool is_summed(const halo_grid_field *grid) {
    return grid->shared == HALO_SHARED_SUM;
}

static halo_status meet_block(void *user, const halo_owner *owner) {
    const finder *f = user;
    halo_image held = *f->shifted;
    for (int axis = 0; axis < f->grid->ndim; axis++) {
        /* But for its last point, a block's copy was found in an earlier turn, through the cell above. */
        const int64_t last = halo_box_end(&owner->cells, axis) - 1;
        if (!halo_image_clip(&held, axis, f->each_copy && f->below[axis] ? last : owner->cells.first[axis], last))
            return HALO_OK;
        held.origin[axis] += f->below[axis];
    }
    if (!f->each_copy) HALO_TRY(HALO_PUSH(&f->memory->held, held.points));
    return f->each_copy == is_summed(f->grid) ? f->visit(f->user, &held, owner, f->turn) : HALO_OK;
}

static halo_status meet_blocks(void *user, const halo_image *shifted) {
    finder *f = user;
    f->shifted = shifted;
    const halo_box cells = halo_image_places(f->grid->ndim, shifted);
    return halo_domain_search(f->grid->holders ? f->grid->holders : f->grid->domain, &cells, meet_block, f);
}

static int turn_count(const finder *f) {
    int turns = f->twins ? 2 : 1;
    for (int axis = 0; axis < f->grid->ndim; axis++) turns <<= f->grid->staggered[axis];
    return turns;
}

static halo_status take_turn(finder *f, halo_image image) {
    int rest = f->turn;
    for (int axis = f->grid->ndim - 1; axis >= 0; axis--) {
        f->below[axis] = rest & f->grid->staggered[axis];
        rest >>= f->grid->staggered[axis];
    }
    if (rest != 0) halo_image_turn(f->grid, &image, f->fold_axis, f->along, f->twin_sum);
    for (int axis = 0; axis < f->grid->ndim; axis++) image.origin[axis] -= f->below[axis];
    return halo_image_wrap(halo_domain_shape(f->grid->domain), &image, meet_blocks, f);
}

static halo_status keep_open(void *user, const halo_box *part, const size_t members[], size_t nmembers) {
    halo_holder_memory *memory = user;
    (void)members;
    return nmembers == 0 ? HALO_PUSH(&memory->still_open, *part) : HALO_OK;
}

static halo_image part_of(int ndim, halo_image image, const halo_box *points) {
    for (int axis = 0; axis < ndim; axis++) halo_image_narrow(&image, axis, points->first[axis], points->count[axis]);
    return image;
}

/* Gives this turn's cells the points that have no owner yet, and notes which stay open. */
static halo_status offer(finder *f, const halo_image *image, const halo_box *points) {
    const int ndim = f->grid->ndim;
    halo_box_list *held = &f->memory->held;
    held->count = 0;
    HALO_TRY(take_turn(f, part_of(ndim, *image, points)));
    int64_t open = halo_box_count(ndim, points);
    for (size_t i = 0; i < held->count; i++) open -= halo_box_count(ndim, &held->items[i]);
    return open == 0 ? HALO_OK : halo_box_partition(ndim, points, held->items, held->count, keep_open, f->memory);
}

static halo_status find_owners(finder *f, const halo_image *image) {
    halo_holder_memory *memory = f->memory;
    f->each_copy = false;
    memory->open.count = 0;
    HALO_TRY(HALO_PUSH(&memory->open, image->points));
    for (f->turn = 0; f->turn < turn_count(f) && memory->open.count > 0; f->turn++) {
        memory->still_open.count = 0;
        for (size_t i = 0; i < memory->open.count; i++) HALO_TRY(offer(f, image, &memory->open.items[i]));
        const halo_box_list done = memory->open;
        memory->open = memory->still_open;
        memory->still_open = done;
    }
    for (size_t i = 0; f->grid->fills_holes && i < memory->open.count; i++)
        HALO_TRY(f->visit(f->user, &(halo_image){memory->open.items[i], .value = &f->grid->hole_value}, NULL, 0));
    return HALO_OK;
}

static halo_status find(finder *f, const halo_image *image, bool twins) {
    f->twins = twins;
    if (!is_summed(f->grid) || f->grid->fills_holes) HALO_TRY(find_owners(f, image));
    f->each_copy = true;
    for (f->turn = 0; is_summed(f->grid) && f->turn < turn_count(f); f->turn++) HALO_TRY(take_turn(f, *image));
    return HALO_OK;
}

/* For the places of a line from `low` to `high`, which the fold lays on one another back to front. */
static halo_status find_in_stretch(finder *f, const halo_image *line, int64_t low, int64_t high) {
    if (high < low) return HALO_OK;
    const int64_t pairs = (high - low + 1) / 2;
    f->twin_sum = low + high;
    halo_image lower = *line, pivot = *line, higher = *line;
    if (halo_image_clip(&lower, f->along, low, low + pairs - 1)) HALO_TRY(find(f, &lower, true));
    if (halo_image_clip(&pivot, f->along, low + pairs, high - pairs)) HALO_TRY(find(f, &pivot, false));
    if (!halo_image_clip(&higher, f->along, high - pairs + 1, high)) return HALO_OK;
    halo_image_turn(f->grid, &higher, f->fold_axis, f->along, f->twin_sum);
    return find(f, &higher, true);
}

halo_status halo_image_find_holders(const halo_grid_field *grid, const halo_image *image, halo_holder_memory *memory,
                                    halo_holder_fn *visit, void *user) {
    finder f = {.grid = grid, .memory = memory, .visit = visit, .user = user};
    halo_image rest = *image;
    for (int axis = 0; axis < grid->ndim; axis++) {
        for (int end = 0; end < 2; end++) {
            const halo_fold *fold = halo_grid_field_line(grid, axis, end);
            if (!fold) continue;
            const int64_t place = halo_grid_field_limit(grid, axis, end), sum = halo_image_turn_sum(grid, fold);
            halo_image line = rest;
            if (!halo_image_clip(&line, axis, place, place)) continue;
            f.fold_axis = axis;
            f.along = fold->along;
            HALO_TRY(find_in_stretch(&f, &line, 0, sum));
            HALO_TRY(find_in_stretch(&f, &line, sum + 1, halo_domain_shape(grid->domain)->cells[fold->along] - 1));
            if (!halo_image_clip(&rest, axis, end ? INT64_MIN : place + 1, end ? place - 1 : INT64_MAX)) return HALO_OK;
        }
    }
    return find(&f, &rest, false);
}

void halo_holder_memory_clear(halo_holder_memory *memory) {
    free(memory->open.items);
    free(memory->still_open.items);
    free(memory->held.items);
    *memory = (halo_holder_memory){0};
}
