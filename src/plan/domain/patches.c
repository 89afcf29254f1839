/*
 * A seat is a rank's place in an order that keeps the ranks of a node together.
 *
 * The patches are laid end to end, and each seat gets an equal stretch of their cells. So a patch goes to a run of
 * seats, of which the first and the last may want less than a whole share. It is cut in two, in the ratio of what the
 * two halves of that run want, and so on until each seat has a box.
 *
 * Six patches on four seats: seat 0 gets patch 0 and half of patch 1, and seat 1 the other half and patch 2.
 */
#include "plan/domain/patches.h"

#include "plan/domain/shape.h"

#include <inttypes.h>
#include <math.h>

/* A stretch that would end this near to the end of a patch, in shares, ends there and leaves no sliver. */
static const double SLIVER = 0.01;

/* A cut whose halves miss what they should have by more than this gives way to a better one. */
static const double TOLERANCE = 0.025;

halo_status halo_patches_check(const halo_patches *patches) {
    const int64_t *cells = patches->cells;
    if (patches->ndim < 1 || patches->ndim > HALO_PATCH_DIMS)
        return HALO_REFUSE("`ndim` is %d, but patches have 1 to %d axes; a field's further axes do not count",
                           patches->ndim, HALO_PATCH_DIMS);
    if (patches->count < 1) return HALO_REFUSE("`npatches` is %d, not 1 or more", patches->count);
    HALO_REQUIRE(cells);
    for (int patch = 0; patch < patches->count; patch++) {
        halo_shape shape;
        const halo_status status =
            halo_shape_init(&shape, patches->ndim, halo_patch_cells(patches, patch), (int[HALO_PATCH_DIMS]){0});
        if (status != HALO_OK) return HALO_FAIL(status, "patch " HALO_INDEX "%d: %s", patch, halo_error_get());
    }
    return HALO_OK;
}

halo_status halo_patches_check_blocks(const halo_patches *patches, int nblocks, const int patch[],
                                      const int64_t first[], const int64_t count[]) {
    if (nblocks < 0) return HALO_REFUSE("`nblocks` is %d, not 0 or more", nblocks);
    if (nblocks == 0) return HALO_OK;
    HALO_REQUIRE(patch);
    HALO_REQUIRE(first);
    HALO_REQUIRE(count);
    for (int block = 0; block < nblocks; block++, first += patches->ndim, count += patches->ndim) {
        if (patch[block] < 0 || patch[block] >= patches->count)
            return HALO_REFUSE("block " HALO_INDEX "%d lies in patch " HALO_INDEX "%d, but the grid has %d patches",
                               block, patch[block], patches->count);
        const halo_status status =
            halo_block_check(patches->ndim, halo_patch_cells(patches, patch[block]), block, first, count);
        if (status != HALO_OK) return HALO_FAIL(status, "patch " HALO_INDEX "%d: %s", patch[block], halo_error_get());
    }
    return HALO_OK;
}

typedef struct {
    int ndim, nseats, only;
    int64_t total;
    double share;
    int patch;
    int64_t begin, end; /* of the patch, among all cells */
    halo_seat_block_fn *visit;
    void *user;
} splitter;

/* Where a seat's stretch begins, within the patch. */
static int64_t start_of(const splitter *s, int seat) {
    const int64_t start = s->total / s->nseats * seat + s->total % s->nseats * seat / s->nseats;
    const int64_t before = start - s->begin, after = s->end - start;
    if ((double)halo_int_min(before, after) > SLIVER * s->share) return start;
    return before < after ? s->begin : s->end;
}

/* The first seat from `low` to `high` whose stretch begins at `cell` or later; `high` if none does. */
static int seat_from(const splitter *s, int low, int high, int64_t cell) {
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (start_of(s, middle) < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The seats from `low` up to `high` have the box. */
typedef struct {
    halo_box box;
    int low, high;
} lot;

/* The first `layers` of `axis` go to the seats before `seat`. */
typedef struct {
    int axis, seat;
    int64_t layers;
    double miss;
} cut;

static cut cut_at(const splitter *s, const lot *l, int axis, int seat) {
    const double wants[] = {(double)(start_of(s, seat) - start_of(s, l->low)),
                            (double)(start_of(s, l->high) - start_of(s, seat))};
    const int64_t length = l->box.count[axis];
    const int64_t layers = halo_int_min(llround((double)length * wants[0] / (wants[0] + wants[1])), length);
    const double cells = (double)halo_box_count(s->ndim, &l->box), below = cells * (double)layers / (double)length;
    return (cut){axis, seat, layers,
                 fmax(fabs(below - wants[0]) / fmax(wants[0], s->share),
                      fabs(cells - below - wants[1]) / fmax(wants[1], s->share))};
}

/*
 * The seat at which to cut. If the blocks were cubes, the axis would hold some number of slabs of them, and half of
 * those go to each side: 9 seats in 3 slabs are cut into 3 and 6.
 */
static int middle_seat(const splitter *s, const lot *l, int axis) {
    const int64_t first = start_of(s, l->low), wanted = start_of(s, l->high) - first;
    const double side = pow(s->share, 1.0 / s->ndim);
    const double slabs = fmax(2, fmin(round((double)l->box.count[axis] / side), l->high - l->low));
    const double middle = (double)wanted * floor(slabs / 2) / slabs - s->share / 2;
    return seat_from(s, l->low + 1, l->high - 1, first + (int64_t)middle);
}

static cut choose_cut(const splitter *s, const lot *l) {
    int longest = 0;
    for (int axis = 1; axis < s->ndim; axis++)
        if (l->box.count[axis] > l->box.count[longest]) longest = axis;
    const int middle = middle_seat(s, l, longest);
    cut best = cut_at(s, l, longest, middle);
    static const int moves[] = {0, 1, -1, 2, -2};
    for (int i = 0; i < s->ndim * (int)(sizeof moves / sizeof *moves) && best.miss > TOLERANCE; i++) {
        const int64_t seat = (int64_t)middle + moves[i / s->ndim];
        if (seat <= l->low || seat >= l->high) continue;
        const cut other = cut_at(s, l, (longest + i) % s->ndim, (int)seat);
        if (other.miss < best.miss) best = other;
    }
    return best;
}

static halo_status share_out(const splitter *s, lot l) {
    if (halo_box_is_empty(s->ndim, &l.box)) return HALO_OK;
    /* Seats that want nothing of the patch drop out at both ends. */
    l.high = seat_from(s, l.low + 1, l.high, start_of(s, l.high));
    l.low = seat_from(s, l.low + 1, l.high, start_of(s, l.low) + 1) - 1;
    if (s->only >= 0 && (s->only < l.low || s->only >= l.high)) return HALO_OK;
    if (l.high - l.low == 1) return s->visit(s->user, l.low, s->patch, &l.box);
    const cut chosen = choose_cut(s, &l);
    lot below = {l.box, l.low, chosen.seat}, above = {l.box, chosen.seat, l.high};
    below.box.count[chosen.axis] = chosen.layers;
    above.box.first[chosen.axis] += chosen.layers;
    above.box.count[chosen.axis] -= chosen.layers;
    HALO_TRY(share_out(s, below));
    return share_out(s, above);
}

static halo_status count_cells(const halo_patches *patches, int64_t *total) {
    for (int patch = 0; patch < patches->count; patch++) {
        int64_t cells = 1;
        bool overflows = false;
        for (int axis = 0; axis < patches->ndim; axis++)
            overflows |= __builtin_mul_overflow(cells, halo_patch_cells(patches, patch)[axis], &cells);
        if (overflows || __builtin_add_overflow(*total, cells, total))
            return HALO_REFUSE("with patch " HALO_INDEX "%d, of %s cells, the number of cells overflows 2^63", patch,
                               halo_tuple_of(patches->ndim, halo_patch_cells(patches, patch)).chars);
    }
    return HALO_OK;
}

halo_status halo_patches_split(const halo_patches *patches, int nseats, int only, halo_seat_block_fn *visit,
                               void *user) {
    splitter s = {.ndim = patches->ndim, .nseats = nseats, .only = only, .visit = visit, .user = user};
    HALO_TRY(count_cells(patches, &s.total));
    s.share = (double)s.total / nseats;
    for (; s.patch < patches->count; s.patch++, s.begin = s.end) {
        lot whole = {.high = nseats};
        for (int axis = 0; axis < s.ndim; axis++) whole.box.count[axis] = halo_patch_cells(patches, s.patch)[axis];
        s.end = s.begin + halo_box_count(s.ndim, &whole.box);
        HALO_TRY(share_out(&s, whole));
    }
    return HALO_OK;
}
