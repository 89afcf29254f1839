#include "plan/domain/shape.h"

#include "plan/domain/box.h"

#include <inttypes.h>

halo_status halo_shape_init(halo_shape *shape, int ndim, const int64_t cells[], const int periodic[]) {
    if (ndim < 1 || ndim > HALO_MAX_DIMS) return HALO_REFUSE("`ndim` is %d, not 1 to %d", ndim, HALO_MAX_DIMS);
    HALO_REQUIRE(cells);
    HALO_REQUIRE(periodic);
    *shape = (halo_shape){.ndim = ndim};
    for (int axis = 0; axis < ndim; axis++) {
        if (cells[axis] < 1 || cells[axis] > HALO_MAX_CELLS)
            return HALO_REFUSE("axis " HALO_INDEX "%d has %" PRId64 " cells, not 1 to 2^60", axis, cells[axis]);
        if (periodic[axis] != 0 && periodic[axis] != 1)
            return HALO_REFUSE("`periodic` is %d on axis " HALO_INDEX "%d, not 0 or 1", periodic[axis], axis);
        shape->cells[axis] = cells[axis];
        shape->periodic[axis] = periodic[axis];
    }
    return HALO_OK;
}

halo_status halo_block_check(int ndim, const int64_t cells[], int block, const int64_t first[], const int64_t count[]) {
    for (int axis = 0; axis < ndim; axis++)
        if (first[axis] < 0 || count[axis] < 0 || count[axis] > cells[axis] - first[axis])
            return HALO_REFUSE("block " HALO_INDEX "%d, with first " HALO_INDEX "%" PRId64 " and count %" PRId64
                               ", does not fit axis " HALO_INDEX "%d, of %" PRId64 " cells",
                               block, first[axis], count[axis], axis, cells[axis]);
    return HALO_OK;
}

halo_status halo_shape_check_blocks(const halo_shape *shape, int nblocks, const int64_t first[],
                                    const int64_t count[]) {
    if (nblocks < 0) return HALO_REFUSE("`nblocks` is %d, not 0 or more", nblocks);
    if (nblocks == 0) return HALO_OK;
    HALO_REQUIRE(first);
    HALO_REQUIRE(count);
    for (int block = 0; block < nblocks; block++, first += shape->ndim, count += shape->ndim)
        HALO_TRY(halo_block_check(shape->ndim, shape->cells, block, first, count));
    return HALO_OK;
}

halo_status halo_shape_check_end(const halo_shape *shape, int axis, halo_side side, int *end) {
    if (axis < 0 || axis >= shape->ndim)
        return HALO_REFUSE("`axis` is " HALO_INDEX "%d, but the grid has %d axes", axis, shape->ndim);
    if (side != HALO_SIDE_LOW && side != HALO_SIDE_HIGH)
        return HALO_REFUSE("`side` is %d, which is no halo_side", side);
    if (shape->periodic[axis])
        return HALO_REFUSE("axis " HALO_INDEX "%d is periodic, so it has no end for a wall or a fold", axis);
    *end = side == HALO_SIDE_HIGH;
    return HALO_OK;
}
