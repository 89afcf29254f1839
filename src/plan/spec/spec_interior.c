/* The interior of a block, whose stencil reads no ghost, and the rim around it. */
#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

/* How far the stencil reaches towards an end. */
static int reach(const halo_grid_field *grid, int axis, int end) {
    bool filled = grid->directions.count == 0;
    for (size_t i = 0; i < grid->directions.count; i++) {
        const halo_direction *direction = &grid->directions.items[i];
        filled = filled || (direction->count != 0 && direction->side[axis] == (end ? 1 : -1));
    }
    return filled ? grid->depth[end][axis] : 0;
}

/* A block's points and their interior, as indices into its view. */
static halo_status split_block(const halo_spec *spec, int field, int block, int *ndim, halo_box *points,
                               halo_box *interior) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find(spec, field, HALO_FIELD_GRID, "a field on a grid", &entry));
    if (block < 0 || block >= entry->info.narrays)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "`block` is " HALO_INDEX "%d, but this rank has %d blocks", block,
                         entry->info.narrays);
    const halo_grid_field *grid = entry->grid;
    *ndim = grid->ndim;
    *points = halo_grid_field_points(grid, block);
    *interior = halo_grid_field_core(grid, block);
    /* A move uses all of its field's cells, and in reverse writes all of its source's. */
    if (entry->source || (entry->is_source && spec->reverse)) interior->count[0] = 0;
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int64_t low = interior->first[axis] - points->first[axis] + reach(grid, axis, 0);
        interior->first[axis] = grid->width[0][axis] + halo_int_min(low, points->count[axis]);
        interior->count[axis] = halo_int_max(interior->count[axis] - reach(grid, axis, 0) - reach(grid, axis, 1), 0);
        points->first[axis] = grid->width[0][axis];
    }
    return HALO_OK;
}

static halo_status store_boxes(int ndim, const halo_box boxes[], int nboxes, int64_t first[], int64_t count[]) {
    HALO_REQUIRE(first);
    HALO_REQUIRE(count);
    for (int i = 0; i < nboxes * ndim; i++) {
        first[i] = boxes[i / ndim].first[i % ndim];
        count[i] = boxes[i / ndim].count[i % ndim];
    }
    return HALO_OK;
}

halo_status halo_spec_interior(const halo_spec *spec, int field, int block, int64_t first[], int64_t count[]) {
    int ndim;
    halo_box points, interior;
    halo_status status = split_block(spec, field, block, &ndim, &points, &interior);
    if (status == HALO_OK) status = store_boxes(ndim, &interior, 1, first, count);
    return halo_spec_blame(spec, field, status);
}

static halo_status rim(const halo_spec *spec, int field, int block, int *nboxes, int64_t first[], int64_t count[]) {
    HALO_REQUIRE(nboxes);
    int ndim;
    halo_box points, interior, shell[2 * HALO_MAX_DIMS];
    HALO_TRY(split_block(spec, field, block, &ndim, &points, &interior));
    const int found = halo_box_shell(ndim, &points, &interior, shell);
    HALO_TRY(store_boxes(ndim, shell, found, first, count));
    *nboxes = found;
    return HALO_OK;
}

halo_status halo_spec_rim(const halo_spec *spec, int field, int block, int *nboxes, int64_t first[], int64_t count[]) {
    return halo_spec_blame(spec, field, rim(spec, field, block, nboxes, first, count));
}
