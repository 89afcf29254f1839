/*
 * A piece travels in the memory order of the array that asked for it, and is cut into chunks along its slowest axes.
 * If one of those is the fastest axis at the other end, a chunk takes one element from each cache line there. So the
 * two fastest axes travel innermost, the sender's last: it packs whole rows, and the receiver turns them.
 *
 * From u[x][y][z] to v[z][y][x], the order (z, y, x) becomes (y, x, z). If a plane of x and z is larger than a chunk,
 * the piece is also split on z, into strips that make the chunks about square.
 */
#include "plan/schedule/turns.h"

#include <stdlib.h>

enum { MOST_STRIPS = 1 << 12 };

halo_turn_note halo_piece_turn(const halo_spec *spec, const halo_piece *piece, halo_flow flow) {
    if (!piece->bulk || !halo_array_entry(spec, piece->array)->grid) return (halo_turn_note){0};
    const halo_end end = halo_piece_end(spec, piece);
    int64_t shape[HALO_MAX_DIMS], shared_bytes = halo_piece_element_bytes(spec, piece);
    halo_piece_shape(piece, shape);
    for (int last = piece->ndim - 1; last > 0 && shared_bytes < HALO_CACHE_LINE; shared_bytes *= shape[last--]) {
        int fastest = last;
        for (int i = 0; shape[last] > 1 && i < last; i++)
            if (shape[i] > 1 && llabs(end.stride[piece->order[i]]) < llabs(end.stride[piece->order[fastest]]))
                fastest = i;
        if (fastest == last) continue;
        const int to = flow == HALO_FLOW_SEND ? last : last - 1;
        return (halo_turn_note){(unsigned char)fastest, (unsigned char)to, (unsigned char)last};
    }
    return (halo_turn_note){0};
}

/* How many elements of the innermost turned axis go into a strip. */
static int64_t strip_width(const halo_spec *spec, const halo_piece *piece, int64_t chunk) {
    const int last = piece->turn.last;
    int64_t shape[HALO_MAX_DIMS], room = chunk / halo_piece_element_bytes(spec, piece), side = 1;
    halo_piece_shape(piece, shape);
    for (int i = last + 1; i < piece->ndim; i++) room /= shape[i];
    while (side * side < room) side *= 2;
    const int64_t most = halo_int_max(side, room / shape[last - 1]);
    const int64_t strips = halo_int_min((shape[last] + most - 1) / most, MOST_STRIPS);
    return (shape[last] + strips - 1) / strips;
}

halo_status halo_piece_append_turned(const halo_spec *spec, const halo_piece *piece, int64_t chunk,
                                     halo_piece_list *pieces) {
    const halo_turn_note turn = piece->turn;
    if (turn.last == 0) return HALO_PUSH(pieces, *piece);
    halo_piece strip = *piece;
    strip.in_place = strip.peer_in_place = false;
    for (int i = turn.from; i < turn.to; i++) strip.order[i] = piece->order[i + 1];
    strip.order[turn.to] = piece->order[turn.from];

    const int axis = strip.order[turn.last];
    const int64_t width = strip_width(spec, &strip, chunk), extent = piece->box.count[axis];
    for (int64_t done = 0; done < extent; done += width) {
        const int64_t count = strip.box.count[axis] = halo_int_min(width, extent - done);
        strip.box.first[axis] = piece->box.first[axis] + (piece->flipped >> axis & 1 ? extent - done - count : done);
        HALO_TRY(HALO_PUSH(pieces, strip));
    }
    return HALO_OK;
}
