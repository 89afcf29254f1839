/*
 * The rows of all footprints are taken in the order of their addresses, by a heap that holds the next row of each. A
 * row meets exactly those earlier ones that have not yet ended, which are called open.
 *
 *     bytes   0 1 2 3 4 5 6 7 8      The rows come as a, b, a, b, a. Only the second b finds a row open, that of
 *     a       a a . . a a . . a      the second a, so there is one pair.
 *     b       . . b . . b
 */
#include "plan/spec/rows.h"

#include "core/sort.h"

#include <assert.h>

typedef struct {
    int inner;     /* the axes within a row; each of the others steps past all that the smaller strides reach */
    bool solid;    /* a row has no gaps */
    bool open;     /* it is in a list of open rows */
    int64_t reach; /* of a row */
    int64_t next;  /* the number of its next row */
    uint64_t last; /* the last byte of its latest row */
} cursor;

typedef struct {
    const halo_footprint *footprints;
    cursor *cursors;
    halo_keyed *heap; /* each footprint's next row, by address */
    size_t *open[2];  /* the footprints that are read, and those that are written */
    size_t nheap, nopen[2];
    halo_pair_fn *visit;
    void *user;
} scan;

static cursor cursor_of(const halo_footprint *footprint) {
    int inner = footprint->ndim;
    while (inner > 0 && footprint->stride[inner - 1] > halo_footprint_reach(footprint, inner - 1)) inner--;
    while (inner < footprint->ndim && footprint->stride[inner] == halo_footprint_reach(footprint, inner) + 1) inner++;
    cursor made = {.inner = inner, .solid = true, .reach = halo_footprint_reach(footprint, inner)};
    for (int axis = 0; axis < inner; axis++)
        if (footprint->stride[axis] > halo_footprint_reach(footprint, axis) + 1) made.solid = false;
    return made;
}

double halo_rows_count(const halo_footprint_list *footprints) {
    double all = 0;
    for (size_t i = 0; i < footprints->count; i++) {
        const halo_footprint *footprint = &footprints->items[i];
        double rows = 1;
        for (int axis = cursor_of(footprint).inner; axis < footprint->ndim; axis++)
            rows *= (double)footprint->extent[axis];
        all += rows;
    }
    return all;
}

size_t halo_rows_bytes(size_t nfootprints) {
    return nfootprints * (sizeof(cursor) + sizeof(halo_keyed) + 2 * sizeof(size_t));
}

/* False after the last row. */
static bool find_next_row(const halo_footprint *footprint, cursor *at, uint64_t *address) {
    int64_t rest = ++at->next;
    *address = footprint->address;
    for (int axis = at->inner; axis < footprint->ndim; axis++) {
        *address += (uint64_t)(rest % footprint->extent[axis] * footprint->stride[axis]);
        rest /= footprint->extent[axis];
    }
    return rest == 0;
}

static void sift_down(scan *s, size_t place) {
    const halo_keyed moved = s->heap[place];
    for (size_t child; (child = 2 * place + 1) < s->nheap; place = child) {
        if (child + 1 < s->nheap && s->heap[child + 1].key < s->heap[child].key) child++;
        if (s->heap[child].key >= moved.key) break;
        s->heap[place] = s->heap[child];
    }
    s->heap[place] = moved;
}

/* Of two such rows that meet, the longer can stand for both from here on, which keeps few of them open. */
static bool are_alike(const scan *s, size_t one, size_t other) {
    const halo_footprint *a = &s->footprints[one], *b = &s->footprints[other];
    return a->written && b->written && a->type == b->type && a->staged == b->staged && s->cursors[one].solid &&
           s->cursors[other].solid;
}

/* Pairs a row with the open ones of one list, and closes those that have ended. */
static halo_status meet(scan *s, halo_keyed row, bool written, bool *covered) {
    const uint64_t last = row.key + (uint64_t)s->cursors[row.item].reach;
    for (size_t i = s->nopen[written]; i-- > 0;) {
        const size_t other = s->open[written][i];
        bool closes = s->cursors[other].last < row.key;
        if (!closes) {
            assert(other != row.item);
            const halo_footprint *earlier = &s->footprints[other], *later = &s->footprints[row.item];
            HALO_TRY(written ? s->visit(s->user, earlier, later) : s->visit(s->user, later, earlier));
            if (!are_alike(s, other, row.item)) continue;
            closes = s->cursors[other].last <= last;
            if (!closes) *covered = true;
        }
        if (!closes) continue;
        s->cursors[other].open = false;
        s->open[written][i] = s->open[written][--s->nopen[written]];
    }
    return HALO_OK;
}

static halo_status take_row(scan *s, halo_keyed row) {
    const bool written = s->footprints[row.item].written;
    bool covered = false;
    HALO_TRY(meet(s, row, true, &covered));
    if (written) HALO_TRY(meet(s, row, false, &covered));
    cursor *at = &s->cursors[row.item];
    at->last = row.key + (uint64_t)at->reach;
    if (covered || at->open) return HALO_OK;
    at->open = true;
    s->open[written][s->nopen[written]++] = row.item;
    return HALO_OK;
}

halo_status halo_rows_pair(const halo_footprint_list *footprints, void *memory, halo_pair_fn *visit, void *user) {
    const size_t count = footprints->count;
    scan s = {.footprints = footprints->items, .cursors = memory, .nheap = count, .visit = visit, .user = user};
    s.heap = (halo_keyed *)(s.cursors + count);
    s.open[0] = (size_t *)(s.heap + count);
    s.open[1] = s.open[0] + count;
    for (size_t i = count; i-- > 0;) {
        s.cursors[i] = cursor_of(&s.footprints[i]);
        s.heap[i] = (halo_keyed){s.footprints[i].address, i};
        sift_down(&s, i);
    }
    while (s.nheap > 0) {
        const halo_keyed row = s.heap[0];
        HALO_TRY(take_row(&s, row));
        if (!find_next_row(&s.footprints[row.item], &s.cursors[row.item], &s.heap[0].key))
            s.heap[0] = s.heap[--s.nheap];
        sift_down(&s, 0);
    }
    return HALO_OK;
}
