#include "plan/domain/domain.h"

#include "plan/domain/tree.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    int rank, block;
} holder;

struct halo_domain {
    atomic_int references;
    halo_shape shape;
    int fold_axis; /* -1 without folds */
    halo_fold folds[2];
    halo_domain *unfolded; /* holds the rest, if this domain only adds a fold */

    int nblocks;
    halo_block *blocks;
    int64_t *orders;

    /* An even split; its ndim is 0 for a grid that the program has split. */
    halo_placement placement;
    const int *rank_at;

    /* Otherwise, every rank's blocks that are not empty. */
    halo_box *boxes;
    holder *holders;
    halo_tree tree;
    void *tree_memory;
};

halo_box halo_block_box(const halo_block *block) {
    halo_box box;
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) {
        box.first[axis] = block->first[axis];
        box.count[axis] = block->count[axis];
    }
    return box;
}

static halo_domain *create(const halo_shape *shape, int nblocks) {
    halo_domain *domain = halo_calloc(1, sizeof *domain);
    if (!domain) return NULL;
    atomic_init(&domain->references, 1);
    domain->shape = *shape;
    domain->fold_axis = -1;
    domain->nblocks = nblocks;
    domain->blocks = halo_calloc((size_t)nblocks, sizeof *domain->blocks);
    domain->orders = halo_calloc((size_t)nblocks, sizeof *domain->orders);
    if (domain->blocks && domain->orders) return domain;
    halo_domain_release(domain);
    return NULL;
}

halo_domain *halo_domain_retain(halo_domain *domain) {
    atomic_fetch_add(&domain->references, 1);
    return domain;
}

void halo_domain_release(halo_domain *domain) {
    if (!domain || atomic_fetch_sub(&domain->references, 1) > 1) return;
    halo_domain_release(domain->unfolded);
    free(domain->tree_memory);
    free(domain->blocks);
    free(domain->orders);
    free(domain->boxes);
    free(domain->holders);
    free(domain);
}

/* The first cell of block `place`, when the first blocks get the extra cells. */
static int64_t block_start(int64_t cells, int blocks, int place) {
    return place * (cells / blocks) + halo_int_min(place, cells % blocks);
}

static int block_of_cell(int64_t cells, int blocks, int64_t cell) {
    const int64_t size = cells / blocks, larger = cells % blocks;
    return (int)(cell < larger * (size + 1) ? cell / (size + 1) : (cell - larger) / size);
}

static void even_block(const halo_domain *domain, const int place[], int64_t first[], int64_t count[]) {
    for (int axis = 0; axis < domain->shape.ndim; axis++) {
        const int blocks = halo_placement_blocks(&domain->placement, axis);
        first[axis] = block_start(domain->shape.cells[axis], blocks, place[axis]);
        count[axis] = block_start(domain->shape.cells[axis], blocks, place[axis] + 1) - first[axis];
    }
}

/* Copies `ranks`, which may be NULL, to `given`. `*full` says that no axis is free. */
static halo_status check_split(const halo_shape *shape, const int ranks[], int nranks, int64_t given[], bool *full) {
    int64_t product = 1, cells = 1;
    *full = true;
    for (int axis = 0; axis < shape->ndim; axis++) {
        given[axis] = ranks ? ranks[axis] : 0;
        if (given[axis] < 0)
            return HALO_REFUSE("`ranks` is %" PRId64 " on axis " HALO_INDEX "%d, not 0 or more", given[axis], axis);
        if (given[axis] == 0) *full = false;
        if (given[axis] > 0 && product <= nranks) product *= given[axis];
        if (__builtin_mul_overflow(cells, shape->cells[axis], &cells))
            return HALO_REFUSE("the number of cells, %s, overflows 2^63",
                               halo_tuple_of(shape->ndim, shape->cells).chars);
    }
    if (*full ? product == nranks : nranks % product == 0) return HALO_OK;
    return HALO_REFUSE("`ranks` is %s, whose product %s the %d ranks of the context",
                       halo_tuple_of(shape->ndim, given).chars, *full ? "is not" : "does not divide", nranks);
}

halo_status halo_domain_split(const halo_shape *shape, const int ranks[], halo_order order, int rank,
                              const halo_seating *seating, halo_domain **domain) {
    if (order != HALO_ORDER_C && order != HALO_ORDER_FORTRAN)
        return HALO_REFUSE("`order` is %d, which is no halo_order", order);
    int64_t given[HALO_MAX_DIMS];
    bool full;
    HALO_TRY(check_split(shape, ranks, seating->nranks, given, &full));
    const halo_seating in_rank_order = {seating->nranks, 1, 1, rank, NULL};
    if (full) seating = &in_rank_order;

    halo_placement placement;
    HALO_TRY(halo_placement_choose(shape, ranks ? ranks : (int[HALO_MAX_DIMS]){0}, order, seating, &placement));
    halo_domain *made = create(shape, 1);
    if (!made) return HALO_ERR_MEMORY;
    made->placement = placement;
    made->rank_at = seating->rank_at;
    int place[HALO_MAX_DIMS];
    halo_placement_place(&placement, seating->seat, place);
    made->blocks[0].rank = rank;
    even_block(made, place, made->blocks[0].first, made->blocks[0].count);
    for (int axis = 0; axis < shape->ndim; axis++)
        made->orders[0] = made->orders[0] * halo_placement_blocks(&placement, axis) + place[axis];
    *domain = made;
    return HALO_OK;
}

static halo_status order_blocks(halo_domain *domain, size_t count, int rank) {
    halo_keyed *keyed = halo_calloc(count, sizeof *keyed);
    if (!keyed) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) keyed[i].item = i;
    halo_status status = HALO_OK;
    for (int axis = domain->shape.ndim - 1; axis >= 0 && status == HALO_OK; axis--) {
        for (size_t i = 0; i < count; i++) keyed[i].key = (uint64_t)domain->boxes[keyed[i].item].first[axis];
        status = halo_sort_keyed(keyed, count);
    }
    for (size_t i = 0; i < count; i++) {
        const holder *held = &domain->holders[keyed[i].item];
        if (held->rank == rank) domain->orders[held->block] = (int64_t)i;
    }
    free(keyed);
    return status;
}

typedef struct {
    int ndim;
    halo_owner own;
    halo_status status;
} overlap;

/* Two blocks of one rank are that rank's own mistake, which outranks a disagreement. */
static halo_status note_overlap(void *user, const halo_owner *other) {
    overlap *o = user;
    const bool own = other->rank == o->own.rank;
    if (own ? other->block == o->own.block : o->status != HALO_OK) return HALO_OK;
    halo_box common;
    (void)halo_box_intersect(o->ndim, &o->own.cells, &other->cells, &common);
    o->status = HALO_FAIL(own ? HALO_ERR_ARGUMENT : HALO_ERR_MISMATCH,
                          "block " HALO_INDEX "%d of rank %d and block " HALO_INDEX "%d of rank %d overlap at cell %s",
                          o->own.block, o->own.rank, other->block, other->rank,
                          halo_tuple_of_indices(o->ndim, common.first).chars);
    return own ? o->status : HALO_OK;
}

static halo_status index_blocks(halo_domain *domain, const halo_block blocks[], size_t nblocks, int rank) {
    const int ndim = domain->shape.ndim;
    domain->boxes = halo_calloc(nblocks, sizeof *domain->boxes);
    domain->holders = halo_calloc(nblocks, sizeof *domain->holders);
    if (!domain->boxes || !domain->holders) return HALO_ERR_MEMORY;
    size_t count = 0;
    int number = 0;
    for (size_t i = 0; i < nblocks; i++) {
        number = i > 0 && blocks[i - 1].rank == blocks[i].rank ? number + 1 : 0;
        if (blocks[i].rank == rank) domain->blocks[number] = blocks[i];
        domain->boxes[count] = halo_block_box(&blocks[i]);
        domain->holders[count] = (holder){blocks[i].rank, number};
        if (!halo_box_is_empty(ndim, &domain->boxes[count])) count++;
    }
    if (!(domain->tree_memory = halo_buffer_alloc(halo_tree_bytes(count)))) return HALO_ERR_MEMORY;
    halo_keyed *spare = halo_buffer_alloc(count * sizeof *spare);
    if (!spare) return HALO_ERR_MEMORY;
    domain->tree = halo_tree_build(ndim, domain->boxes, count, domain->tree_memory, spare);
    free(spare);

    overlap o = {.ndim = ndim};
    for (int block = 0; block < domain->nblocks; block++) {
        o.own = (halo_owner){rank, block, halo_block_box(&domain->blocks[block])};
        HALO_TRY(halo_domain_search(domain, &o.own.cells, note_overlap, &o));
    }
    return o.status != HALO_OK ? o.status : order_blocks(domain, count, rank);
}

halo_status halo_domain_from_blocks(const halo_shape *shape, const halo_block blocks[], size_t nblocks, int rank,
                                    halo_domain **domain) {
    int own = 0;
    for (size_t i = 0; i < nblocks; i++) own += blocks[i].rank == rank;
    halo_domain *made = create(shape, own);
    const halo_status status = made ? index_blocks(made, blocks, nblocks, rank) : HALO_ERR_MEMORY;
    if (status == HALO_OK)
        *domain = made;
    else
        halo_domain_release(made);
    return status;
}

static halo_status check_fold(const halo_domain *domain, int axis, int end, int along, halo_pivot pivot) {
    const halo_shape *shape = &domain->shape;
    if (pivot != HALO_PIVOT_CENTER && pivot != HALO_PIVOT_CORNER)
        return HALO_REFUSE("`pivot` is %d, which is no halo_pivot", pivot);
    if (along < 0 || along >= shape->ndim)
        return HALO_REFUSE("`along` is " HALO_INDEX "%d, but the grid has %d axes", along, shape->ndim);
    if (!shape->periodic[along])
        return HALO_REFUSE("a fold runs along a periodic axis, and axis " HALO_INDEX "%d is not periodic", along);
    if (shape->cells[along] % 2 != 0)
        return HALO_REFUSE("a fold runs along an even number of cells, and axis " HALO_INDEX "%d has %" PRId64, along,
                           shape->cells[along]);
    if (halo_domain_fold_at(domain, axis, end))
        return HALO_REFUSE("the %s end of axis " HALO_INDEX "%d is folded already", halo_end_name(end), axis);
    if (domain->fold_axis >= 0 && domain->fold_axis != axis)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED,
                         "axis " HALO_INDEX "%d cannot be folded: only one axis can, and axis " HALO_INDEX "%d is",
                         axis, domain->fold_axis);
    if (shape->cells[axis] == 1 && pivot == HALO_PIVOT_CENTER && domain->folds[!end].pivot == pivot)
        return HALO_REFUSE("axis " HALO_INDEX "%d has 1 cell, so both of its ends cannot turn about a centre", axis);
    return HALO_OK;
}

halo_status halo_domain_fold(halo_domain *domain, int axis, halo_side side, int along, halo_pivot pivot,
                             halo_domain **folded) {
    int end;
    HALO_TRY(halo_shape_check_end(&domain->shape, axis, side, &end));
    HALO_TRY(check_fold(domain, axis, end, along, pivot));
    halo_domain *made = create(&domain->shape, 0);
    if (!made) return HALO_ERR_MEMORY;
    made->unfolded = halo_domain_retain(domain->unfolded ? domain->unfolded : domain);
    made->fold_axis = axis;
    made->folds[!end] = domain->folds[!end];
    made->folds[end] = (halo_fold){pivot, along};
    *folded = made;
    return HALO_OK;
}

const halo_fold *halo_domain_fold_at(const halo_domain *domain, int axis, int end) {
    return domain->fold_axis == axis && domain->folds[end].pivot != 0 ? &domain->folds[end] : NULL;
}

static const halo_domain *plain(const halo_domain *domain) {
    return domain->unfolded ? domain->unfolded : domain;
}

const halo_shape *halo_domain_shape(const halo_domain *domain) {
    return &domain->shape;
}

int halo_domain_block_count(const halo_domain *domain) {
    return plain(domain)->nblocks;
}

const halo_block *halo_domain_block(const halo_domain *domain, int block) {
    return &plain(domain)->blocks[block];
}

int64_t halo_domain_block_order(const halo_domain *domain, int block) {
    return plain(domain)->orders[block];
}

static halo_status search_split(const halo_domain *domain, const halo_box *cells, halo_owner_fn *visit, void *user) {
    const halo_shape *shape = &domain->shape;
    const int ndim = shape->ndim;
    int low[HALO_MAX_DIMS], high[HALO_MAX_DIMS], place[HALO_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t first = halo_int_max(cells->first[axis], 0);
        const int64_t last = halo_int_min(halo_box_end(cells, axis), shape->cells[axis]) - 1;
        if (last < first) return HALO_OK;
        const int blocks = halo_placement_blocks(&domain->placement, axis);
        place[axis] = low[axis] = block_of_cell(shape->cells[axis], blocks, first);
        high[axis] = block_of_cell(shape->cells[axis], blocks, last);
    }
    for (;;) {
        const int seat = halo_placement_seat(&domain->placement, place);
        halo_owner owner = {.rank = domain->rank_at ? domain->rank_at[seat] : seat};
        even_block(domain, place, owner.cells.first, owner.cells.count);
        HALO_TRY(visit(user, &owner));
        int axis = 0;
        for (; axis < ndim && place[axis] == high[axis]; axis++) place[axis] = low[axis];
        if (axis >= ndim) return HALO_OK;
        place[axis]++;
    }
}

typedef struct {
    const halo_domain *domain;
    halo_owner_fn *visit;
    void *user;
} visitor;

static halo_status visit_box(void *user, size_t box) {
    const visitor *v = user;
    const holder *held = &v->domain->holders[box];
    return v->visit(v->user, &(halo_owner){held->rank, held->block, v->domain->boxes[box]});
}

halo_status halo_domain_search(const halo_domain *domain, const halo_box *cells, halo_owner_fn *visit, void *user) {
    domain = plain(domain);
    if (domain->placement.ndim > 0) return search_split(domain, cells, visit, user);
    return halo_tree_search(&domain->tree, cells, visit_box, &(visitor){domain, visit, user});
}

static halo_status keep_rank(void *user, const halo_owner *owner) {
    *(int *)user = owner->rank;
    return HALO_OK;
}

int halo_domain_owner(const halo_domain *domain, const int64_t cell[]) {
    const halo_shape *shape = &domain->shape;
    halo_box box = {0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        box.first[axis] = halo_int_mod(cell[axis], shape->cells[axis]);
        box.count[axis] = 1;
        if (box.first[axis] != cell[axis] && !shape->periodic[axis]) return -1;
    }
    int rank = -1;
    (void)halo_domain_search(domain, &box, keep_rank, &rank);
    return rank;
}
