/* The walls of a field on a grid, and its value for holes. */
#include "core/sorted.h"
#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

#include <inttypes.h>

static halo_status read_value(const halo_spec_entry *entry, const void *value, halo_value *read) {
    HALO_REQUIRE(value);
    read->record = NULL;
    memcpy(read->bytes, value, (size_t)halo_datatype_info(entry->type)->size);
    return HALO_OK;
}

/* `cells` is the fewest on the axis, among the patches that get the wall. */
static halo_status read_wall(const halo_spec_entry *entry, int axis, int64_t cells, halo_wall wall, const void *value,
                             halo_value *read) {
    if ((unsigned)wall > HALO_WALL_MIRROR_VALUE) return HALO_REFUSE("`wall` is %d, which is no halo_wall", wall);
    if (halo_wall_is_odd(wall)) HALO_TRY(halo_entry_check_signed(entry, "an odd mirror"));
    if (wall == HALO_WALL_MIRROR_VALUE && entry->type == HALO_TYPE_F16)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "type F16 has no mirror about a value");
    if (halo_wall_is_inset(wall) && cells == 1)
        return HALO_REFUSE("axis " HALO_INDEX "%d has 1 cell, and a mirror through a centre needs 2", axis);
    return halo_wall_has_value(wall) ? read_value(entry, value, read) : HALO_OK;
}

static halo_status find_end(const halo_grid_field *grid, int axis, halo_side side, int *end) {
    HALO_TRY(halo_shape_check_end(halo_domain_shape(grid->domain), axis, side, end));
    if (!halo_domain_fold_at(grid->domain, axis, *end)) return HALO_OK;
    return HALO_REFUSE("the %s end of axis " HALO_INDEX "%d is folded, so it has no wall", halo_end_name(*end), axis);
}

static halo_status set_wall(halo_spec *spec, int field, int axis, halo_side side, halo_wall wall, const void *value) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    halo_grid_field *grid = entry->grid;
    int end;
    HALO_TRY(find_end(grid, axis, side, &end));
    HALO_TRY(
        read_wall(entry, axis, halo_domain_thinnest(grid->domain, axis), wall, value, &grid->wall_value[end][axis]));
    grid->wall[end][axis] = wall;
    return HALO_OK;
}

static halo_status set_patch_wall(halo_spec *spec, int field, int patch, int axis, halo_side side, halo_wall wall,
                                  const void *value) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    halo_grid_field *grid = entry->grid;
    if (!halo_domain_has_patches(grid->domain)) return HALO_REFUSE("its grid was not made of patches");
    HALO_TRY(halo_patch_check(halo_domain_patches(grid->domain)->count, patch));
    halo_patch_wall added = {.face = {patch, axis, 0}, .wall = wall};
    HALO_TRY(find_end(grid, axis, side, &added.face.end));
    HALO_TRY(read_wall(entry, axis, halo_domain_cells(grid->domain, patch)[axis], wall, value, &added.value));
    size_t place;
    if (!halo_grid_field_find_wall(grid, added.face, &place)) return HALO_INSERT(&grid->patch_walls, place, added);
    grid->patch_walls.items[place] = added;
    return HALO_OK;
}

halo_status halo_spec_set_patch_wall(halo_spec *spec, int field, int patch, int axis, halo_side side, halo_wall wall,
                                     const void *value) {
    return halo_spec_blame(spec, field, set_patch_wall(spec, field, patch, axis, side, wall, value));
}

halo_status halo_spec_set_wall(halo_spec *spec, int field, int axis, halo_side side, halo_wall wall,
                               const void *value) {
    return halo_spec_blame(spec, field, set_wall(spec, field, axis, side, wall, value));
}

static halo_status set_hole(halo_spec *spec, int field, const void *value) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    HALO_TRY(read_value(entry, value, &entry->grid->hole_value));
    entry->grid->fills_holes = true;
    return HALO_OK;
}

halo_status halo_spec_set_hole(halo_spec *spec, int field, const void *value) {
    return halo_spec_blame(spec, field, set_hole(spec, field, value));
}

/* A rank with no cells knows no type, and fills nothing. */
static halo_status keep_record(halo_spec *spec, const halo_spec_entry *entry, size_t bytes, const void *record,
                               const unsigned char **kept) {
    HALO_REQUIRE(record);
    if (bytes == 0) return HALO_REFUSE("`bytes` is 0, not 1 or more");
    if (entry->type == 0) return HALO_OK;
    if (entry->type != HALO_TYPE_BYTE || entry->nfurther == 0)
        return HALO_REFUSE("a record needs type BYTE and a further axis, but it has type %s and %d further axes",
                           halo_datatype_info(entry->type)->name, entry->nfurther);
    const int64_t extent = entry->further[entry->nfurther - 1];
    if (bytes != (size_t)extent)
        return HALO_REFUSE("the value has %zu bytes, but the field's records have %" PRId64, bytes, extent);
    *kept = halo_pool_copy(&spec->pool, record, bytes, 1);
    return *kept ? HALO_OK : HALO_ERR_MEMORY;
}

static halo_status set_wall_record(halo_spec *spec, int field, int axis, halo_side side, size_t bytes,
                                   const void *record) {
    halo_spec_entry *entry;
    const unsigned char *kept = NULL;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    HALO_TRY(keep_record(spec, entry, bytes, record, &kept));
    HALO_TRY(set_wall(spec, field, axis, side, HALO_WALL_CONSTANT, record));
    entry->grid->wall_value[side == HALO_SIDE_HIGH][axis].record = kept;
    return HALO_OK;
}

halo_status halo_spec_set_wall_record(halo_spec *spec, int field, int axis, halo_side side, size_t bytes,
                                      const void *record) {
    return halo_spec_blame(spec, field, set_wall_record(spec, field, axis, side, bytes, record));
}

static halo_status set_hole_record(halo_spec *spec, int field, size_t bytes, const void *record) {
    halo_spec_entry *entry;
    HALO_TRY(halo_spec_find_grid(spec, field, &entry));
    HALO_TRY(keep_record(spec, entry, bytes, record, &entry->grid->hole_value.record));
    entry->grid->fills_holes = true;
    return HALO_OK;
}

halo_status halo_spec_set_hole_record(halo_spec *spec, int field, size_t bytes, const void *record) {
    return halo_spec_blame(spec, field, set_hole_record(spec, field, bytes, record));
}
