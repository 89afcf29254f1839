#include "plan/ghosts/piece.h"

#include <assert.h>

const halo_view *halo_piece_view(const halo_spec *spec, const halo_piece *piece) {
    return &spec->arrays.items[piece->array].view;
}

int halo_piece_element_bytes(const halo_spec *spec, const halo_piece *piece) {
    return halo_datatype_info(halo_piece_view(spec, piece)->type)->size;
}

halo_piece halo_piece_of(const halo_spec *spec, int array, int peer, int group) {
    halo_piece piece = {.peer = peer, .array = array, .group = group, .same_shape = true};
    piece.ndim = halo_view_box(halo_piece_view(spec, &piece), &piece.box);
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) piece.order[axis] = (unsigned char)axis;
    return piece;
}

static void select_entries(halo_piece *piece, const int64_t index[], int64_t count, bool consecutive) {
    piece->box.count[0] = count;
    if (!consecutive)
        piece->index = index;
    else if (count > 0)
        piece->box.first[0] = index[0];
}

void halo_piece_select(halo_piece *piece, const int64_t index[], int64_t count) {
    select_entries(piece, index, count, halo_entries_are_consecutive(index, count));
}

halo_piece halo_face_piece(const halo_spec *spec, const halo_face *face) {
    halo_piece piece =
        halo_piece_of(spec, spec->fields.items[face->field]->info.first_array, face->peer, HALO_GROUP_FACES);
    if (face->index) select_entries(&piece, face->index, face->count, face->consecutive);
    return piece;
}

static int64_t piece_extent(const halo_piece *piece, int axis) {
    return piece->repeated >> axis & 1 ? 1 : piece->box.count[axis];
}

void halo_piece_shape(const halo_piece *piece, int64_t shape[HALO_MAX_DIMS]) {
    for (int i = 0; i < HALO_MAX_DIMS; i++) shape[i] = i < piece->ndim ? piece_extent(piece, piece->order[i]) : 1;
}

int64_t halo_piece_count(const halo_piece *piece) {
    int64_t count = 1;
    for (int axis = 0; axis < piece->ndim; axis++) count *= piece_extent(piece, axis);
    return count;
}

halo_end halo_piece_end(const halo_spec *spec, const halo_piece *piece) {
    halo_end end = halo_array_end(spec, piece->array, &piece->box, piece->index);
    for (int axis = 0; axis < piece->ndim; axis++)
        if (piece->flipped >> axis & 1) halo_end_flip(&end, axis, piece->box.count[axis]);
    return end;
}

halo_end halo_piece_end_for(const halo_spec *spec, const halo_piece *piece, const halo_piece *other) {
    const halo_end own = halo_piece_end(spec, piece);
    halo_end end = own;
    for (int i = 0; i < piece->ndim; i++) end.stride[other->order[i]] = own.stride[piece->order[i]];
    return end;
}

halo_end halo_piece_dense_end(const halo_spec *spec, const halo_piece *piece, int slot, int64_t offset) {
    halo_end end = {.slot = slot, .offset = offset};
    int64_t stride = halo_piece_element_bytes(spec, piece);
    for (int i = piece->ndim - 1; i >= 0; i--) {
        end.stride[piece->order[i]] = stride;
        stride *= piece_extent(piece, piece->order[i]);
    }
    return end;
}

int64_t halo_piece_row(const halo_spec *spec, const halo_piece *piece) {
    const halo_end end = halo_piece_end(spec, piece);
    int64_t row = 1;
    for (int i = piece->ndim - 1; i >= 0; i--) {
        const int axis = piece->order[i];
        if (piece_extent(piece, axis) == 1) continue;
        if (end.stride[axis] != row * halo_piece_element_bytes(spec, piece) || (axis == 0 && piece->index)) break;
        row *= piece_extent(piece, axis);
    }
    return row;
}

bool halo_piece_fits_in_place(const halo_spec *spec, const halo_piece *piece, halo_flow flow) {
    if (flow == HALO_FLOW_SEND
            ? halo_array_is_volatile(spec, piece->array)
            : piece->negate || piece->adds || piece->repeated || halo_array_combines(spec, piece->array))
        return false;
    return halo_piece_row(spec, piece) == halo_piece_count(piece);
}

int halo_piece_split(const halo_piece *piece, int64_t begin, int64_t end, halo_piece_part parts[HALO_MAX_RUN_BOXES]) {
    assert(begin >= 0 && begin < end && end <= halo_piece_count(piece));
    int64_t shape[HALO_MAX_DIMS];
    halo_run_box boxes[HALO_MAX_RUN_BOXES];
    halo_piece_shape(piece, shape);
    const int count = halo_run_split(piece->ndim, shape, begin, end, boxes);
    for (int b = 0; b < count; b++) {
        parts[b] = (halo_piece_part){.position = begin + boxes[b].position};
        for (int i = 0; i < piece->ndim; i++) {
            parts[b].box.first[piece->order[i]] = boxes[b].first[i];
            parts[b].box.count[piece->order[i]] = boxes[b].count[i];
        }
    }
    return count;
}
