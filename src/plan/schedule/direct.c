/* An offer is its number of arrays, then a source for each fragment of the message. */
#include "plan/schedule/direct.h"

#include "plan/match/notes.h"
#include "plan/schedule/terms.h"

#include <assert.h>

/* With shorter rows, the cache lines that cross between cores cost more than packing does. */
enum { SHORTEST_MEAN_ROW = 64 };

typedef struct {
    int narrays;
    int in_place; /* at the sender */
} offer;

/* Where a whole piece lies, by its axes of travel. A dense one has no strides, so that it can take the receiver's
 * shape. */
typedef struct {
    int array, dense;
    int64_t offset, stride[HALO_MAX_DIMS];
} source;

static int place_in(const int arrays[], int count, int array) {
    int place = 0;
    while (place < count && arrays[place] != array) place++;
    return place;
}

/* The number of arrays that a message lies in, or 0 if it is not to be offered. */
static int list_arrays(const halo_spec *spec, const halo_traffic *traffic, const halo_contents *contents, int capacity,
                       int arrays[]) {
    int count = 0;
    int64_t rows = 0;
    for (size_t i = 0; i < contents->count; i++) {
        const halo_fragment *fragment = &traffic->fragments.items[contents->first + i];
        const halo_piece *piece = &traffic->pieces.items[fragment->piece];
        const int64_t row = halo_piece_row(spec, piece);
        if (piece->index || halo_array_combines(spec, piece->array) ||
            (!piece->same_shape && row < halo_piece_count(piece)) ||
            halo_piece_view(spec, piece)->memory != HALO_MEMORY_HOST)
            return 0;
        rows += (fragment->end - fragment->begin + row - 1) / row;
        if (place_in(arrays, count, piece->array) < count) continue;
        if (count == capacity) return 0;
        arrays[count++] = piece->array;
    }
    return rows <= contents->bytes / SHORTEST_MEAN_ROW ? count : 0;
}

halo_status halo_direct_offer(const halo_spec *spec, const halo_traffic *traffic, const halo_schedule *schedule,
                              int send, int capacity, int arrays[], int *narrays, halo_mail *outbox) {
    const halo_contents *contents = &traffic->messages.items[send];
    const offer made = {list_arrays(spec, traffic, contents, capacity, arrays), schedule->sends[send].array >= 0};
    *narrays = made.narrays;
    HALO_TRY(halo_mail_write(outbox, contents->peer, &made, sizeof made));
    for (size_t i = 0; made.narrays > 0 && i < contents->count; i++) {
        const halo_piece *piece = &traffic->pieces.items[traffic->fragments.items[contents->first + i].piece];
        const halo_end end = halo_piece_end(spec, piece);
        source described = {place_in(arrays, made.narrays, piece->array), !piece->same_shape, end.offset, {0}};
        for (int axis = 0; axis < piece->ndim; axis++) described.stride[axis] = end.stride[piece->order[axis]];
        HALO_TRY(halo_mail_write(outbox, contents->peer, &described, sizeof described));
    }
    return HALO_OK;
}

static bool can_accept(const halo_spec *spec, const halo_traffic *traffic, const halo_contents *contents) {
    for (size_t i = 0; i < contents->count; i++) {
        const halo_piece *piece = &traffic->pieces.items[traffic->fragments.items[contents->first + i].piece];
        if (halo_array_combines(spec, piece->array) || halo_piece_view(spec, piece)->memory != HALO_MEMORY_HOST)
            return false;
    }
    return true;
}

static halo_status add_copies(const halo_spec *spec, const halo_piece *piece, const halo_fragment *fragment,
                              const source *from, int slot, halo_pool *pool, halo_copy_list *copies) {
    halo_end place = halo_piece_dense_end(spec, piece, slot, from->offset);
    for (int axis = 0; !from->dense && axis < piece->ndim; axis++)
        place.stride[piece->order[axis]] = from->stride[axis];
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_piece_split(piece, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_term term = halo_term_of(piece, &parts[i].box, &place);
        HALO_TRY(halo_term_emit(spec, &term, copies, pool));
    }
    return HALO_OK;
}

halo_status halo_direct_accept(const halo_spec *spec, const halo_traffic *traffic, const halo_schedule *schedule,
                               int recv, halo_reader *letter, int first_slot, halo_pool *pool, halo_copy_list *copies,
                               int *narrays, int64_t *span) {
    const halo_contents *contents = &traffic->messages.items[recv];
    assert(recv >= 0 && recv < schedule->nrecvs);
    offer made;
    HALO_TRY(halo_note_read(letter, &made, sizeof made));
    /* A message that arrives in place has no unpacking, which is what would gather the sender's rows. */
    const bool in_place = schedule->recvs[recv].array >= 0;
    *narrays = (made.in_place || !in_place) && can_accept(spec, traffic, contents) ? made.narrays : 0;
    *span = INT64_MIN;
    for (size_t i = 0; made.narrays > 0 && i < contents->count; i++) {
        source from;
        HALO_TRY(halo_note_read(letter, &from, sizeof from));
        if (*narrays == 0) continue;
        const halo_fragment *fragment = &traffic->fragments.items[contents->first + i];
        const halo_piece *piece = &traffic->pieces.items[fragment->piece];
        if (in_place)
            *span = from.offset + fragment->begin * halo_piece_element_bytes(spec, piece);
        else
            HALO_TRY(add_copies(spec, piece, fragment, &from, first_slot + from.array, pool, copies));
    }
    return HALO_OK;
}
