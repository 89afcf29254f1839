#include "plan/spec/partners.h"

#include <stdio.h>
#include <string.h>

static halo_tuple points_of(int ndim, const int points[]) {
    static const char *const names[] = {"CENTER", "BOTH", "HIGH", "LOW"};
    halo_tuple words = {"("};
    for (int axis = 0; axis < ndim; axis++) {
        const size_t length = strlen(words.chars);
        (void)snprintf(words.chars + length, sizeof words - length, "%s%s", names[points[axis]],
                       axis + 1 < ndim ? ", " : ")");
    }
    return words;
}

static bool same_elements(const halo_spec_entry *a, const halo_spec_entry *b) {
    return a->type == b->type && a->nfurther == b->nfurther &&
           memcmp(a->further, b->further, (size_t)a->nfurther * sizeof a->further[0]) == 0;
}

static halo_status check_alike(const halo_spec *spec, int field, int partner) {
    const halo_spec_entry *own = spec->fields.items[field], *other = spec->fields.items[partner];
    const char *label = halo_entry_label(other);
    if (!same_elements(own, other))
        return HALO_REFUSE("it trades places with %s, but has type %s and further axes %s against its %s and %s", label,
                           halo_datatype_info(own->type)->name, halo_tuple_of(own->nfurther, own->further).chars,
                           halo_datatype_info(other->type)->name, halo_tuple_of(other->nfurther, other->further).chars);
    if (own->grid->shared != other->grid->shared)
        return HALO_REFUSE("it trades places with %s, which treats shared points in another way", label);
    if (own->grid->holders != other->grid->holders || other->is_source)
        return HALO_REFUSE("it trades places with %s, so both need a source on one grid, or neither", label);
    if (own->grid->domain != other->grid->domain)
        return HALO_REFUSE("it trades places with %s, but the grid got a join after one of them was added", label);
    for (int axis = 0; axis < own->grid->ndim; axis++)
        if (halo_spec_partner(spec, field, axis) != halo_spec_partner(spec, partner, axis))
            return HALO_REFUSE("it trades places with %s, which has another partner on axis " HALO_INDEX "%d", label,
                               axis);
    return HALO_OK;
}

static halo_status find_donor(const halo_spec *spec, int field, const halo_join *join, int *donor) {
    const int axis = spec->fields.items[field]->grid->vector_axis;
    *donor = axis < 0 ? field : halo_spec_partner(spec, field, join->to[axis]);
    if (*donor >= 0) return *donor == field ? HALO_OK : check_alike(spec, field, *donor);
    return HALO_REFUSE("join " HALO_INDEX "%d turns its axis " HALO_INDEX "%d into axis " HALO_INDEX
                       "%d, but it has no partner for that axis; name the components together",
                       join->number, axis, join->to[axis]);
}

static halo_status check_join(const halo_spec *spec, int field, const halo_join *join) {
    const halo_grid_field *grid = spec->fields.items[field]->grid;
    int donor, turned[HALO_PATCH_DIMS] = {0};
    HALO_TRY(find_donor(spec, field, join, &donor));
    const int *has = spec->fields.items[donor]->grid->staggered;
    for (int axis = 0; axis < grid->ndim; axis++) turned[join->to[axis]] = grid->staggered[axis];
    if (memcmp(turned, has, (size_t)grid->ndim * sizeof *has) != 0) {
        const halo_tuple own = points_of(grid->ndim, grid->staggered), needed = points_of(grid->ndim, turned);
        if (donor == field)
            return HALO_REFUSE("join " HALO_INDEX "%d turns its points %s into %s, and it has no partner with those; "
                               "make it a component of a vector or of a pair",
                               join->number, own.chars, needed.chars);
        return HALO_REFUSE("join " HALO_INDEX "%d turns its points %s into %s, but its partner, %s, has %s",
                           join->number, own.chars, needed.chars, halo_entry_label(spec->fields.items[donor]),
                           points_of(grid->ndim, has).chars);
    }
    const int axis = join->face.axis, end = join->face.end;
    if (join->sign[axis] < 0 && grid->staggered[axis] == (end ? HALO_POINTS_LOW : HALO_POINTS_HIGH))
        return HALO_REFUSE("join " HALO_INDEX "%d lies between two %s faces, so with the points %s neither patch holds "
                           "those on it; use HALO_POINTS_BOTH",
                           join->number, halo_end_name(end), points_of(grid->ndim, grid->staggered).chars);
    return HALO_OK;
}

static bool crosses_joins(const halo_spec_entry *entry) {
    const halo_grid_field *grid = entry->grid;
    bool asks = halo_grid_field_shares(grid) || grid->zero_pivots;
    for (int axis = 0; axis < grid->ndim; axis++) asks = asks || grid->depth[0][axis] > 0 || grid->depth[1][axis] > 0;
    return asks && !entry->is_source && halo_domain_has_patches(grid->domain);
}

halo_status halo_spec_check_partners(const halo_spec *spec, int field) {
    if (!crosses_joins(spec->fields.items[field])) return HALO_OK;
    const halo_domain *domain = spec->fields.items[field]->grid->domain;
    const halo_joins *joins = halo_domain_joins(domain);
    for (size_t i = 0; i < joins->unlike.count; i++) HALO_TRY(check_join(spec, field, halo_joins_example(joins, i)));
    return HALO_OK;
}
