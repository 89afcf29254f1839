/* Creating a grid of patches, joining them, and the calls that ask about them. */
#include "runtime/api/grid.h"
#include "runtime/api/update_cache.h"
#include "runtime/meeting.h"

#include <halo/patches.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static halo_status begin(const halo_patches *patches, halo_grid **grid) {
    HALO_REQUIRE(grid);
    return halo_patches_check(patches);
}

static halo_status compare(halo_context *ctx, halo_status status, const halo_patches *patches, bool own_blocks) {
    const halo_grid_facts facts = {{.ndim = patches->ndim}, NULL, own_blocks ? 0 : HALO_ORDER_C, patches->count};
    HALO_TRY(halo_grid_compare(ctx, status, &facts));
    const size_t ndim = (size_t)patches->ndim, count = ndim * (size_t)patches->count;
    halo_dispute dispute = {.index = count};
    status = halo_group_compare(&ctx->group, HALO_OK, patches->cells, count, &dispute);
    if (dispute.index == count) return status;
    return HALO_FAIL(HALO_ERR_MISMATCH,
                     "the grids differ: `cells` of patch " HALO_INDEX "%zu on axis " HALO_INDEX "%zu is %" PRId64
                     " on rank %d, but %" PRId64 " on rank %d",
                     dispute.index / ndim, dispute.index % ndim, dispute.value[0], dispute.rank[0], dispute.value[1],
                     dispute.rank[1]);
}

static halo_status split(halo_context *ctx, const halo_patches *patches, bool cube, halo_grid **grid) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_GRID, status));
    if (status == HALO_OK) status = begin(patches, grid);
    HALO_TRY(compare(ctx, status, patches, false));
    const halo_seating seating = halo_context_seating(ctx);
    halo_domain *domain = NULL;
    status = halo_domain_split_patches(patches, ctx->group.rank, &seating, &domain);
    if (status == HALO_OK && cube) status = halo_domain_join_cube(&domain);
    return halo_grid_hand_out(ctx, status, domain, grid);
}

halo_status halo_grid_create_patches(halo_context *ctx, int ndim, int npatches, const int64_t cells[],
                                     halo_grid **grid) {
    return halo_context_report_once(ctx, __func__, split(ctx, &(halo_patches){ndim, npatches, cells}, false, grid));
}

halo_status halo_grid_create_cube(halo_context *ctx, int64_t n, halo_grid **grid) {
    int64_t cells[6 * 2];
    for (int i = 0; i < 6 * 2; i++) cells[i] = n;
    return halo_context_report_once(ctx, __func__, split(ctx, &(halo_patches){2, 6, cells}, true, grid));
}

static halo_status assemble(halo_context *ctx, const halo_patches *patches, int nblocks, const int patch[],
                            const int64_t first[], const int64_t count[], halo_grid **grid) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_GRID, status));
    if (status == HALO_OK) status = begin(patches, grid);
    if (status == HALO_OK) status = halo_patches_check_blocks(patches, nblocks, patch, first, count);
    HALO_TRY(compare(ctx, status, patches, true));
    halo_block *all;
    size_t total;
    HALO_TRY(halo_grid_gather_blocks(ctx, patches->ndim, nblocks, patch, first, count, &all, &total));
    halo_domain *domain = NULL;
    status = halo_domain_from_patch_blocks(patches, all, total, ctx->group.rank, &domain);
    free(all);
    return halo_grid_hand_out(ctx, status, domain, grid);
}

halo_status halo_grid_create_patch_blocks(halo_context *ctx, int ndim, int npatches, const int64_t cells[], int nblocks,
                                          const int patch[], const int64_t first[], const int64_t count[],
                                          halo_grid **grid) {
    return halo_context_report_once(
        ctx, __func__, assemble(ctx, &(halo_patches){ndim, npatches, cells}, nblocks, patch, first, count, grid));
}

static halo_status report(const halo_grid *grid, const char *call, halo_status status) {
    return halo_context_report(grid ? grid->ctx : NULL, call, status);
}

static halo_status add_join(halo_grid *grid, int patch, const int64_t range[], int donor, const int64_t donor_range[],
                            const int transform[]) {
    HALO_REQUIRE(grid);
    HALO_TRY(halo_domain_join(&grid->domain, patch, range, donor, donor_range, transform));
    halo_grid_forget_updates(grid);
    return HALO_OK;
}

halo_status halo_grid_add_join(halo_grid *grid, int patch, const int64_t range[], int donor,
                               const int64_t donor_range[], const int transform[]) {
    return report(grid, __func__, add_join(grid, patch, range, donor, donor_range, transform));
}

static halo_status join_cube(halo_grid *grid) {
    HALO_REQUIRE(grid);
    HALO_TRY(halo_domain_join_cube(&grid->domain));
    halo_grid_forget_updates(grid);
    return HALO_OK;
}

halo_status halo_grid_join_cube(halo_grid *grid) {
    return report(grid, __func__, join_cube(grid));
}

static halo_status get_count(const halo_grid *grid, int *npatches) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(npatches);
    *npatches = halo_domain_patches(grid->domain)->count;
    return HALO_OK;
}

halo_status halo_grid_patch_count(const halo_grid *grid, int *npatches) {
    return report(grid, __func__, get_count(grid, npatches));
}

static halo_status get_cells(const halo_grid *grid, int patch, int64_t cells[]) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(cells);
    const halo_patches *patches = halo_domain_patches(grid->domain);
    HALO_TRY(halo_patch_check(patches->count, patch));
    memcpy(cells, halo_patch_cells(patches, patch), (size_t)patches->ndim * sizeof cells[0]);
    return HALO_OK;
}

halo_status halo_grid_patch_cells(const halo_grid *grid, int patch, int64_t cells[]) {
    return report(grid, __func__, get_cells(grid, patch, cells));
}

static halo_status get_patch(const halo_grid *grid, int block, int *patch) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(patch);
    HALO_TRY(halo_domain_check_block(grid->domain, block));
    *patch = halo_domain_block(grid->domain, block)->patch;
    return HALO_OK;
}

halo_status halo_grid_block_patch(const halo_grid *grid, int block, int *patch) {
    return report(grid, __func__, get_patch(grid, block, patch));
}

static halo_status get_owner(const halo_grid *grid, int patch, const int64_t cell[], int *rank) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(cell);
    HALO_REQUIRE(rank);
    HALO_TRY(halo_patch_check(halo_domain_patches(grid->domain)->count, patch));
    const int owner = halo_domain_patch_owner(grid->domain, patch, cell);
    *rank = owner < 0 ? MPI_PROC_NULL : owner;
    return HALO_OK;
}

halo_status halo_grid_patch_owner(const halo_grid *grid, int patch, const int64_t cell[], int *rank) {
    return report(grid, __func__, get_owner(grid, patch, cell, rank));
}

typedef struct {
    size_t ndim, nblocks;
    int *patch;
    int64_t *first, *count;
} preview;

static halo_status show_block(void *user, int seat, int patch, const halo_box *cells) {
    preview *shown = user;
    (void)seat;
    memcpy(shown->first + shown->nblocks * shown->ndim, cells->first, shown->ndim * sizeof(int64_t));
    memcpy(shown->count + shown->nblocks * shown->ndim, cells->count, shown->ndim * sizeof(int64_t));
    shown->patch[shown->nblocks++] = patch;
    return HALO_OK;
}

static halo_status show(const halo_patches *patches, int nranks, int rank, int *nblocks, int patch[], int64_t first[],
                        int64_t count[]) {
    HALO_TRY(halo_patches_check(patches));
    if (rank < 0 || rank >= nranks) return HALO_REFUSE("there is no rank %d among %d ranks", rank, nranks);
    HALO_REQUIRE(nblocks);
    HALO_REQUIRE(patch);
    HALO_REQUIRE(first);
    HALO_REQUIRE(count);
    preview shown = {(size_t)patches->ndim, 0, patch, first, count};
    HALO_TRY(halo_patches_split(patches, nranks, rank, show_block, &shown));
    *nblocks = (int)shown.nblocks;
    return HALO_OK;
}

halo_status halo_grid_preview_patches(int ndim, int npatches, const int64_t cells[], int nranks, int rank, int *nblocks,
                                      int patch[], int64_t first[], int64_t count[]) {
    return HALO_REPORT(show(&(halo_patches){ndim, npatches, cells}, nranks, rank, nblocks, patch, first, count));
}
