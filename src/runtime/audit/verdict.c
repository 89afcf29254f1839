#include "runtime/audit/verdict.h"

#include "core/floats.h"
#include "plan/ghosts/holders.h"
#include "plan/ghosts/resolve.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    halo_finder finder;
    halo_stale *stale;
} search;

static halo_status note_owner(void *user, const halo_image *image, const halo_owner *owner, int64_t turn) {
    const search *s = user;
    (void)turn;
    if (!owner) return HALO_OK;
    const halo_box places = halo_image_places(s->finder.grid, image);
    s->stale->owner = owner->rank;
    s->stale->owner_patch = image->patch;
    memcpy(s->stale->owner_index, places.first, (size_t)s->finder.grid->ndim * sizeof places.first[0]);
    return HALO_OK;
}

static halo_status follow_image(void *user, const halo_image *image) {
    search *s = user;
    return image->effect.constant ? HALO_OK : halo_image_find_holders(&s->finder, image, note_owner, s);
}

static halo_status find_owner(const halo_spec *spec, halo_stale *stale) {
    const halo_spec_entry *entry = spec->fields.items[stale->array];
    const halo_grid_field *grid = entry->grid;
    stale->owner = MPI_PROC_NULL;
    stale->owner_patch = stale->patch;
    memcpy(stale->owner_index, stale->index, sizeof stale->index);
    halo_box point = {0};
    for (int axis = 0; axis < grid->ndim; axis++) point.first[axis] = stale->index[axis], point.count[axis] = 1;
    search s = {{.grid = grid, .type = entry->type}, stale};
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++)
        if (grid->partners[axis] >= 0) s.finder.partners[axis] = spec->fields.items[grid->partners[axis]]->grid;
    /* The values of walls are added on the way. */
    const halo_float_state floats = halo_floats_enter(HALO_ROUND_NEAREST);
    const halo_status status = halo_image_resolve(&s.finder, stale->patch, &point, follow_image, &s);
    halo_floats_leave(floats);
    halo_finder_clear(&s.finder);
    return status;
}

/* Key by key, the ranks that lack the least drop out. */
static halo_status elect(halo_group *group, const halo_stale *own, int *winner) {
    int64_t keys[HALO_STALE_KEYS + 1], least = 0;
    halo_stale_keys(own, keys);
    keys[HALO_STALE_KEYS] = group->rank;
    bool runs = own->count > 0;
    for (int i = 0; i <= HALO_STALE_KEYS; i++) {
        least = runs ? keys[i] : INT64_MAX;
        HALO_TRY(halo_group_reduce(group, &least, 1, MPI_INT64_T, MPI_MIN));
        runs = runs && least == keys[i];
    }
    *winner = (int)least;
    return HALO_OK;
}

halo_status halo_finding_share(halo_group *group, halo_status status, const halo_spec *spec, halo_finding *finding) {
    int64_t count = finding->stale.count;
    if (status == HALO_OK && count > 0) status = find_owner(spec, &finding->stale);
    HALO_TRY(halo_group_agree(group, status));
    HALO_TRY(halo_group_reduce(group, &count, 1, MPI_INT64_T, MPI_SUM));
    if (count == 0) return HALO_OK;
    int winner;
    HALO_TRY(elect(group, &finding->stale, &winner));
    HALO_TRY(halo_group_broadcast(group, finding, sizeof *finding, winner));
    finding->stale.count = count;
    finding->stale.rank = group->speaker = winner;
    return HALO_OK;
}

typedef struct {
    char chars[sizeof(halo_tuple) + 64];
} words;

static words say_value(const char *data, halo_datatype given) {
    const halo_type_info *type = halo_datatype_info(given);
    const int size = type->kind == HALO_CLASS_COMPLEX ? type->size / 2 : type->size, digits = size == 8 ? 17 : 9;
    const uint64_t bits = halo_load_bits(data, size), sign = UINT64_C(1) << (8 * size - 1);
    words said;
    if (type->kind == HALO_CLASS_COMPLEX)
        (void)snprintf(said.chars, sizeof said, "%.*g%+.*gi", digits, halo_load_real(data, size), digits,
                       halo_load_real(data + size, size));
    else if (type->kind == HALO_CLASS_REAL)
        (void)snprintf(said.chars, sizeof said, "%.*g", digits, halo_load_real(data, size));
    else if (type->kind == HALO_CLASS_SIGNED)
        (void)snprintf(said.chars, sizeof said, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else
        (void)snprintf(said.chars, sizeof said, "%" PRIu64, bits);
    return said;
}

static words say_place(bool has_patches, int ndim, const int64_t index[], int patch, int rank) {
    char within[32] = "";
    if (has_patches) (void)snprintf(within, sizeof within, " of patch " HALO_INDEX "%d", patch);
    words said;
    (void)snprintf(said.chars, sizeof said, "%s%s on rank %d", halo_tuple_of_indices(ndim, index).chars, within, rank);
    return said;
}

halo_status halo_finding_raise(const halo_spec *spec, const halo_finding *finding) {
    const halo_stale *stale = &finding->stale;
    const halo_spec_entry *entry = spec->fields.items[stale->array];
    const bool patches = halo_domain_has_patches(entry->grid->domain), owned = stale->owner != MPI_PROC_NULL;
    const words owner = say_place(patches, finding->ndim, stale->owner_index, stale->owner_patch, stale->owner);
    const halo_float_state floats = halo_floats_enter(HALO_ROUND_NEAREST);
    halo_error_set("%" PRId64 " %s stale; the first is %s, in %s: it holds %s, but should hold %s from %s%s",
                   stale->count, stale->count == 1 ? "ghost is" : "ghosts are",
                   say_place(patches, finding->ndim, stale->index, stale->patch, stale->rank).chars,
                   halo_entry_label(entry), say_value(finding->is, finding->type).chars,
                   say_value(finding->should_be, finding->type).chars,
                   owned ? "its owner, " : "a wall, a hole or a pivot", owned ? owner.chars : "");
    halo_floats_leave(floats);
    return HALO_ERR_STATE;
}
