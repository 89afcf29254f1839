/* Adding a field on a grid, and its settings. */
#include "core/sort.h"
#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_empty_block(const halo_grid_field *grid, int block) {
    const halo_box cells = halo_block_box(halo_domain_block(grid->domain, block));
    return halo_box_is_empty(grid->ndim, &cells);
}

static halo_status read_layers(int ndim, const int lo[], const int hi[], int layers[2][HALO_MAX_DIMS]) {
    HALO_REQUIRE(lo);
    const int *given[] = {lo, hi ? hi : lo};
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < ndim; axis++) {
            layers[end][axis] = given[end][axis];
            if (given[end][axis] < 0)
                return HALO_REFUSE("`%s` is %d on axis " HALO_INDEX "%d, not 0 or more", end ? "hi" : "lo",
                                   given[end][axis], axis);
        }
    }
    return HALO_OK;
}

/* The first view that is checked sets the field's type and further axes. */
static halo_status check_block_view(halo_spec_entry *entry, int block, const halo_view *view) {
    const halo_grid_field *grid = entry->grid;
    HALO_TRY(halo_spec_check_view(view));
    if (view->ndim < grid->ndim)
        return HALO_REFUSE("the view has %d axes, but the grid has %d", view->ndim, grid->ndim);
    const halo_box points = halo_grid_field_points(grid, block);
    for (int axis = 0; axis < grid->ndim; axis++) {
        const int64_t needed = points.count[axis] + grid->width[0][axis] + grid->width[1][axis];
        if (view->extent[axis] != needed)
            return HALO_REFUSE("the view has extent %" PRId64 " on axis " HALO_INDEX "%d, but needs %" PRId64
                               ": %d + %" PRId64 " %s + %d",
                               view->extent[axis], axis, needed, grid->width[0][axis], points.count[axis],
                               grid->staggered[axis] == HALO_POINTS_BOTH ? "staggered points" : "cells",
                               grid->width[1][axis]);
    }
    if (entry->type == 0) halo_spec_note_element(entry, view, grid->ndim);
    if (view->type != entry->type)
        return HALO_REFUSE("the view has type %s, but the field has %s", halo_datatype_info(view->type)->name,
                           halo_datatype_info(entry->type)->name);
    const int nfurther = view->ndim - grid->ndim;
    const int64_t *further = view->extent + grid->ndim;
    if (nfurther != entry->nfurther || memcmp(further, entry->further, (size_t)nfurther * sizeof *further) != 0)
        return HALO_REFUSE("the view has the further axes %s, but the field has %s",
                           halo_tuple_of(nfurther, further).chars,
                           halo_tuple_of(entry->nfurther, entry->further).chars);
    return HALO_OK;
}

static halo_status check_views(halo_spec_entry *entry, const halo_view views[]) {
    for (int block = 0; block < entry->info.narrays; block++) {
        if (is_empty_block(entry->grid, block)) continue;
        HALO_REQUIRE(views);
        const halo_status status = check_block_view(entry, block, &views[block]);
        if (status != HALO_OK) return HALO_FAIL(status, "block " HALO_INDEX "%d: %s", block, halo_error_get());
    }
    return HALO_OK;
}

static void store_views(const halo_spec_entry *entry, const halo_view views[], halo_array arrays[]) {
    for (int block = 0; block < entry->info.narrays; block++) {
        arrays[block].ignored = is_empty_block(entry->grid, block);
        if (!arrays[block].ignored) arrays[block].view = views[block];
    }
}

static halo_status read_points(halo_grid_field *grid, const int staggered[]) {
    for (int axis = 0; axis < grid->ndim; axis++) {
        if (staggered[axis] < HALO_POINTS_CENTER || staggered[axis] > HALO_POINTS_LOW)
            return HALO_REFUSE("`staggered` is %d on axis " HALO_INDEX "%d, which is no halo_points", staggered[axis],
                               axis);
        grid->staggered[axis] = staggered[axis];
        const int lean = halo_points_lean(staggered[axis]);
        const halo_join *fold = lean != 0 ? halo_domain_fold_at(grid->domain, axis, lean < 0) : NULL;
        if (fold && halo_pivot_is_inset(fold->pivot) && halo_domain_thinnest(grid->domain, axis) == 1)
            return HALO_REFUSE("axis " HALO_INDEX "%d has 1 cell, so all of its points lie beyond the fold", axis);
    }
    return HALO_OK;
}

static halo_status add_grid(halo_spec *spec, halo_grid_field *grid, const halo_view views[], const int staggered[],
                            const int lo[], const int hi[]) {
    if (grid->stencil != HALO_STENCIL_STAR && grid->stencil != HALO_STENCIL_BOX)
        return HALO_REFUSE("`stencil` is %d, which is no halo_stencil", grid->stencil);
    if (staggered) HALO_TRY(read_points(grid, staggered));
    HALO_TRY(read_layers(grid->ndim, lo, hi, grid->width));
    memcpy(grid->depth, grid->width, sizeof grid->depth);
    halo_spec_entry entry = {.info = {.kind = HALO_FIELD_GRID, .narrays = halo_domain_block_count(grid->domain)},
                             .grid = grid};
    HALO_TRY(halo_grid_field_check_images(grid, false));
    HALO_TRY(check_views(&entry, views));

    entry.grid = halo_pool_copy(&spec->pool, grid, 1, sizeof *grid);
    if (!entry.grid) return HALO_ERR_MEMORY;
    halo_array *arrays;
    HALO_TRY(halo_spec_append(spec, &entry, &arrays));
    store_views(&entry, views, arrays);
    (void)halo_domain_retain(grid->domain);
    return HALO_OK;
}

halo_status halo_spec_add_grid(halo_spec *spec, halo_domain *domain, int64_t grid_id, const halo_view views[],
                               const int staggered[], const int lo[], const int hi[], halo_stencil stencil) {
    halo_grid_field grid = {.domain = domain,
                            .id = grid_id,
                            .ndim = halo_domain_shape(domain)->ndim,
                            .stencil = stencil,
                            .vector_axis = -1,
                            .partners = {-1, -1, -1}};
    const int field = halo_spec_field_count(spec);
    return halo_spec_blame(spec, field, add_grid(spec, &grid, views, staggered, lo, hi));
}

static halo_status set_views(halo_spec *spec, int field, const halo_view views[]) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    HALO_TRY(check_views(entry, views));
    store_views(entry, views, spec->arrays.items + entry->info.first_array);
    return HALO_OK;
}

halo_status halo_spec_set_views(halo_spec *spec, int field, const halo_view views[]) {
    return halo_spec_blame(spec, field, set_views(spec, field, views));
}

static halo_status set_depth(halo_spec *spec, int field, const int lo[], const int hi[]) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    halo_grid_field *grid = entry->grid;
    int depth[2][HALO_MAX_DIMS] = {0};
    HALO_TRY(read_layers(grid->ndim, lo, hi, depth));
    for (int end = 0; end < 2; end++)
        for (int axis = 0; axis < grid->ndim; axis++)
            if (depth[end][axis] > grid->width[end][axis])
                return HALO_REFUSE("a depth of %d at the %s end of axis " HALO_INDEX
                                   "%d is more than the view's %d layers",
                                   depth[end][axis], halo_end_name(end), axis, grid->width[end][axis]);
    memcpy(grid->depth, depth, sizeof depth);
    return HALO_OK;
}

halo_status halo_spec_set_depth(halo_spec *spec, int field, const int lo[], const int hi[]) {
    return halo_spec_blame(spec, field, set_depth(spec, field, lo, hi));
}

static halo_status read_direction(const halo_grid_field *grid, const int direction[], halo_direction *read) {
    HALO_REQUIRE(direction);
    int64_t shown[HALO_MAX_DIMS];
    bool moves = false;
    for (int axis = 0; axis < grid->ndim; axis++) {
        if (direction[axis] < -1 || direction[axis] > 1)
            return HALO_REFUSE("`direction` is %d on axis " HALO_INDEX "%d, not -1, 0 or 1", direction[axis], axis);
        shown[axis] = read->side[axis] = direction[axis];
        moves = moves || direction[axis] != 0;
    }
    if (!moves) return HALO_REFUSE("`direction` is 0 on every axis");
    for (size_t i = 0; i < grid->directions.count; i++)
        if (memcmp(grid->directions.items[i].side, read->side, sizeof read->side) == 0)
            return HALO_REFUSE("the direction %s was added already", halo_tuple_of(grid->ndim, shown).chars);
    return HALO_OK;
}

/* Appends the direction once for each run of components; with none, once for an empty run. */
static halo_status add_runs(halo_spec_entry *entry, halo_direction run, const int components[], halo_keyed sorted[],
                            int count) {
    for (int i = 0; i < count; i++) {
        if (components[i] < 0)
            return HALO_REFUSE("`components` holds " HALO_INDEX "%d, not " HALO_INDEX "0 or more", components[i]);
        if (entry->type != 0 && components[i] >= entry->further[0])
            return HALO_REFUSE("`components` holds " HALO_INDEX "%d, but the first further axis has extent %" PRId64,
                               components[i], entry->further[0]);
        sorted[i].key = (uint64_t)components[i];
    }
    HALO_TRY(halo_sort_keyed(sorted, (size_t)count));
    run.count = 0;
    for (int i = 0; i < count; i++) {
        const int64_t component = (int64_t)sorted[i].key;
        if (component < run.first + run.count)
            return HALO_REFUSE("`components` holds " HALO_INDEX "%" PRId64 " twice", component);
        if (run.count > 0 && component > run.first + run.count) {
            HALO_TRY(HALO_PUSH(&entry->grid->directions, run));
            run.count = 0;
        }
        if (run.count++ == 0) run.first = component;
    }
    return HALO_PUSH(&entry->grid->directions, run);
}

static halo_status add_direction(halo_spec *spec, int field, const int direction[], int ncomponents,
                                 const int components[]) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    halo_direction all = {.count = -1};
    HALO_TRY(read_direction(entry->grid, direction, &all));
    if (!components) return HALO_PUSH(&entry->grid->directions, all);
    if (ncomponents < 0) return HALO_REFUSE("`ncomponents` is %d, not 0 or more", ncomponents);
    if (entry->type != 0 && entry->nfurther == 0) return HALO_REFUSE("its views have no further axis for `components`");

    const size_t before = entry->grid->directions.count;
    halo_keyed *sorted = halo_calloc((size_t)ncomponents, sizeof *sorted);
    const halo_status status = sorted ? add_runs(entry, all, components, sorted, ncomponents) : HALO_ERR_MEMORY;
    if (status != HALO_OK) entry->grid->directions.count = before;
    free(sorted);
    return status;
}

halo_status halo_spec_add_direction(halo_spec *spec, int field, const int direction[], int ncomponents,
                                    const int components[]) {
    return halo_spec_blame(spec, field, add_direction(spec, field, direction, ncomponents, components));
}

static halo_status set_shared(halo_spec *spec, int field, halo_shared shared) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    if ((unsigned)shared > HALO_SHARED_OWNER_BELOW)
        return HALO_REFUSE("`shared` is %d, which is no halo_shared", shared);
    if (shared == HALO_SHARED_SUM && entry->type == HALO_TYPE_BYTE) return HALO_REFUSE("type BYTE has no SUM");
    entry->grid->shared = shared;
    return HALO_OK;
}

halo_status halo_spec_set_shared(halo_spec *spec, int field, halo_shared shared) {
    return halo_spec_blame(spec, field, set_shared(spec, field, shared));
}

static halo_status set_antiperiodic(halo_spec *spec, int field, int axis) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    halo_grid_field *grid = entry->grid;
    if (axis < 0 || axis >= grid->ndim)
        return HALO_REFUSE("`axis` is " HALO_INDEX "%d, but the grid has %d axes", axis, grid->ndim);
    if (!halo_domain_shape(grid->domain)->periodic[axis])
        return HALO_REFUSE("axis " HALO_INDEX "%d of the grid is not periodic", axis);
    for (int face = 0; face < 2 * grid->ndim; face++) {
        const halo_join *fold = halo_domain_fold_at(grid->domain, face / 2, face % 2);
        if (fold && fold->along == axis)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                             "a fold runs along axis " HALO_INDEX "%d, so it cannot be antiperiodic", axis);
    }
    HALO_TRY(halo_entry_check_signed(entry, "an antiperiodic axis"));
    grid->antiperiodic |= (unsigned char)(1 << axis);
    return HALO_OK;
}

halo_status halo_spec_set_antiperiodic(halo_spec *spec, int field, int axis) {
    return halo_spec_blame(spec, field, set_antiperiodic(spec, field, axis));
}

halo_status halo_spec_set_zero_pivots(halo_spec *spec, int field, bool zero) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_blame(spec, field, halo_spec_find_grid(spec, field, &entry)));
    entry->grid->zero_pivots = zero;
    return HALO_OK;
}
