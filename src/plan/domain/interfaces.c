#include "plan/domain/interfaces.h"

#include "plan/domain/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One of the two sides of an interface. */
typedef struct {
    const char *name; /* of its range */
    halo_patch_face face;
    const int64_t *cells, *first, *last;
} border;

typedef struct {
    char chars[3 * sizeof(halo_tuple)];
} words;

static words describe(int ndim, const border *b) {
    words text;
    (void)snprintf(text.chars, sizeof text, "`%s`, from %s to %s in patch " HALO_INDEX "%d,", b->name,
                   halo_tuple_of_indices(ndim, b->first).chars, halo_tuple_of_indices(ndim, b->last).chars,
                   b->face.patch);
    return text;
}

static halo_status find_face(int ndim, border *b) {
    int flat = 0;
    for (int axis = 0; axis < ndim; axis++) {
        if (halo_int_min(b->first[axis], b->last[axis]) < 0 ||
            halo_int_max(b->first[axis], b->last[axis]) > b->cells[axis])
            return HALO_REFUSE("%s leaves the patch, of %s cells", describe(ndim, b).chars,
                               halo_tuple_of(ndim, b->cells).chars);
        if (b->first[axis] != b->last[axis]) continue;
        flat++;
        b->face.axis = axis;
        b->face.end = b->first[axis] != 0;
    }
    if (flat != 1)
        return HALO_REFUSE("%s is no piece of a face: its nodes must agree on one axis, but do on %d",
                           describe(ndim, b).chars, flat);
    if (b->face.end && b->first[b->face.axis] != b->cells[b->face.axis])
        return HALO_REFUSE("%s is not on a face of the patch, of %s cells", describe(ndim, b).chars,
                           halo_tuple_of(ndim, b->cells).chars);
    return HALO_OK;
}

static halo_status read_border(const halo_joins *joins, const int64_t cells[], const char *name, int patch,
                               const int64_t range[], border *b) {
    HALO_TRY(halo_patch_check(joins->npatches, patch));
    *b = (border){name, {.patch = patch}, cells + (size_t)patch * (size_t)joins->ndim, range, range + joins->ndim};
    return find_face(joins->ndim, b);
}

static halo_status check_permutation(int ndim, const int64_t transform[]) {
    unsigned seen = 0;
    for (int axis = 0; axis < ndim; axis++)
        if (transform[axis] != 0 && llabs(transform[axis]) <= ndim) seen |= 1U << (llabs(transform[axis]) - 1);
    if (seen == (1U << ndim) - 1) return HALO_OK;
    return HALO_REFUSE("`transform` is %s, which is no signed permutation of 1 to %d",
                       halo_tuple_of(ndim, transform).chars, ndim);
}

static halo_status check_axes(int ndim, const border sides[2], const int64_t transform[]) {
    for (int axis = 0; axis < ndim; axis++) {
        const int to = (int)llabs(transform[axis]) - 1, sign = transform[axis] > 0 ? 1 : -1;
        const int64_t length = sides[0].last[axis] - sides[0].first[axis];
        const int64_t donor_length = sides[1].last[to] - sides[1].first[to];
        if (llabs(length) != llabs(donor_length))
            return HALO_REFUSE("%s and %s differ in size under `transform` %s: %lld cells on axis " HALO_INDEX
                               "%d meet %lld on the donor's axis " HALO_INDEX "%d",
                               describe(ndim, &sides[0]).chars, describe(ndim, &sides[1]).chars,
                               halo_tuple_of(ndim, transform).chars, llabs(length), axis, llabs(donor_length), to);
        /* What leaves through a high face and enters through a low one keeps its direction. */
        const bool along = length == 0 ? sides[0].face.end != sides[1].face.end : length == donor_length;
        if (along != (sign > 0))
            return HALO_REFUSE("`transform` is %s, but %s and %s make axis " HALO_INDEX
                               "%d run %s the donor's axis " HALO_INDEX "%d",
                               halo_tuple_of(ndim, transform).chars, describe(ndim, &sides[0]).chars,
                               describe(ndim, &sides[1]).chars, axis, along ? "along" : "against", to);
    }
    return HALO_OK;
}

static halo_join join_from(int ndim, const border *from, const border *onto, const int64_t transform[]) {
    halo_join join = halo_join_identity(from->face);
    join.donor = onto->face.patch;
    join.line = 2 * from->first[from->face.axis];
    for (int axis = 0; axis < ndim; axis++) {
        const int to = (int)llabs(transform[axis]) - 1, sign = transform[axis] > 0 ? 1 : -1;
        join.to[axis] = (signed char)to;
        join.sign[axis] = (signed char)sign;
        join.shift[axis] = 2 * (onto->first[to] - sign * from->first[axis]);
        if (sign < 0) join.negated |= (unsigned char)(1 << axis);
        if (axis == from->face.axis) continue;
        join.span.low[axis] = 2 * halo_int_min(from->first[axis], from->last[axis]);
        join.span.high[axis] = 2 * halo_int_max(from->first[axis], from->last[axis]);
    }
    return join;
}

static bool same_face(const halo_join *a, const halo_join *b) {
    return a->face.patch == b->face.patch && a->face.axis == b->face.axis && a->face.end == b->face.end;
}

/* A face that is laid on itself back to front, as a wake cut may be, is its own way back. */
static bool is_same_join(const halo_join *a, const halo_join *b) {
    return same_face(a, b) && memcmp(&a->span, &b->span, sizeof a->span) == 0 &&
           memcmp(a->shift, b->shift, sizeof a->shift) == 0 && memcmp(a->to, b->to, sizeof a->to) == 0 &&
           a->negated == b->negated;
}

static bool overlap(const halo_join *a, const halo_join *b) {
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++)
        if (a->span.high[axis] <= b->span.low[axis] || b->span.high[axis] <= a->span.low[axis]) return false;
    return same_face(a, b);
}

static halo_status keep_number(void *user, const halo_join *join) {
    *(int *)user = join->number;
    return HALO_OK;
}

static halo_status check_vacant(const halo_joins *joins, const halo_join *join, const border *b) {
    halo_bounds inside = join->span;
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++) inside.low[axis]++, inside.high[axis]--;
    int other = -1;
    HALO_TRY(halo_joins_search(joins, join->face, &inside, keep_number, &other));
    if (other < 0) return HALO_OK;
    return HALO_REFUSE("%s overlaps join " HALO_INDEX "%d on the %s face of axis " HALO_INDEX
                       "%d; one call joins both ways",
                       describe(joins->ndim, b).chars, other, halo_end_name(join->face.end), join->face.axis);
}

static halo_status add_both_ways(halo_joins *joins, const border sides[2], const halo_interface *given) {
    int64_t inverse[HALO_PATCH_DIMS] = {0};
    for (int axis = 0; axis < joins->ndim; axis++)
        inverse[llabs(given->transform[axis]) - 1] = given->transform[axis] > 0 ? axis + 1 : -(axis + 1);
    halo_join ways[] = {join_from(joins->ndim, &sides[0], &sides[1], given->transform),
                        join_from(joins->ndim, &sides[1], &sides[0], inverse)};
    const int count = is_same_join(&ways[0], &ways[1]) ? 1 : 2;
    if (count == 2 && overlap(&ways[0], &ways[1]))
        return HALO_REFUSE("%s and %s overlap on one face", describe(joins->ndim, &sides[0]).chars,
                           describe(joins->ndim, &sides[1]).chars);
    for (int i = 0; i < count; i++) {
        ways[i].number = (int)joins->interfaces.count;
        HALO_TRY(check_vacant(joins, &ways[i], &sides[i]));
    }
    return halo_joins_add(joins, ways, count, given);
}

static halo_status add_interface(halo_joins *joins, const int64_t cells[], int patch, const int64_t range[], int donor,
                                 const int64_t donor_range[], const int transform[]) {
    HALO_REQUIRE(range);
    HALO_REQUIRE(donor_range);
    HALO_REQUIRE(transform);
    const int ndim = joins->ndim;
    halo_interface given = {.patch = patch, .donor = donor};
    for (int i = 0; i < 2 * ndim; i++) {
        given.range[i / ndim][i % ndim] = range[i];
        given.donor_range[i / ndim][i % ndim] = donor_range[i];
        given.transform[i % ndim] = transform[i % ndim];
    }
    border sides[2];
    HALO_TRY(read_border(joins, cells, "range", patch, range, &sides[0]));
    HALO_TRY(read_border(joins, cells, "donor_range", donor, donor_range, &sides[1]));
    HALO_TRY(check_permutation(ndim, given.transform));
    HALO_TRY(check_axes(ndim, sides, given.transform));
    return add_both_ways(joins, sides, &given);
}

halo_status halo_joins_add_interface(halo_joins *joins, const int64_t cells[], int patch, const int64_t range[],
                                     int donor, const int64_t donor_range[], const int transform[]) {
    const halo_status status = add_interface(joins, cells, patch, range, donor, donor_range, transform);
    if (status == HALO_OK) return status;
    halo_error_set("join " HALO_INDEX "%zu, of patch " HALO_INDEX "%d to patch " HALO_INDEX "%d: %s",
                   joins->interfaces.count, patch, donor, halo_error_get());
    return halo_failure_keep(&joins->refusal, status);
}

static halo_status check_cube(const halo_joins *joins, const int64_t cells[]) {
    const int ndim = joins->ndim;
    if (joins->npatches != 6 || ndim < 2)
        return HALO_REFUSE("a cube has 6 patches of 2 or 3 axes, but the grid has %d of %d", joins->npatches, ndim);
    for (int i = 0; i < 6 * ndim; i++)
        if (cells[i] != cells[i % ndim == 2 ? 2 : 0])
            return HALO_REFUSE(
                "a cube's patches are square and alike, but patch " HALO_INDEX "%d has %s cells, and the first has %s",
                i / ndim, halo_tuple_of(ndim, cells + (size_t)(i - i % ndim)).chars, halo_tuple_of(ndim, cells).chars);
    return HALO_OK;
}

/*
 * The panels form a staircase: each is joined to the next without a turn, to the east if it is even and to the north if
 * it is odd. Its other high face is joined to the panel after that, with a quarter turn.
 */
halo_status halo_joins_add_cube(halo_joins *joins, const int64_t cells[]) {
    HALO_TRY(check_cube(joins, cells));
    const int ndim = joins->ndim;
    for (int edge = 0; edge < 12; edge++) {
        const int panel = edge / 2, turned = edge % 2, normal = (panel + turned) % 2, lateral = !normal;
        int64_t range[2 * HALO_PATCH_DIMS] = {0}, donor_range[2 * HALO_PATCH_DIMS] = {0};
        int transform[] = {1, 2, 3};
        range[normal] = range[ndim + normal] = range[ndim + lateral] = cells[0];
        donor_range[turned ? normal : ndim + lateral] = cells[0];
        if (turned) transform[normal] = lateral + 1, transform[lateral] = -(normal + 1);
        if (ndim == 3) range[5] = donor_range[5] = cells[2];
        HALO_TRY(
            halo_joins_add_interface(joins, cells, panel, range, (panel + 1 + turned) % 6, donor_range, transform));
    }
    return HALO_OK;
}
