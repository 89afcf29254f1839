/* The single copy. An offer is its number of arrays, then a source for each fragment of the message. */
#include "plan/planning.h"
#include "plan/terms.h"

/* With shorter rows, the cache lines that cross between cores cost more than packing does. */
enum { SHORTEST_MEAN_ROW = 128 };

typedef struct {
    int narrays;
    int in_place; /* at the sender */
} offer;

/* Where a whole piece lies. A dense one has no strides, so that it can take the receiver's shape. */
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
static int list_arrays(const halo_planner *planner, const halo_parcel *parcel, int capacity, int arrays[]) {
    const halo_spec *spec = planner->spec;
    const halo_traffic *traffic = &planner->traffic[HALO_FLOW_SEND];
    int count = 0;
    int64_t rows = 0;
    for (size_t i = 0; i < parcel->count; i++) {
        const halo_fragment *fragment = &traffic->fragments.items[parcel->first + i];
        const halo_link *link = &traffic->links.items[fragment->link];
        const int64_t row = halo_link_row(spec, link);
        if (link->index || halo_array_combines(spec, link->array) ||
            (!link->same_shape && row < halo_link_count(link)) ||
            halo_link_view(spec, link)->memory != HALO_MEMORY_HOST)
            return 0;
        rows += (fragment->end - fragment->begin + row - 1) / row;
        if (place_in(arrays, count, link->array) < count) continue;
        if (count == capacity) return 0;
        arrays[count++] = link->array;
    }
    return rows <= parcel->bytes / SHORTEST_MEAN_ROW ? count : 0;
}

halo_status halo_planner_offer_direct(const halo_planner *planner, const halo_schedule *schedule, int send,
                                      int capacity, int arrays[], int *narrays, halo_mail *outbox) {
    const halo_traffic *traffic = &planner->traffic[HALO_FLOW_SEND];
    const halo_parcel *parcel = &traffic->parcels.items[send];
    const offer made = {list_arrays(planner, parcel, capacity, arrays), schedule->sends[send].array >= 0};
    *narrays = made.narrays;
    HALO_TRY(halo_mail_write(outbox, parcel->peer, &made, sizeof made));
    for (size_t i = 0; made.narrays > 0 && i < parcel->count; i++) {
        const halo_link *link = &traffic->links.items[traffic->fragments.items[parcel->first + i].link];
        const halo_end end = halo_link_end(planner->spec, link);
        source described = {place_in(arrays, made.narrays, link->array), !link->same_shape, end.offset, {0}};
        for (int axis = 0; axis < link->ndim; axis++) described.stride[axis] = end.stride[axis];
        HALO_TRY(halo_mail_write(outbox, parcel->peer, &described, sizeof described));
    }
    return HALO_OK;
}

static bool can_accept(const halo_planner *planner, const halo_parcel *parcel) {
    const halo_traffic *traffic = &planner->traffic[HALO_FLOW_RECV];
    for (size_t i = 0; i < parcel->count; i++) {
        const halo_link *link = &traffic->links.items[traffic->fragments.items[parcel->first + i].link];
        if (halo_array_combines(planner->spec, link->array) ||
            halo_link_view(planner->spec, link)->memory != HALO_MEMORY_HOST)
            return false;
    }
    return true;
}

static halo_status add_copies(const halo_spec *spec, const halo_link *link, const halo_fragment *fragment,
                              const source *from, int slot, halo_pool *pool, halo_copy_list *copies) {
    halo_end piece = halo_link_dense_end(spec, link, slot, from->offset);
    for (int axis = 0; !from->dense && axis < link->ndim; axis++) piece.stride[axis] = from->stride[axis];
    halo_piece_part parts[HALO_MAX_RUN_BOXES];
    const int count = halo_link_split(link, fragment->begin, fragment->end, parts);
    for (int i = 0; i < count; i++) {
        halo_term term = halo_term_of(link, &parts[i].box, &piece);
        HALO_TRY(halo_term_emit(spec, &term, copies, pool));
    }
    return HALO_OK;
}

halo_status halo_planner_accept_direct(const halo_planner *planner, const halo_schedule *schedule, int recv,
                                       halo_reader *letter, int first_slot, halo_pool *pool, halo_copy_list *copies,
                                       int *narrays, int64_t *span) {
    const halo_traffic *traffic = &planner->traffic[HALO_FLOW_RECV];
    const halo_parcel *parcel = &traffic->parcels.items[recv];
    offer made;
    HALO_TRY(halo_note_read(letter, &made, sizeof made));
    /* A message that arrives in place has no unpacking, which is what would gather the sender's rows. */
    const bool in_place = schedule->recvs[recv].array >= 0;
    *narrays = (made.in_place || !in_place) && can_accept(planner, parcel) ? made.narrays : 0;
    *span = INT64_MIN;
    for (size_t i = 0; made.narrays > 0 && i < parcel->count; i++) {
        source from;
        HALO_TRY(halo_note_read(letter, &from, sizeof from));
        if (*narrays == 0) continue;
        const halo_fragment *fragment = &traffic->fragments.items[parcel->first + i];
        const halo_link *link = &traffic->links.items[fragment->link];
        if (in_place)
            *span = from.offset + fragment->begin * halo_link_element_bytes(planner->spec, link);
        else
            HALO_TRY(add_copies(planner->spec, link, fragment, &from, first_slot + from.array, pool, copies));
    }
    return HALO_OK;
}
