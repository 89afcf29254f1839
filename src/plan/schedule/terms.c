#include "plan/schedule/terms.h"

/* A run of indices becomes a box if it has this many, and this share of its list, which bounds the copies. */
enum { SHORTEST_RUN = 32, MOST_RUNS = 32 };

halo_term halo_term_of(const halo_piece *piece, const halo_box *part, const halo_end *place) {
    halo_term term = {.array = piece->array,
                      .ndim = piece->ndim,
                      .base = piece->array,
                      .box = piece->box,
                      .index = piece->index,
                      .from = halo_end_advance(*place, piece->ndim, part),
                      .itself = piece->itself,
                      .added = piece->adds ? piece->added : NULL,
                      .key = {piece->key[0], piece->key[1]}};
    term.from.negate = piece->negate;
    for (int axis = 0; axis < piece->ndim; axis++) {
        if (piece->repeated >> axis & 1) {
            term.from.stride[axis] = 0;
            continue;
        }
        const bool flipped = piece->flipped >> axis & 1;
        term.box.first[axis] += flipped ? piece->box.count[axis] - halo_box_end(part, axis) : part->first[axis];
        term.box.count[axis] = part->count[axis];
        if (flipped) halo_end_flip(&term.from, axis, part->count[axis]);
    }
    return term;
}

/* The end of the run from `first`, up to `end`, in which an index takes equal steps. */
static int64_t run_end(const int64_t *index, int64_t first, int64_t end) {
    if (!index || end - first <= 2) return end;
    int64_t at = first + 2;
    while (at < end && index[at] - index[at - 1] == index[first + 1] - index[first]) at++;
    return at;
}

static bool is_run(const halo_copy *copy, int64_t at) {
    bool steady = run_end(copy->to.index, at - 2, at + 1) == at + 1;
    for (int i = 0; steady && i < copy->nfrom; i++) steady = run_end(copy->from[i].index, at - 2, at + 1) == at + 1;
    return steady;
}

/* Turns an index that takes equal steps into a stride, and copies any other to the pool. */
static halo_status settle_index(halo_end *end, int64_t count, halo_pool *pool) {
    if (!end->index) return HALO_OK;
    if (run_end(end->index, 0, count) < count) {
        end->index = halo_pool_copy(pool, end->index, (size_t)count, sizeof *end->index);
        return end->index ? HALO_OK : HALO_ERR_MEMORY;
    }
    end->offset += end->index[0] * end->stride[0];
    if (count > 1) end->stride[0] *= end->index[1] - end->index[0];
    end->index = NULL;
    return HALO_OK;
}

static halo_status emit_range(halo_copy_list *list, halo_pool *pool, const halo_copy *copy, int64_t first,
                              int64_t end) {
    if (first == end) return HALO_OK;
    HALO_TRY(halo_copy_append(list, pool, copy));
    halo_copy *own = &list->items[list->count - 1];
    halo_copy_narrow(own, 0, first, end - first);
    const int64_t *destinations = own->to.index;
    HALO_TRY(settle_index(&own->to, end - first, pool));
    for (int i = 0; i < own->nfrom; i++) {
        if (own->to.index && own->from[i].index == destinations)
            own->from[i].index = own->to.index;
        else
            HALO_TRY(settle_index(&own->from[i], end - first, pool));
    }
    halo_copy_simplify(own);
    return HALO_OK;
}

/*
 * A run that starts at `first` must hold `shortest` entries, so it is tested from the last of those backwards. An
 * uneven step there rules out every earlier start too, and an irregular list is crossed in a few dozen tests.
 */
halo_status halo_copy_emit(halo_copy_list *list, halo_pool *pool, const halo_copy *copy) {
    const int64_t count = copy->extent[0], shortest = halo_int_max(SHORTEST_RUN, count / MOST_RUNS);
    int64_t done = 0;
    for (int64_t first = halo_copy_is_indexed(copy) ? 0 : count; count - first >= shortest;) {
        int64_t end = first + shortest, at = end - 1;
        while (at >= first + 2 && is_run(copy, at)) at--;
        if (at >= first + 2) {
            first = at - 1;
            continue;
        }
        while (end < count && is_run(copy, end)) end++;
        HALO_TRY(emit_range(list, pool, copy, done, first));
        HALO_TRY(emit_range(list, pool, copy, first, end));
        first = done = end;
    }
    return emit_range(list, pool, copy, done, count);
}

halo_status halo_term_emit(const halo_spec *spec, halo_term *term, halo_copy_list *list, halo_pool *pool) {
    halo_copy copy = halo_copy_to(spec, term->array, &term->box, term->index);
    copy.nfrom = 1;
    copy.from = &term->from;
    halo_term_add_value(term, &copy);
    return halo_copy_emit(list, pool, &copy);
}

halo_status halo_schedule_add(halo_schedule *schedule, const halo_copy *copy) {
    bool local = true;
    for (int i = 0; i < copy->nfrom; i++) local = local && copy->from[i].slot < schedule->narrays;
    return halo_copy_emit(local ? &schedule->local : &schedule->unpack, &schedule->pool, copy);
}
