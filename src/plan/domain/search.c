/* Finding the blocks that hold some cells. */
#include "plan/domain/domain.h"
#include "plan/domain/parts.h"

static int block_of_cell(int64_t cells, int blocks, int64_t cell) {
    const int64_t size = cells / blocks, larger = cells % blocks;
    return (int)(cell < larger * (size + 1) ? cell / (size + 1) : (cell - larger) / size);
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
        halo_even_block(domain, place, owner.cells.first, owner.cells.count);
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
    const halo_holder *held = &v->domain->holders[box];
    return v->visit(v->user, &(halo_owner){held->rank, held->block, v->domain->boxes[box]});
}

static halo_status search_table(const halo_domain *domain, int patch, const halo_box *cells, halo_owner_fn *visit,
                                void *user) {
    const halo_box box = halo_table_box(domain, patch, *cells);
    return halo_tree_search(&domain->tree, &box, visit_box, &(visitor){domain, visit, user});
}

halo_status halo_domain_search(const halo_domain *domain, int patch, const halo_box *cells, halo_owner_fn *visit,
                               void *user) {
    domain = halo_domain_base(domain);
    return domain->placement.ndim > 0 ? search_split(domain, cells, visit, user)
                                      : search_table(domain, patch, cells, visit, user);
}

static halo_status keep_rank(void *user, const halo_owner *owner) {
    *(int *)user = owner->rank;
    return HALO_OK;
}

int halo_domain_patch_owner(const halo_domain *domain, int patch, const int64_t cell[]) {
    const halo_shape *shape = &domain->shape;
    halo_box box = {0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        box.first[axis] = halo_int_mod(cell[axis], halo_domain_cells(domain, patch)[axis]);
        box.count[axis] = 1;
        if (box.first[axis] != cell[axis] && !shape->periodic[axis]) return -1;
    }
    int rank = -1;
    (void)halo_domain_search(domain, patch, &box, keep_rank, &rank);
    return rank;
}
