#include "plan/spec/sources.h"

#include <string.h>

static halo_status set_source(halo_spec_entry *entry, halo_spec_entry *source) {
    if (entry == source) return HALO_REFUSE("it cannot be its own source");
    if (entry->info.kind != HALO_FIELD_GRID && entry->info.kind != HALO_FIELD_NUMBERED)
        return HALO_REFUSE("it is neither a field on a grid nor a numbered one, so it can have no source");
    if (source->info.kind != entry->info.kind)
        return HALO_REFUSE("it is %s, but its source, %s, is not", entry->grid ? "a field on a grid" : "numbered",
                           halo_entry_label(source));
    if (entry->source && entry->source != source)
        return HALO_REFUSE("it has a source already: %s", halo_entry_label(entry->source));
    if (entry->is_source || source->source)
        return HALO_REFUSE("with %s as its source, %s would be both read and written", halo_entry_label(source),
                           halo_entry_label(entry->is_source ? entry : source));
    entry->source = source;
    source->is_source = true;
    if (entry->grid) entry->grid->holders = source->grid->domain;
    return HALO_OK;
}

halo_status halo_spec_set_source(halo_spec *spec, int field, int source) {
    spec->fields.items[source]->number = source;
    return halo_spec_blame(spec, field, set_source(spec->fields.items[field], spec->fields.items[source]));
}

bool halo_spec_has_source(const halo_spec *spec) {
    for (size_t field = 0; field < spec->fields.count; field++)
        if (spec->fields.items[field]->source) return true;
    return false;
}

static halo_tuple staggering_of(const halo_grid_field *grid) {
    int64_t points[HALO_MAX_DIMS];
    for (int axis = 0; axis < grid->ndim; axis++) points[axis] = grid->staggered[axis];
    return halo_tuple_of(grid->ndim, points);
}

static halo_status check_grids(const halo_grid_field *own, const halo_grid_field *theirs, const char *source) {
    const halo_shape *a = halo_domain_shape(own->domain), *b = halo_domain_shape(theirs->domain);
    if (a->ndim != b->ndim || memcmp(a->cells, b->cells, (size_t)a->ndim * sizeof a->cells[0]) != 0)
        return HALO_REFUSE("its grid has the cells %s, but that of its source, %s, has %s",
                           halo_tuple_of(a->ndim, a->cells).chars, source, halo_tuple_of(b->ndim, b->cells).chars);
    if (!halo_domain_same_cells(own->domain, theirs->domain))
        return HALO_REFUSE("the %d patches of its grid do not have the cells of the %d of its source, %s",
                           halo_domain_patches(own->domain)->count, halo_domain_patches(theirs->domain)->count, source);
    if (memcmp(own->staggered, theirs->staggered, (size_t)own->ndim * sizeof own->staggered[0]) != 0)
        return HALO_REFUSE("it is staggered as %s, but its source, %s, as %s", staggering_of(own).chars, source,
                           staggering_of(theirs).chars);
    if (own->shared == HALO_SHARED_SUM)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "it has a source, so its shared points cannot be summed");
    return HALO_OK;
}

halo_status halo_spec_check_source(const halo_spec_entry *entry) {
    const halo_spec_entry *source = entry->source;
    if (!source) return HALO_OK;
    const char *label = halo_entry_label(source);
    if (entry->grid) HALO_TRY(check_grids(entry->grid, source->grid, label));
    /* A rank that holds only one of the two leaves these to the comparison of facts. */
    if (entry->type == 0 || source->type == 0) return HALO_OK;
    if (entry->type != source->type)
        return HALO_REFUSE("it has type %s, but its source, %s, has %s", halo_datatype_info(entry->type)->name, label,
                           halo_datatype_info(source->type)->name);
    if (entry->nfurther != source->nfurther ||
        memcmp(entry->further, source->further, (size_t)entry->nfurther * sizeof entry->further[0]) != 0)
        return HALO_REFUSE("it has the further axes %s, but its source, %s, has %s",
                           halo_tuple_of(entry->nfurther, entry->further).chars, label,
                           halo_tuple_of(source->nfurther, source->further).chars);
    return HALO_OK;
}

void halo_spec_stand_alone(halo_spec *spec, int field) {
    halo_grid_field *grid = spec->fields.items[field]->grid;
    bool may_turn = grid->vector_axis >= 0;
    for (int axis = 0; axis < grid->ndim; axis++) may_turn = may_turn || grid->staggered[axis] != grid->staggered[0];
    grid->shared = HALO_SHARED_KEEP;
    grid->zero_pivots = false;
    if (may_turn && halo_domain_has_patches(grid->domain)) memset(grid->depth, 0, sizeof grid->depth);
}
