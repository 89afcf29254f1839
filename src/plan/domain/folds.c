#include "plan/domain/folds.h"

#include <inttypes.h>

const halo_join *halo_joins_fold(const halo_joins *joins, int axis, int end) {
    const halo_join *join = halo_joins_any(joins, (halo_patch_face){0, axis, end});
    return join && join->pivot != 0 ? join : NULL;
}

static halo_status check_along(const halo_shape *shape, int along) {
    if (along < 0 || along >= shape->ndim)
        return HALO_REFUSE("`along` is " HALO_INDEX "%d, but the grid has %d axes", along, shape->ndim);
    if (!shape->periodic[along])
        return HALO_REFUSE("a fold runs along a periodic axis, and axis " HALO_INDEX "%d is not periodic", along);
    if (shape->cells[along] % 2 != 0)
        return HALO_REFUSE("a fold runs along an even number of cells, and axis " HALO_INDEX "%d has %" PRId64, along,
                           shape->cells[along]);
    return HALO_OK;
}

static halo_status check_other_folds(const halo_joins *joins, const halo_shape *shape, int axis, int end,
                                     halo_pivot pivot) {
    if (halo_joins_fold(joins, axis, end))
        return HALO_REFUSE("the %s end of axis " HALO_INDEX "%d is folded already", halo_end_name(end), axis);
    for (int other = 0; other < shape->ndim; other++)
        if (other != axis && (halo_joins_fold(joins, other, 0) || halo_joins_fold(joins, other, 1)))
            return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                             "axis " HALO_INDEX "%d cannot be folded: only one axis can, and axis " HALO_INDEX "%d is",
                             axis, other);
    const halo_join *opposite = halo_joins_fold(joins, axis, !end);
    if (shape->cells[axis] == 1 && halo_pivot_is_inset(pivot) && opposite && halo_pivot_is_inset(opposite->pivot))
        return HALO_REFUSE("axis " HALO_INDEX "%d has 1 cell, so both of its ends cannot turn about a centre", axis);
    return HALO_OK;
}

halo_status halo_joins_add_fold(halo_joins *joins, const halo_shape *shape, int axis, halo_side side, int along,
                                halo_pivot pivot) {
    int end;
    HALO_TRY(halo_shape_check_end(shape, axis, side, &end));
    if (pivot < HALO_PIVOT_CENTER || pivot > HALO_PIVOT_POLE)
        return HALO_REFUSE("`pivot` is %d, which is no halo_pivot", pivot);
    HALO_TRY(check_along(shape, along));
    HALO_TRY(check_other_folds(joins, shape, axis, end, pivot));

    halo_join fold = halo_join_identity((halo_patch_face){0, axis, end});
    const int inset = halo_pivot_is_inset(pivot);
    fold.pivot = pivot;
    fold.along = along;
    fold.line = end ? 2 * shape->cells[axis] - inset : inset;
    fold.sign[axis] = -1;
    fold.shift[axis] = 2 * fold.line;
    fold.sign[along] = pivot == HALO_PIVOT_POLE ? 1 : -1;
    fold.shift[along] = pivot == HALO_PIVOT_POLE ? shape->cells[along] : pivot == HALO_PIVOT_CENTER ? 2 : 0;
    /* Longitude rises on both sides of a pole, but east points the opposite way in space. */
    fold.negated = (unsigned char)(1 << axis | 1 << along);
    return halo_joins_add(joins, &fold, 1, NULL);
}
