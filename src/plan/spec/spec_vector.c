/* Fields that are the components of a vector or of a pair. */
#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

static halo_status check_role(const halo_spec_entry *entry, int axis, bool pair) {
    const halo_grid_field *grid = entry->grid;
    if (grid->vector_axis >= 0 && grid->vector_axis != axis)
        return HALO_REFUSE("it points along axis " HALO_INDEX "%d already, not along axis " HALO_INDEX "%d",
                           grid->vector_axis, axis);
    if (grid->vector_axis >= 0 && grid->is_pair != pair)
        return HALO_REFUSE("it cannot be a component both of a vector and of a pair");
    return pair ? HALO_OK : halo_entry_check_signed(entry, "a vector");
}

static halo_status set_component(halo_spec *spec, int field, int axis, bool pair) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    if (axis < 0 || axis >= entry->grid->ndim)
        return HALO_REFUSE("`axis` is " HALO_INDEX "%d, but the grid has %d axes", axis, entry->grid->ndim);
    HALO_TRY(check_role(entry, axis, pair));
    entry->grid->is_pair = pair;
    entry->grid->vector_axis = axis;
    return HALO_OK;
}

halo_status halo_spec_set_component(halo_spec *spec, int field, int axis) {
    return halo_spec_blame(spec, field, set_component(spec, field, axis, false));
}

halo_status halo_spec_set_pair_component(halo_spec *spec, int field, int axis) {
    return halo_spec_blame(spec, field, set_component(spec, field, axis, true));
}

static halo_status check_component(const halo_spec *spec, int count, const int fields[], int axis, bool pair) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, fields[axis], &entry));
    const halo_grid_field *grid = entry->grid;
    if (count > grid->ndim)
        return HALO_REFUSE("a %s of %d components does not fit a grid of %d axes", pair ? "pair" : "vector", count,
                           grid->ndim);
    for (int other = 0; other < axis; other++) {
        if (fields[other] < 0) continue;
        if (fields[other] == fields[axis])
            return HALO_REFUSE("it is both component " HALO_INDEX "%d and component " HALO_INDEX "%d", other, axis);
        if (spec->fields.items[fields[other]]->grid->id != grid->id)
            return HALO_REFUSE("it lies on another grid than %s", halo_spec_label(spec, fields[other]));
    }
    return check_role(entry, axis, pair);
}

static halo_status set_components(halo_spec *spec, int count, const int fields[], bool pair) {
    if (count < 0 || count > HALO_MAX_DIMS) return HALO_REFUSE("`count` is %d, not 0 to %d", count, HALO_MAX_DIMS);
    if (count > 0 && !fields) return HALO_REFUSE("`components` is NULL");
    for (int axis = 0; axis < count; axis++)
        if (fields[axis] >= 0)
            HALO_TRY(halo_spec_blame(spec, fields[axis], check_component(spec, count, fields, axis, pair)));
    for (int axis = 0; axis < count; axis++) {
        if (fields[axis] < 0) continue;
        halo_grid_field *grid = spec->fields.items[fields[axis]]->grid;
        grid->vector_axis = axis;
        grid->is_pair = pair;
        for (int other = 0; other < count && other < HALO_PATCH_DIMS; other++)
            if (other != axis && fields[other] >= 0) grid->partners[other] = fields[other];
    }
    return HALO_OK;
}

halo_status halo_spec_set_vector(halo_spec *spec, int count, const int fields[]) {
    return set_components(spec, count, fields, false);
}

halo_status halo_spec_set_pair(halo_spec *spec, int count, const int fields[]) {
    return set_components(spec, count, fields, true);
}
