#include "plan/domain/box.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int64_t halo_box_count(int ndim, const halo_box *box) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++) count *= box->count[axis];
    return count;
}

bool halo_box_is_empty(int ndim, const halo_box *box) {
    for (int axis = 0; axis < ndim; axis++)
        if (box->count[axis] <= 0) return true;
    return false;
}

bool halo_box_intersect(int ndim, const halo_box *a, const halo_box *b, halo_box *common) {
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t first = halo_int_max(a->first[axis], b->first[axis]);
        const int64_t end = halo_int_min(halo_box_end(a, axis), halo_box_end(b, axis));
        if (end <= first) return false;
        common->first[axis] = first;
        common->count[axis] = end - first;
    }
    return true;
}

void halo_box_enclose(int ndim, halo_box *box, const halo_box *other) {
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t end = halo_int_max(halo_box_end(box, axis), halo_box_end(other, axis));
        box->first[axis] = halo_int_min(box->first[axis], other->first[axis]);
        box->count[axis] = end - box->first[axis];
    }
}

static halo_box slab(const halo_box *box, int axis, int64_t first, int64_t end) {
    halo_box part = *box;
    part.first[axis] = first;
    part.count[axis] = end - first;
    return part;
}

int halo_box_shell(int ndim, const halo_box *outer, const halo_box *inner, halo_box shell[2 * HALO_MAX_DIMS]) {
    if (halo_box_is_empty(ndim, outer)) return 0;
    if (halo_box_is_empty(ndim, inner)) {
        shell[0] = *outer;
        return 1;
    }
    int count = 0;
    halo_box rest = *outer;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t low = inner->first[axis], high = halo_box_end(inner, axis);
        if (rest.first[axis] < low) shell[count++] = slab(&rest, axis, rest.first[axis], low);
        if (high < halo_box_end(&rest, axis)) shell[count++] = slab(&rest, axis, high, halo_box_end(&rest, axis));
        rest = slab(&rest, axis, low, high);
    }
    return count;
}

/*
 * A partition cuts the bound in two along a side of one of the boxes, and goes on in each half with the boxes that
 * meet it, until no side lies inside. The boxes [0, 6) and [4, 8) give [0, 4), [4, 6) and [6, 8).
 */
typedef struct {
    int ndim;
    const halo_box *boxes;
    HALO_ARRAY(size_t) stack; /* the members of each part on the way down */
    halo_part_fn *visit;
    void *user;
} partition;

/* The members' side that is nearest to the middle of the part; the part's own start if none lies inside. */
static int64_t middle_side(const partition *p, const halo_box *part, size_t base, int axis) {
    const int64_t first = part->first[axis], end = halo_box_end(part, axis), middle = first + part->count[axis] / 2;
    int64_t best = first;
    for (size_t i = base; i < p->stack.count; i++) {
        const halo_box *box = &p->boxes[p->stack.items[i]];
        const int64_t sides[] = {box->first[axis], halo_box_end(box, axis)};
        for (int s = 0; s < 2; s++)
            if (sides[s] > first && sides[s] < end &&
                (best == first || llabs(sides[s] - middle) < llabs(best - middle)))
                best = sides[s];
    }
    return best;
}

/* The axis whose plane cuts the fewest members in two, or -1 if every member covers the part. */
static int choose_cut(const partition *p, const halo_box *part, size_t base, int64_t *plane) {
    int best = -1;
    size_t fewest = SIZE_MAX;
    for (int axis = 0; axis < p->ndim && fewest > 0; axis++) {
        const int64_t side = middle_side(p, part, base, axis);
        if (side == part->first[axis]) continue;
        size_t cut = 0;
        for (size_t i = base; i < p->stack.count; i++) {
            const halo_box *box = &p->boxes[p->stack.items[i]];
            cut += box->first[axis] < side && side < halo_box_end(box, axis);
        }
        if (cut >= fewest) continue;
        fewest = cut;
        best = axis;
        *plane = side;
    }
    return best;
}

/* The candidates for the part's members lie on the stack, from `outer` to its top. */
static halo_status descend(partition *p, const halo_box *part, size_t outer) {
    const size_t base = p->stack.count;
    HALO_TRY(halo_reserve(&p->stack.items, &p->stack.capacity, 2 * base - outer + 1, sizeof(size_t)));
    halo_box common;
    for (size_t i = outer; i < base; i++)
        if (halo_box_intersect(p->ndim, part, &p->boxes[p->stack.items[i]], &common))
            p->stack.items[p->stack.count++] = p->stack.items[i];

    int64_t plane = 0;
    const int axis = choose_cut(p, part, base, &plane);
    if (axis < 0) {
        HALO_TRY(p->visit(p->user, part, p->stack.items + base, p->stack.count - base));
    } else {
        halo_box half = slab(part, axis, part->first[axis], plane);
        HALO_TRY(descend(p, &half, base));
        half = slab(part, axis, plane, halo_box_end(part, axis));
        HALO_TRY(descend(p, &half, base));
    }
    p->stack.count = base;
    return HALO_OK;
}

halo_status halo_box_partition(int ndim, const halo_box *bound, const halo_box boxes[], size_t nboxes,
                               halo_part_fn *visit, void *user) {
    partition p = {.ndim = ndim, .boxes = boxes, .visit = visit, .user = user};
    halo_status status = HALO_OK;
    for (size_t i = 0; i < nboxes && status == HALO_OK; i++) status = HALO_PUSH(&p.stack, i);
    if (status == HALO_OK) status = descend(&p, bound, 0);
    free(p.stack.items);
    return status;
}

static halo_tuple tuple_of(const char *mark, int count, const int64_t values[]) {
    halo_tuple tuple = {"()"};
    size_t length = 1;
    for (int i = 0; i < count; i++)
        length += (size_t)snprintf(tuple.chars + length, sizeof tuple.chars - length, "%s%" PRId64 "%s", mark,
                                   values[i], i + 1 < count ? ", " : ")");
    return tuple;
}

halo_tuple halo_tuple_of(int count, const int64_t values[]) {
    return tuple_of("", count, values);
}

halo_tuple halo_tuple_of_indices(int count, const int64_t values[]) {
    return tuple_of(HALO_INDEX, count, values);
}
