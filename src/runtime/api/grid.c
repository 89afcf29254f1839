/* Creating a grid, and the calls that ask about it. */
#include "runtime/api/grid.h"

#include "core/integers.h"
#include "runtime/api/pattern.h"
#include "runtime/api/update_cache.h"
#include "runtime/meeting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What all ranks must agree on: four numbers, then three for each axis. */
enum { FACT_KIND, FACT_PATCHES, FACT_NDIM, FACT_ORDER, FACT_AXES };
enum { FACT_CELLS, FACT_PERIODIC, FACT_RANKS, FACTS_PER_AXIS, FACT_COUNT = FACT_AXES + FACTS_PER_AXIS * HALO_MAX_DIMS };

static halo_status explain(const halo_dispute *dispute) {
    static const char *const names[] = {"", "`npatches`", "`ndim`", "`order`", "`cells`", "`periodic`", "`ranks`"};
    if (dispute->index == FACT_KIND)
        return HALO_FAIL(HALO_ERR_MISMATCH, "of rank %d and rank %d, one gives its own blocks and one lets halo split",
                         dispute->rank[0], dispute->rank[1]);
    const int ordinary = dispute->value[1] == 0;
    if (dispute->index == FACT_PATCHES && dispute->value[ordinary] == 0)
        return HALO_FAIL(HALO_ERR_MISMATCH, "rank %d creates a grid of patches, but rank %d an ordinary one",
                         dispute->rank[!ordinary], dispute->rank[ordinary]);
    char axis[32] = "";
    size_t name = dispute->index;
    if (name >= FACT_AXES) {
        (void)snprintf(axis, sizeof axis, " on axis " HALO_INDEX "%zu", (name - FACT_AXES) / FACTS_PER_AXIS);
        name = FACT_AXES + (name - FACT_AXES) % FACTS_PER_AXIS;
    }
    return HALO_FAIL(HALO_ERR_MISMATCH, "the grids differ: %s%s is %" PRId64 " on rank %d, but %" PRId64 " on rank %d",
                     names[name], axis, dispute->value[0], dispute->rank[0], dispute->value[1], dispute->rank[1]);
}

halo_status halo_grid_compare(halo_context *ctx, halo_status status, const halo_grid_facts *given) {
    const halo_shape *shape = &given->shape;
    const int *ranks = given->ranks;
    int64_t facts[FACT_COUNT] = {given->order == 0, given->npatches, status == HALO_OK ? shape->ndim : 0, given->order};
    for (int axis = 0; axis < facts[FACT_NDIM]; axis++) {
        int64_t *own = &facts[FACT_AXES + FACTS_PER_AXIS * axis];
        own[FACT_CELLS] = shape->cells[axis];
        own[FACT_PERIODIC] = shape->periodic[axis];
        own[FACT_RANKS] = ranks ? ranks[axis] : 0;
    }
    halo_dispute dispute = {.index = FACT_COUNT};
    status = halo_group_compare(&ctx->group, status, facts, FACT_COUNT, &dispute);
    return dispute.index == FACT_COUNT ? status : explain(&dispute);
}

halo_status halo_grid_hand_out(halo_context *ctx, halo_status status, halo_domain *domain, halo_grid **grid) {
    halo_grid *made = status == HALO_OK ? halo_calloc(1, sizeof *made) : NULL;
    status = halo_group_agree(&ctx->group, status == HALO_OK && !made ? HALO_ERR_MEMORY : status);
    if (status == HALO_OK && made && grid) {
        *made = (halo_grid){halo_context_retain(ctx), domain, .id = ctx->grids++};
        *grid = made;
    } else {
        if (domain) halo_domain_release(domain);
        free(made);
    }
    return status;
}

halo_seating halo_context_seating(const halo_context *ctx) {
    const halo_seats *seats = &ctx->node.seats;
    return (halo_seating){ctx->group.size, seats->per_node, seats->per_numa, seats->seat, seats->rank_at};
}

static halo_status begin(halo_shape *shape, int ndim, const int64_t cells[], const int periodic[], halo_grid **grid) {
    HALO_REQUIRE(grid);
    return halo_shape_init(shape, ndim, cells, periodic);
}

static halo_status split(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[], const int ranks[],
                         halo_order order, halo_grid **grid) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_GRID, status));
    const halo_seating seating = halo_context_seating(ctx);
    halo_shape shape = {0};
    halo_domain *domain = NULL;
    if (status == HALO_OK) status = begin(&shape, ndim, cells, periodic, grid);
    if (status == HALO_OK) status = halo_domain_split(&shape, ranks, order, ctx->group.rank, &seating, &domain);
    status = halo_grid_compare(ctx, status, &(halo_grid_facts){shape, ranks, (int)order, 0});
    if (status == HALO_OK) return halo_grid_hand_out(ctx, status, domain, grid);
    if (domain) halo_domain_release(domain);
    return status;
}

halo_status halo_grid_create(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                             const int ranks[], halo_grid **grid) {
    return halo_context_report_once(ctx, __func__, split(ctx, ndim, cells, periodic, ranks, HALO_ORDER_C, grid));
}

halo_status halo_grid_create_ordered(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                                     const int ranks[], halo_order order, halo_grid **grid) {
    return halo_context_report_once(ctx, __func__, split(ctx, ndim, cells, periodic, ranks, order, grid));
}

halo_status halo_grid_gather_blocks(halo_context *ctx, int ndim, int nblocks, const int patch[], const int64_t first[],
                                    const int64_t count[], halo_block **all, size_t *total) {
    halo_block *own = halo_calloc((size_t)nblocks, sizeof *own);
    for (int i = 0; own && i < nblocks; i++) {
        own[i].rank = ctx->group.rank;
        own[i].patch = patch ? patch[i] : 0;
        memcpy(own[i].first, first + (size_t)i * (size_t)ndim, (size_t)ndim * sizeof first[0]);
        memcpy(own[i].count, count + (size_t)i * (size_t)ndim, (size_t)ndim * sizeof count[0]);
    }
    void *gathered = NULL;
    const halo_status status = halo_group_gather(&ctx->group, own ? HALO_OK : HALO_ERR_MEMORY, own, (size_t)nblocks,
                                                 sizeof *own, &gathered, total);
    free(own);
    *all = gathered;
    return status;
}

static halo_status assemble(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[], int nblocks,
                            const int64_t first[], const int64_t count[], halo_grid **grid) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_GRID, status));
    halo_shape shape = {0};
    if (status == HALO_OK) status = begin(&shape, ndim, cells, periodic, grid);
    if (status == HALO_OK) status = halo_shape_check_blocks(&shape, nblocks, first, count);
    HALO_TRY(halo_grid_compare(ctx, status, &(halo_grid_facts){.shape = shape}));
    halo_block *all;
    size_t total;
    HALO_TRY(halo_grid_gather_blocks(ctx, ndim, nblocks, NULL, first, count, &all, &total));
    halo_domain *domain = NULL;
    status = halo_domain_from_blocks(&shape, all, total, ctx->group.rank, &domain);
    free(all);
    return halo_grid_hand_out(ctx, status, domain, grid);
}

halo_status halo_grid_create_blocks(halo_context *ctx, int ndim, const int64_t cells[], const int periodic[],
                                    int nblocks, const int64_t first[], const int64_t count[], halo_grid **grid) {
    return halo_context_report_once(ctx, __func__, assemble(ctx, ndim, cells, periodic, nblocks, first, count, grid));
}

static halo_status report(const halo_grid *grid, const char *call, halo_status status) {
    return halo_context_report(grid ? grid->ctx : NULL, call, status);
}

static halo_status add_fold(halo_grid *grid, int axis, halo_side side, int along, halo_pivot pivot) {
    HALO_REQUIRE(grid);
    halo_domain *folded;
    HALO_TRY(halo_domain_fold(grid->domain, axis, side, along, pivot, &folded));
    halo_grid_forget_updates(grid);
    halo_domain_release(grid->domain);
    grid->domain = folded;
    return HALO_OK;
}

halo_status halo_grid_add_fold(halo_grid *grid, int axis, halo_side side, int along, halo_pivot pivot) {
    return report(grid, __func__, add_fold(grid, axis, side, along, pivot));
}

static halo_status get_shape(const halo_grid *grid, int *ndim, int64_t cells[], int periodic[]) {
    HALO_REQUIRE(grid);
    const halo_shape *shape = halo_domain_shape(grid->domain);
    if (ndim) *ndim = shape->ndim;
    if (cells) memcpy(cells, shape->cells, (size_t)shape->ndim * sizeof cells[0]);
    if (periodic) memcpy(periodic, shape->periodic, (size_t)shape->ndim * sizeof periodic[0]);
    return HALO_OK;
}

halo_status halo_grid_shape(const halo_grid *grid, int *ndim, int64_t cells[], int periodic[]) {
    return report(grid, __func__, get_shape(grid, ndim, cells, periodic));
}

static halo_status get_block_count(const halo_grid *grid, int *nblocks) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(nblocks);
    *nblocks = halo_domain_block_count(grid->domain);
    return HALO_OK;
}

halo_status halo_grid_block_count(const halo_grid *grid, int *nblocks) {
    return report(grid, __func__, get_block_count(grid, nblocks));
}

halo_status halo_domain_check_block(const halo_domain *domain, int block) {
    const int nblocks = halo_domain_block_count(domain);
    if (block >= 0 && block < nblocks) return HALO_OK;
    return HALO_REFUSE("there is no block " HALO_INDEX "%d: this rank has %d, numbered from " HALO_INDEX "0", block,
                       nblocks);
}

static halo_status get_block(const halo_domain *domain, int block, int64_t first[], int64_t count[]) {
    if (!domain) return HALO_FAIL(HALO_ERR_ARGUMENT, "`grid` is NULL");
    HALO_TRY(halo_domain_check_block(domain, block));
    const size_t bytes = (size_t)halo_domain_shape(domain)->ndim * sizeof(int64_t);
    if (first) memcpy(first, halo_domain_block(domain, block)->first, bytes);
    if (count) memcpy(count, halo_domain_block(domain, block)->count, bytes);
    return HALO_OK;
}

halo_status halo_grid_block(const halo_grid *grid, int block, int64_t first[], int64_t count[]) {
    return report(grid, __func__, get_block(grid ? grid->domain : NULL, block, first, count));
}

static halo_status get_owner(const halo_grid *grid, const int64_t cell[], int *rank) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(cell);
    HALO_REQUIRE(rank);
    const int owner = halo_domain_owner(grid->domain, cell);
    *rank = owner < 0 ? MPI_PROC_NULL : owner;
    return HALO_OK;
}

halo_status halo_grid_owner(const halo_grid *grid, const int64_t cell[], int *rank) {
    return report(grid, __func__, get_owner(grid, cell, rank));
}

halo_status halo_grid_preview(int ndim, const int64_t cells[], const int periodic[], const int ranks[],
                              halo_order order, int nranks, int ranks_per_node, int rank, int64_t first[],
                              int64_t count[]) {
    halo_shape shape;
    halo_status status = halo_shape_init(&shape, ndim, cells, periodic);
    if (status == HALO_OK && (rank < 0 || rank >= nranks || ranks_per_node < 1))
        status = HALO_FAIL(HALO_ERR_ARGUMENT, "there is no rank %d among %d ranks on nodes of %d", rank, nranks,
                           ranks_per_node);
    halo_domain *domain = NULL;
    if (status == HALO_OK) {
        const int per_node = ranks_per_node < nranks ? (int)halo_int_gcd(nranks, ranks_per_node) : nranks;
        status = halo_domain_split(&shape, ranks, order, rank, &(halo_seating){nranks, per_node, per_node, rank, NULL},
                                   &domain);
    }
    if (status == HALO_OK) {
        status = get_block(domain, 0, first, count);
        halo_domain_release(domain);
    }
    return HALO_REPORT(status);
}

halo_status halo_grid_destroy(halo_grid *grid) {
    if (!grid || halo_is_forked_child()) return HALO_OK;
    HALO_TRY(report(grid, __func__, halo_grid_close_updates(grid)));
    halo_grid_free_patterns(grid);
    halo_domain_release(grid->domain);
    halo_context_release(grid->ctx);
    free(grid);
    return HALO_OK;
}
