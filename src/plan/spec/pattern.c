/*
 * A pattern's field pretends to hold doubles, with one further axis of any length, so that every setter takes it as it
 * is. A field that follows it gets a copy of all its settings. Those that depend on the type are then set once more.
 */
#include "plan/spec/pattern.h"

#include "core/text.h"
#include "plan/spec/fields.h"
#include "plan/spec/spec.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Views of the right extents, with no memory behind them. */
static void imagine_views(const halo_domain *domain, const int points[], const int lo[], const int hi[],
                          halo_view views[]) {
    const int ndim = halo_domain_shape(domain)->ndim;
    for (int block = 0; block < halo_domain_block_count(domain); block++) {
        views[block] = (halo_view){.type = HALO_TYPE_F64, .memory = HALO_MEMORY_HOST, .ndim = ndim};
        for (int axis = 0; axis < ndim; axis++)
            views[block].extent[axis] = halo_domain_block(domain, block)->count[axis] +
                                        (points && points[axis] == HALO_POINTS_BOTH) + lo[axis] + hi[axis];
    }
}

halo_status halo_spec_make_pattern(halo_spec *spec, int number, halo_domain *domain, int64_t grid_id,
                                   const int points[], const int lo[], const int hi[], halo_stencil stencil) {
    HALO_REQUIRE(lo);
    halo_view *views = halo_calloc((size_t)halo_domain_block_count(domain), sizeof *views);
    if (!views) return HALO_ERR_MEMORY;
    imagine_views(domain, points, lo, hi ? hi : lo, views);
    const halo_status status = halo_spec_add_grid(spec, domain, grid_id, views, points, lo, hi, stencil);
    free(views);
    if (status != HALO_OK) {
        const char *after_label = strstr(halo_error_get(), ": ");
        return after_label ? HALO_FAIL(status, "%s", after_label + 2) : status;
    }
    halo_spec_entry *entry = spec->fields.items[0];
    entry->type = HALO_TYPE_F64;
    entry->nfurther = 1;
    entry->further[0] = INT_MAX;
    (void)snprintf(entry->number_label, sizeof entry->number_label, "pattern " HALO_INDEX "%d", number);
    return HALO_OK;
}

const halo_grid_field *halo_pattern_settings(const halo_spec *pattern) {
    return pattern->fields.items[0]->grid;
}

/* Only for a value that a half holds exactly. */
static bool to_half(double value, uint16_t *half) {
    enum { INFINITE = 0x7c00, QUIET = 0x200, SIGN = 0x8000, NORMAL = 1 << 10 };
    *half = signbit(value) ? SIGN : 0;
    if (!isfinite(value)) return *half |= isnan(value) ? INFINITE | QUIET : INFINITE, true;
    double units = (*half ? -value : value);
    if (units > 65504) return false;
    int exponent = 0;
    units *= 1 << 24;
    while (units >= 2 * NORMAL) units /= 2, exponent++;
    *half |= (uint16_t)(exponent * NORMAL + (int)units);
    return units == (int)units;
}

static bool to_integer(double value, const halo_type_info *type, unsigned char bytes[]) {
    const double half = (double)((uint64_t)1 << (8 * type->size - 1)),
                 least = type->kind == HALO_CLASS_SIGNED ? -half : 0;
    if (isnan(value) || value < least || value >= least + 2 * half) return false;
    const uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    switch (type->size) {
    case 1: bytes[0] = (uint8_t)bits; break;
    case 2: memcpy(bytes, &(uint16_t){(uint16_t)bits}, 2); break;
    case 4: memcpy(bytes, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(bytes, &bits, 8);
    }
    return value == (value < 0 ? (double)(int64_t)bits : (double)bits);
}

/* Turns a pattern's double into an element of the type. */
static halo_status convert(halo_datatype type, halo_value *value) {
    double given;
    memcpy(&given, value->bytes, sizeof given);
    memset(value->bytes, 0, sizeof value->bytes);
    bool fits = true;
    uint16_t half;
    if (type == HALO_TYPE_F64 || type == HALO_TYPE_C128) {
        memcpy(value->bytes, &given, sizeof given);
    } else if (type == HALO_TYPE_F32 || type == HALO_TYPE_C64) {
        fits = !isfinite(given) || (given <= FLT_MAX && given >= -FLT_MAX);
        if (fits) memcpy(value->bytes, &(float){(float)given}, sizeof(float));
    } else if (type == HALO_TYPE_F16) {
        fits = to_half(given, &half);
        memcpy(value->bytes, &half, sizeof half);
    } else {
        fits = to_integer(given, halo_datatype_info(type), value->bytes);
    }
    if (fits) return HALO_OK;
    return HALO_REFUSE("type %s cannot hold the pattern's value %g", halo_datatype_info(type)->name, given);
}

static halo_status copy_settings(halo_grid_field *grid, const halo_grid_field *pattern) {
    halo_grid_field like = *pattern, before = *grid;
    like.domain = grid->domain;
    HALO_TRY(halo_grid_field_copy(grid, &like));
    halo_grid_field_clear(&before);
    return HALO_OK;
}

static halo_status limit_depth(halo_grid_field *grid, int depth) {
    int most = 0;
    for (int end = 0; end < 2; end++) {
        for (int *layers = grid->depth[end]; layers < grid->depth[end] + grid->ndim; layers++) {
            if (*layers > most) most = *layers;
            if (*layers > depth) *layers = depth;
        }
    }
    return depth <= most ? HALO_OK : HALO_REFUSE("`depth` is %d, but the pattern has only %d layers", depth, most);
}

static halo_status suit_type(const halo_spec_entry *entry) {
    halo_grid_field *grid = entry->grid;
    for (size_t i = 0; i < grid->directions.count; i++) {
        const halo_direction *run = &grid->directions.items[i];
        if (run->count < 0) continue;
        if (entry->nfurther == 0) return HALO_REFUSE("its views have no further axis for the pattern's components");
        if (run->first + run->count > entry->further[0])
            return HALO_REFUSE("the pattern names component " HALO_INDEX "%" PRId64
                               ", but the first further axis has extent %" PRId64,
                               run->first + run->count - 1, entry->further[0]);
    }
    for (int end = 0; end < 2; end++)
        for (int axis = 0; axis < grid->ndim; axis++) HALO_TRY(convert(entry->type, &grid->wall_value[end][axis]));
    for (size_t i = 0; i < grid->patch_walls.count; i++)
        HALO_TRY(convert(entry->type, &grid->patch_walls.items[i].value));
    return convert(entry->type, &grid->hole_value);
}

static halo_status follow(halo_spec_entry *entry, const halo_spec_entry *pattern, int depth) {
    halo_text label = {0};
    halo_text_add(&label, "%s, like %s", entry->number_label, halo_entry_label(pattern));
    entry->name_label = label.chars;
    HALO_TRY(label.status);
    HALO_TRY(copy_settings(entry->grid, pattern->grid));
    if (depth >= 0) HALO_TRY(limit_depth(entry->grid, depth));
    /* A rank with no cells knows no type, and fills nothing. */
    return entry->type == 0 ? HALO_OK : suit_type(entry);
}

halo_status halo_spec_follow_pattern(halo_spec *spec, int field, const halo_spec *pattern, int depth) {
    halo_spec_entry *entry = spec->fields.items[field];
    HALO_TRY(halo_spec_blame(spec, field, follow(entry, pattern->fields.items[0], depth)));
    const halo_grid_field *grid = entry->grid;
    /* The grid may have gained a fold since, too. */
    for (int end = 0; end < 2; end++) {
        for (int axis = 0; axis < grid->ndim; axis++) {
            const halo_value value = grid->wall_value[end][axis];
            if (grid->wall[end][axis] != HALO_WALL_NONE)
                HALO_TRY(halo_spec_set_wall(spec, field, axis, end ? HALO_SIDE_HIGH : HALO_SIDE_LOW,
                                            grid->wall[end][axis], value.bytes));
        }
    }
    for (size_t i = 0; i < grid->patch_walls.count; i++) {
        const halo_patch_wall own = grid->patch_walls.items[i];
        HALO_TRY(halo_spec_set_patch_wall(spec, field, own.face.patch, own.face.axis,
                                          own.face.end ? HALO_SIDE_HIGH : HALO_SIDE_LOW, own.wall, own.value.bytes));
    }
    for (int axis = 0; axis < grid->ndim; axis++)
        if (grid->antiperiodic >> axis & 1) HALO_TRY(halo_spec_set_antiperiodic(spec, field, axis));
    if (grid->vector_axis >= 0 && !grid->is_pair) HALO_TRY(halo_spec_set_component(spec, field, grid->vector_axis));
    return halo_spec_set_shared(spec, field, grid->shared);
}

static bool continues(const halo_spec *spec, int field, const halo_view kinds[], size_t step) {
    const halo_grid_field *before = spec->fields.items[field - 1]->grid, *grid = spec->fields.items[field]->grid;
    const halo_view *is = &kinds[(size_t)field * step], *was = is - step;
    return before->vector_axis >= 0 && grid->vector_axis > before->vector_axis && grid->is_pair == before->is_pair &&
           is->type == was->type && is->ndim == was->ndim &&
           memcmp(is->extent + grid->ndim, was->extent + grid->ndim,
                  (size_t)(is->ndim - grid->ndim) * sizeof(int64_t)) == 0;
}

halo_status halo_spec_group_components(halo_spec *spec, const halo_view kinds[], size_t step) {
    halo_spec_entry *const *entries = spec->fields.items;
    for (int first = 0, end; first < (int)spec->fields.count; first = end) {
        for (end = first + 1; end < (int)spec->fields.count && continues(spec, end, kinds, step);) end++;
        if (end - first == 1) continue;
        int fields[HALO_MAX_DIMS];
        for (int axis = 0; axis < HALO_MAX_DIMS; axis++) fields[axis] = -1;
        for (int field = first; field < end; field++) fields[entries[field]->grid->vector_axis] = field;
        const halo_grid_field *grid = entries[first]->grid;
        HALO_TRY((grid->is_pair ? halo_spec_set_pair : halo_spec_set_vector)(spec, grid->ndim, fields));
    }
    return HALO_OK;
}
