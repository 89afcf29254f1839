/*
 * The joins of each face form a search tree, ordered by their spans' low corners, in which a node knows the bound of
 * all spans below it. A hash of a node's number decides how near the root it stays (a treap), so the tree is shallow in
 * whatever order the joins come. One face may thus be joined to thousands of small patches.
 */
#include "plan/domain/joins.h"

#include <stdlib.h>
#include <string.h>

/* Nodes are numbered from 1, so that 0 is none. */
typedef struct halo_join_node {
    halo_join join;
    halo_bounds bound;
    int child[2];
} node;

static node *node_at(const halo_joins *joins, int number) {
    return &joins->nodes.items[number - 1];
}

static uint64_t mix(uint64_t bits) {
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 29;
}

halo_bounds halo_bounds_all(void) {
    const int64_t far = INT64_MAX / 4 * 3;
    return (halo_bounds){{-far, -far, -far}, {far, far, far}};
}

halo_join halo_join_identity(halo_patch_face face) {
    halo_join join = {.face = face, .donor = face.patch, .span = halo_bounds_all()};
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) {
        join.to[axis] = (signed char)axis;
        join.sign[axis] = 1;
    }
    return join;
}

static size_t face_count(const halo_joins *joins) {
    return 2 * (size_t)joins->ndim * (size_t)joins->npatches;
}

static int *root_of(const halo_joins *joins, halo_patch_face face) {
    return &joins->roots[2 * ((size_t)face.patch * (size_t)joins->ndim + (size_t)face.axis) + (size_t)face.end];
}

void halo_joins_clear(halo_joins *joins) {
    free(joins->nodes.items);
    free(joins->roots);
    free(joins->unlike.items);
    free(joins->interfaces.items);
    *joins = (halo_joins){.ndim = joins->ndim, .npatches = joins->npatches};
}

halo_status halo_joins_copy(halo_joins *to, const halo_joins *from) {
    *to =
        (halo_joins){.ndim = from->ndim, .npatches = from->npatches, .digest = from->digest, .refusal = from->refusal};
    if (!from->roots) return HALO_OK;
    if (!(to->roots = halo_calloc(face_count(from), sizeof *to->roots))) return HALO_ERR_MEMORY;
    memcpy(to->roots, from->roots, face_count(from) * sizeof *to->roots);
    for (size_t i = 0; i < from->nodes.count; i++) HALO_TRY(HALO_PUSH(&to->nodes, from->nodes.items[i]));
    for (size_t i = 0; i < from->unlike.count; i++) HALO_TRY(HALO_PUSH(&to->unlike, from->unlike.items[i]));
    for (size_t i = 0; i < from->interfaces.count; i++) HALO_TRY(HALO_PUSH(&to->interfaces, from->interfaces.items[i]));
    return HALO_OK;
}

static void update_bound(const halo_joins *joins, node *at) {
    at->bound = at->join.span;
    for (int side = 0; side < 2; side++) {
        if (at->child[side] == 0) continue;
        const halo_bounds *below = &node_at(joins, at->child[side])->bound;
        for (int axis = 0; axis < HALO_PATCH_DIMS; axis++) {
            at->bound.low[axis] = halo_int_min(at->bound.low[axis], below->low[axis]);
            at->bound.high[axis] = halo_int_max(at->bound.high[axis], below->high[axis]);
        }
    }
}

static bool comes_after(const halo_bounds *a, const halo_bounds *b) {
    int axis = 0;
    while (axis < HALO_PATCH_DIMS - 1 && a->low[axis] == b->low[axis]) axis++;
    return a->low[axis] > b->low[axis];
}

/* Returns the root of the tree that holds both. */
static int insert(const halo_joins *joins, int root, int added) {
    if (root == 0) return added;
    node *top = node_at(joins, root);
    const int side = comes_after(&node_at(joins, added)->join.span, &top->join.span);
    const int child = top->child[side] = insert(joins, top->child[side], added);
    const bool rises = mix((uint64_t)child) > mix((uint64_t)root);
    node *below = node_at(joins, child);
    if (rises) {
        top->child[side] = below->child[!side];
        below->child[!side] = root;
    }
    update_bound(joins, top);
    if (rises) update_bound(joins, below);
    return rises ? child : root;
}

static bool is_new_orientation(const halo_joins *joins, const halo_join *join) {
    for (size_t i = 0; i < joins->unlike.count; i++) {
        const halo_join *known = halo_joins_example(joins, i);
        if (known->face.axis == join->face.axis && known->face.end == join->face.end &&
            known->negated == join->negated && memcmp(known->to, join->to, sizeof join->to) == 0)
            return false;
    }
    return true;
}

#define RESERVE(array, more)                                                                                           \
    halo_reserve(&(array)->items, &(array)->capacity, (array)->count + (size_t)(more), sizeof((array)->items[0]))

halo_status halo_joins_add(halo_joins *joins, const halo_join added[], int count, const halo_interface *interface) {
    if (joins->nodes.count > INT32_MAX / 2) return HALO_REFUSE("a grid holds at most 2^29 joins");
    if (!joins->roots && !(joins->roots = halo_calloc(face_count(joins), sizeof *joins->roots))) return HALO_ERR_MEMORY;
    HALO_TRY(RESERVE(&joins->nodes, count));
    HALO_TRY(RESERVE(&joins->unlike, count));
    if (interface) {
        HALO_TRY(HALO_PUSH(&joins->interfaces, *interface));
        int64_t numbers[sizeof *interface / sizeof(int64_t)];
        memcpy(numbers, interface, sizeof numbers);
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
            joins->digest = mix(joins->digest + 1) ^ (uint64_t)numbers[i];
    }
    for (int i = 0; i < count; i++) {
        joins->nodes.items[joins->nodes.count++] = (node){.join = added[i], .bound = added[i].span};
        const int number = (int)joins->nodes.count;
        if (is_new_orientation(joins, &added[i])) joins->unlike.items[joins->unlike.count++] = number;
        int *root = root_of(joins, added[i].face);
        *root = insert(joins, *root, number);
    }
    return HALO_OK;
}

const halo_join *halo_joins_any(const halo_joins *joins, halo_patch_face face) {
    const int root = joins->roots ? *root_of(joins, face) : 0;
    return root == 0 ? NULL : &node_at(joins, root)->join;
}

const halo_join *halo_joins_example(const halo_joins *joins, size_t orientation) {
    return &node_at(joins, joins->unlike.items[orientation])->join;
}

static bool meet(const halo_bounds *a, const halo_bounds *b) {
    for (int axis = 0; axis < HALO_PATCH_DIMS; axis++)
        if (a->high[axis] < b->low[axis] || b->high[axis] < a->low[axis]) return false;
    return true;
}

static halo_status search(const halo_joins *joins, int root, const halo_bounds *span, halo_join_fn *visit, void *user) {
    if (root == 0) return HALO_OK;
    const node *at = node_at(joins, root);
    if (!meet(&at->bound, span)) return HALO_OK;
    if (meet(&at->join.span, span)) HALO_TRY(visit(user, &at->join));
    HALO_TRY(search(joins, at->child[0], span, visit, user));
    return search(joins, at->child[1], span, visit, user);
}

halo_status halo_joins_search(const halo_joins *joins, halo_patch_face face, const halo_bounds *span,
                              halo_join_fn *visit, void *user) {
    return joins->roots ? search(joins, *root_of(joins, face), span, visit, user) : HALO_OK;
}
