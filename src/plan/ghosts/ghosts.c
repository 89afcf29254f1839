#include "plan/ghosts/ghosts.h"

#include "plan/ghosts/holders.h"
#include "plan/ghosts/resolve.h"
#include "plan/spec/partners.h"

#include <assert.h>
#include <string.h>

typedef struct {
    const halo_spec *spec;
    const halo_grid_field *grid;
    halo_ghost_fn *visit;
    void *user;
    halo_fill_list *fills;
    halo_finder finder;
    int field, block;
    halo_box points;  /* the block's own */
    halo_piece whole; /* the block's array, narrowed to the components in hand */
    bool keeps;       /* the points in hand are the block's own, and keep their values unless they are pivots */
    int64_t number;   /* rises with the block's images, whatever its layout and whoever holds them */
} asker;

static halo_box box_in_view(const asker *a, const halo_box *points) {
    halo_box box = a->whole.box;
    for (int axis = 0; axis < a->grid->ndim; axis++) {
        box.first[axis] = points->first[axis] - a->points.first[axis] + a->grid->width[0][axis];
        assert(box.first[axis] >= 0 && box.first[axis] + points->count[axis] <= halo_box_end(&a->whole.box, axis));
        box.count[axis] = points->count[axis];
    }
    return box;
}

/* A fill has one value, so a record takes one for each run of equal bytes: {0, 0, 0, 7} takes two. */
static halo_status fill_records(const asker *a, const halo_box *box, const unsigned char record[]) {
    const int last = a->whole.ndim - 1;
    for (int64_t first = box->first[last], end = halo_box_end(box, last), next; first < end; first = next) {
        for (next = first + 1; next < end && record[next] == record[first];) next++;
        halo_fill run = {a->whole.array, *box, {.bytes = {record[first]}}};
        run.box.first[last] = first;
        run.box.count[last] = next - first;
        HALO_TRY(HALO_PUSH(a->fills, run));
    }
    return HALO_OK;
}

static halo_status fill(const asker *a, const halo_image *image) {
    if (a->spec->reverse) return HALO_OK;
    const halo_effect *effect = &image->effect;
    halo_fill filled = {a->whole.array, box_in_view(a, &image->points), *effect->constant};
    if (filled.value.record) return fill_records(a, &filled.box, filled.value.record);
    if (effect->negate) filled.value = halo_value_negated(filled.value, a->finder.type);
    if (effect->adds) filled.value = halo_value_sum(filled.value, &effect->added, a->finder.type);
    return HALO_PUSH(a->fills, filled);
}

/* Also marks the piece's axes that run backwards or stand still. */
static halo_held locate(const asker *a, const halo_image *image, const halo_owner *owner, halo_piece *piece) {
    const int field = image->component < 0 ? a->field : halo_spec_partner(a->spec, a->field, image->component);
    assert(field >= 0);
    halo_held held = {field, owner->block, piece->box, {0}};
    const halo_box places = halo_image_places(a->grid, image);
    unsigned char turned[HALO_MAX_DIMS];
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) turned[axis] = (unsigned char)axis;
    for (int axis = 0; axis < a->grid->ndim; axis++) {
        const int own = (unsigned char)image->source[axis];
        turned[own] = (unsigned char)axis;
        held.box.first[axis] = places.first[axis] - owner->cells.first[axis];
        held.box.count[axis] = places.count[axis];
        if (piece->box.count[own] > 1 && image->step[axis] < 0) piece->flipped |= (unsigned char)(1 << own);
        if (piece->box.count[own] > 1 && image->step[axis] == 0) piece->repeated |= (unsigned char)(1 << own);
    }
    for (int i = 0; i < HALO_MAX_DIMS; i++) held.order[i] = turned[piece->order[i]];
    return held;
}

static halo_status ask_holder(void *user, const halo_image *image, const halo_owner *owner, int64_t turn) {
    asker *a = user;
    if (!owner) return fill(a, image);
    if (a->keeps && !image->crossed) return HALO_OK;
    halo_piece piece = a->whole;
    piece.itself = halo_image_is_itself(a->grid, a->block, image, owner);
    if (piece.itself && a->grid->shared != HALO_SHARED_SUM) return HALO_OK;
    piece.peer = owner->rank;
    piece.negate = image->effect.negate;
    piece.adds = image->effect.adds;
    memcpy(piece.added, image->effect.added.bytes, sizeof piece.added);
    piece.box = box_in_view(a, &image->points);
    piece.key[0] = a->spec->reverse ? halo_domain_block_order(a->grid->domain, a->block) : turn;
    piece.key[1] = ++a->number;
    /* Among patches, two components of one block may add to the same point. */
    if (halo_domain_has_patches(a->grid->domain)) piece.key[1] += (a->grid->vector_axis + 1) * (INT64_C(1) << 40);
    const halo_held held = locate(a, image, owner, &piece);
    return a->visit(a->user, &piece, &held);
}

static halo_status ask_image(void *user, const halo_image *image) {
    asker *a = user;
    return image->effect.constant ? fill(a, image) : halo_image_find_holders(&a->finder, image, ask_holder, a);
}

static halo_status ask_points(asker *a, const halo_box *points) {
    if (halo_box_is_empty(a->grid->ndim, points)) return HALO_OK;
    return halo_image_resolve(&a->finder, halo_domain_block(a->grid->domain, a->block)->patch, points, ask_image, a);
}

static halo_status ask_side(asker *a, const int side[]) {
    halo_box ghosts = a->points;
    int64_t number = 0;
    for (int axis = 0; axis < a->grid->ndim; axis++) {
        number = 3 * number + side[axis] + 1;
        if (side[axis] == 0) continue;
        ghosts.count[axis] = a->grid->depth[side[axis] > 0][axis];
        ghosts.first[axis] += side[axis] > 0 ? a->points.count[axis] : -ghosts.count[axis];
    }
    a->number = (number + 1) << 32;
    return ask_points(a, &ghosts);
}

/*
 * Takes the grid's axes from place `at` of the view's memory order. The two sides of the fastest axis thus follow
 * one another, which keeps them together in a message.
 */
static halo_status ask_stencil(asker *a, int side[], int at, bool moved) {
    if (at == a->whole.ndim) return moved ? ask_side(a, side) : HALO_OK;
    HALO_TRY(ask_stencil(a, side, at + 1, moved));
    const int axis = a->whole.order[at];
    if (axis >= a->grid->ndim || (moved && a->grid->stencil == HALO_STENCIL_STAR)) return HALO_OK;
    for (side[axis] = -1; side[axis] <= 1; side[axis] += 2)
        if (a->grid->depth[side[axis] > 0][axis] > 0) HALO_TRY(ask_stencil(a, side, at + 1, true));
    side[axis] = 0;
    return HALO_OK;
}

static halo_status ask_directions(asker *a) {
    const halo_box all = a->whole.box;
    for (size_t i = 0; i < a->grid->directions.count; i++) {
        const halo_direction *direction = &a->grid->directions.items[i];
        a->whole.box = all;
        if (direction->count > 0) {
            a->whole.box.first[a->grid->ndim] = direction->first;
            a->whole.box.count[a->grid->ndim] = direction->count;
        }
        if (direction->count != 0) HALO_TRY(ask_side(a, direction->side));
    }
    return HALO_OK;
}

static halo_status ask_block(asker *a) {
    halo_view_memory_order(halo_piece_view(a->spec, &a->whole), a->whole.order);
    a->points = halo_grid_field_points(a->grid, a->block);
    a->number = 0;
    const halo_box core = halo_grid_field_core(a->grid, a->block);
    halo_box shell[2 * HALO_MAX_DIMS];
    const int count = halo_box_shell(a->grid->ndim, &a->points, &core, shell);
    a->keeps = a->grid->shared == HALO_SHARED_KEEP;
    /* Points that are kept come from a source as they are: see sources.c. */
    for (int i = 0; i < count && !(a->keeps && a->grid->holders); i++) HALO_TRY(ask_points(a, &shell[i]));
    a->keeps = false;
    return a->grid->directions.count > 0 ? ask_directions(a) : ask_stencil(a, (int[HALO_MAX_DIMS]){0}, 0, false);
}

halo_status halo_ghosts_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                             halo_fill_list *fills) {
    const halo_spec_entry *entry = spec->fields.items[field];
    assert(entry->grid);
    asker a = {.spec = spec, .grid = entry->grid, .visit = visit, .user = user, .fills = fills, .field = field};
    a.finder = (halo_finder){.grid = a.grid, .type = entry->type, .reverse = spec->reverse != 0};
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++)
        if (a.grid->partners[axis] >= 0) a.finder.partners[axis] = spec->fields.items[a.grid->partners[axis]]->grid;
    halo_status status = HALO_OK;
    for (; a.block < entry->info.narrays && status == HALO_OK; a.block++) {
        const int array = entry->info.first_array + a.block;
        if (spec->arrays.items[array].ignored) continue;
        a.whole = halo_piece_of(spec, array, 0, group);
        if (halo_piece_count(&a.whole) > 0) status = ask_block(&a);
    }
    halo_finder_clear(&a.finder);
    return status;
}
