/*
 * A search tree by offset, in which each node knows the widest gap within its subtree. First fit walks down once, and
 * passes over every subtree whose widest gap is too narrow. Here a request for 3 skips the left subtree and the gaps
 * on both sides of the root, and gets 9:
 *
 *                  [4, 7) widest 5
 *     [0, 1) widest 1          [8, 9) widest 5
 *             [2, 3)                   [14, 15)
 *
 * The tree is a treap: a hash of each offset gives its node a priority, and parents outrank their children. That keeps
 * it shallow in whatever order the leases come.
 */
#include "comm/leases.h"

#include "core/alloc.h"

#include <assert.h>
#include <stdlib.h>

struct halo_leases {
    halo_lease lease;
    halo_leases *low, *high;
    size_t start, end, widest; /* of the subtree */
};

static uint64_t priority(const halo_leases *node) {
    uint64_t bits = node->lease.offset;
    for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    return bits;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static halo_leases *with_children(halo_leases *node, halo_leases *low, halo_leases *high) {
    const size_t start = node->lease.offset, end = start + node->lease.bytes;
    assert((!low || low->end <= start) && (!high || end <= high->start));
    node->low = low;
    node->high = high;
    node->start = low ? low->start : start;
    node->end = high ? high->end : end;
    node->widest =
        larger(low ? larger(low->widest, start - low->end) : 0, high ? larger(high->widest, high->start - end) : 0);
    return node;
}

/* All of `low` lies below all of `high`. */
static halo_leases *join(halo_leases *low, halo_leases *high) {
    if (!low || !high) return low ? low : high;
    if (priority(low) > priority(high)) return with_children(low, low->low, join(low->high, high));
    return with_children(high, join(low, high->low), high->high);
}

typedef struct {
    halo_leases *low, *high;
} halves;

/* A lease at `offset` goes to the high half. */
static halves split(halo_leases *node, size_t offset) {
    if (!node) return (halves){NULL, NULL};
    if (node->lease.offset < offset) {
        const halves rest = split(node->high, offset);
        return (halves){with_children(node, node->low, rest.low), rest.high};
    }
    const halves rest = split(node->low, offset);
    return (halves){rest.low, with_children(node, rest.high, node->high)};
}

static size_t fit_after_start(const halo_leases *leases, size_t bytes) {
    if (leases->widest < bytes) return leases->end;
    const halo_leases *low = leases->low, *high = leases->high;
    const size_t start = leases->lease.offset, end = start + leases->lease.bytes;
    if (low && low->widest >= bytes) return fit_after_start(low, bytes);
    if (low && start - low->end >= bytes) return low->end;
    return high && high->start - end < bytes ? fit_after_start(high, bytes) : end;
}

size_t halo_leases_first_fit(const halo_leases *leases, size_t bytes) {
    return !leases || leases->start >= bytes ? 0 : fit_after_start(leases, bytes);
}

halo_status halo_leases_add(halo_leases **leases, halo_lease lease) {
    halo_leases *node = halo_calloc(1, sizeof *node);
    if (!node) return HALO_ERR_MEMORY;
    node->lease = lease;
    const halves others = split(*leases, lease.offset);
    *leases = join(join(others.low, with_children(node, NULL, NULL)), others.high);
    return HALO_OK;
}

halo_lease halo_leases_remove(halo_leases **leases, size_t offset, size_t arena_bytes) {
    const halves before = split(*leases, offset), after = split(before.high, offset + 1);
    assert(after.low);
    free(after.low);
    const size_t start = before.low ? before.low->end : 0, end = after.high ? after.high->start : arena_bytes;
    *leases = join(before.low, after.high);
    return (halo_lease){start, end - start};
}

void halo_leases_destroy(halo_leases *leases) {
    if (!leases) return;
    halo_leases_destroy(leases->low);
    halo_leases_destroy(leases->high);
    free(leases);
}
