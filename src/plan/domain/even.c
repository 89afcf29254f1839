/* A domain that is split evenly, with one block for each rank. Any block is found by arithmetic. */
#include "plan/domain/domain.h"
#include "plan/domain/parts.h"

#include <inttypes.h>

/* Copies `ranks`, which may be NULL, to `given`. `*full` says that no axis is free. */
static halo_status check_split(const halo_shape *shape, const int ranks[], int nranks, int64_t given[], bool *full) {
    int64_t product = 1, cells = 1;
    *full = true;
    for (int axis = 0; axis < shape->ndim; axis++) {
        given[axis] = ranks ? ranks[axis] : 0;
        if (given[axis] < 0)
            return HALO_REFUSE("`ranks` is %" PRId64 " on axis " HALO_INDEX "%d, not 0 or more", given[axis], axis);
        if (given[axis] == 0) *full = false;
        if (given[axis] > 0 && product <= nranks) product *= given[axis];
        if (__builtin_mul_overflow(cells, shape->cells[axis], &cells))
            return HALO_REFUSE("the number of cells, %s, overflows 2^63",
                               halo_tuple_of(shape->ndim, shape->cells).chars);
    }
    if (*full ? product == nranks : nranks % product == 0) return HALO_OK;
    return HALO_REFUSE("`ranks` is %s, whose product %s the %d ranks of the context",
                       halo_tuple_of(shape->ndim, given).chars, *full ? "is not" : "does not divide", nranks);
}

halo_status halo_domain_split(const halo_shape *shape, const int ranks[], halo_order order, int rank,
                              const halo_seating *seating, halo_domain **domain) {
    if (order != HALO_ORDER_C && order != HALO_ORDER_FORTRAN)
        return HALO_REFUSE("`order` is %d, which is no halo_order", order);
    int64_t given[HALO_MAX_DIMS];
    bool full;
    HALO_TRY(check_split(shape, ranks, seating->nranks, given, &full));
    const halo_seating in_rank_order = {seating->nranks, 1, 1, rank, NULL};
    if (full) seating = &in_rank_order;

    halo_placement placement;
    HALO_TRY(halo_placement_choose(shape, ranks ? ranks : (int[HALO_MAX_DIMS]){0}, order, seating, &placement));
    halo_domain *made = halo_domain_create(shape, 1);
    if (!made) return HALO_ERR_MEMORY;
    made->placement = placement;
    made->rank_at = seating->rank_at;
    int place[HALO_MAX_DIMS];
    halo_placement_place(&placement, seating->seat, place);
    made->blocks[0].rank = rank;
    halo_even_block(made, place, made->blocks[0].first, made->blocks[0].count);
    for (int axis = 0; axis < shape->ndim; axis++)
        made->orders[0] = made->orders[0] * halo_placement_blocks(&placement, axis) + place[axis];
    *domain = made;
    return HALO_OK;
}
