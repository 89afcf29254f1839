#include "plan/ghosts/ghosts.h"

#include "plan/ghosts/holders.h"

#include <assert.h>

typedef struct {
    const halo_spec *spec;
    const halo_grid_field *grid;
    halo_ghost_fn *visit;
    void *user;
    halo_fill_list *fills;
    halo_holder_memory memory;
    int block;
    halo_box points;  /* the block's own */
    halo_piece whole; /* the block's array, narrowed to the components in hand */
    int64_t image;    /* numbers the block's images, whatever its layout and whoever holds them */
} asker;

static bool is_itself(const asker *a, const halo_image *image, const halo_owner *owner) {
    if (a->grid->holders || owner->rank != a->spec->rank || owner->block != a->block) return false;
    for (int axis = 0; axis < a->grid->ndim; axis++)
        if (image->origin[axis] != image->points.first[axis] ||
            (image->step[axis] != 1 && image->points.count[axis] > 1))
            return false;
    return true;
}

static halo_box box_in_view(const asker *a, const halo_box *points) {
    halo_box box = a->whole.box;
    for (int axis = 0; axis < a->grid->ndim; axis++) {
        box.first[axis] = points->first[axis] - a->points.first[axis] + a->grid->width[0][axis];
        assert(box.first[axis] >= 0 && box.first[axis] + points->count[axis] <= halo_box_end(&a->whole.box, axis));
        box.count[axis] = points->count[axis];
    }
    return box;
}

/* Integers wrap, and each floating-point part has its sign bit flipped. */
static void negate_value(halo_value *value, const halo_type_info *type) {
    const int little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    if (type->kind == HALO_CLASS_SIGNED) {
        for (int i = 0, carry = 1; i < type->size; i++, carry >>= 8) {
            unsigned char *byte = &value->bytes[little_endian ? i : type->size - 1 - i];
            carry += 0xff - *byte;
            *byte = (unsigned char)carry;
        }
        return;
    }
    const int part = type->kind == HALO_CLASS_COMPLEX ? type->size / 2 : type->size;
    for (int at = 0; at < type->size; at += part) value->bytes[little_endian ? at + part - 1 : at] ^= 0x80;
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
    const halo_spec *spec = a->spec;
    if (spec->reverse) return HALO_OK;
    halo_fill filled = {a->whole.array, box_in_view(a, &image->points), *image->value};
    if (filled.value.record) return fill_records(a, &filled.box, filled.value.record);
    if (image->negate) negate_value(&filled.value, halo_datatype_info(halo_piece_view(spec, &a->whole)->type));
    return HALO_PUSH(a->fills, filled);
}

static halo_status ask_holder(void *user, const halo_image *image, const halo_owner *owner, int turn) {
    const asker *a = user;
    if (!owner) return fill(a, image);
    halo_piece piece = a->whole;
    piece.itself = is_itself(a, image, owner);
    if (piece.itself && a->grid->shared != HALO_SHARED_SUM) return HALO_OK;
    piece.peer = owner->rank;
    piece.negate = image->negate;
    piece.box = box_in_view(a, &image->points);
    piece.key[0] = a->spec->reverse ? halo_domain_block_order(a->grid->domain, a->block) : turn;
    piece.key[1] = a->image;

    const halo_box places = halo_image_places(a->grid->ndim, image);
    halo_box held = piece.box;
    for (int axis = 0; axis < a->grid->ndim; axis++) {
        held.first[axis] = places.first[axis] - owner->cells.first[axis];
        held.count[axis] = places.count[axis];
        if (piece.box.count[axis] > 1 && image->step[axis] < 0) piece.flipped |= (unsigned char)(1 << axis);
        if (piece.box.count[axis] > 1 && image->step[axis] == 0) piece.repeated |= (unsigned char)(1 << axis);
    }
    return a->visit(a->user, &piece, owner->block, &held);
}

static halo_status ask_image(void *user, const halo_image *image) {
    asker *a = user;
    a->image++;
    return image->value ? fill(a, image) : halo_image_find_holders(a->grid, image, &a->memory, ask_holder, a);
}

static halo_status ask_points(asker *a, const halo_box *points) {
    if (halo_box_is_empty(a->grid->ndim, points)) return HALO_OK;
    return halo_image_resolve(a->grid, points, a->spec->reverse != 0, ask_image, a);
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
    a->image = (number + 1) << 32;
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
    a->image = 0;
    const halo_box core = halo_grid_field_core(a->grid, a->block);
    halo_box shell[2 * HALO_MAX_DIMS];
    const int count = halo_box_shell(a->grid->ndim, &a->points, &core, shell);
    for (int i = 0; i < count; i++) HALO_TRY(ask_points(a, &shell[i]));
    return a->grid->directions.count > 0 ? ask_directions(a) : ask_stencil(a, (int[HALO_MAX_DIMS]){0}, 0, false);
}

halo_status halo_ghosts_find(const halo_spec *spec, int field, int group, halo_ghost_fn *visit, void *user,
                             halo_fill_list *fills) {
    const halo_spec_entry *entry = spec->fields.items[field];
    assert(entry->grid);
    asker a = {.spec = spec, .grid = entry->grid, .visit = visit, .user = user, .fills = fills};
    halo_status status = HALO_OK;
    for (; a.block < entry->info.narrays && status == HALO_OK; a.block++) {
        const int array = entry->info.first_array + a.block;
        if (spec->arrays.items[array].ignored) continue;
        a.whole = halo_piece_of(spec, array, 0, group);
        if (halo_piece_count(&a.whole) > 0) status = ask_block(&a);
    }
    halo_holder_memory_clear(&a.memory);
    return status;
}
