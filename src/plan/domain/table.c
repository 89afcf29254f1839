/* A domain that keeps a table of all blocks: the program's own, or those of patches. */
#include "plan/domain/domain.h"
#include "plan/domain/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int table_axes(const halo_domain *domain) {
    return domain->shape.ndim + (domain->patch_cells != NULL);
}

static halo_status order_blocks(halo_domain *domain, size_t count, int rank) {
    halo_keyed *keyed = halo_calloc(count, sizeof *keyed);
    if (!keyed) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) keyed[i].item = i;
    halo_status status = HALO_OK;
    const int ndim = domain->shape.ndim;
    for (int pass = 0; pass < table_axes(domain) && status == HALO_OK; pass++) {
        const int axis = pass < ndim ? ndim - 1 - pass : ndim;
        for (size_t i = 0; i < count; i++) keyed[i].key = (uint64_t)domain->boxes[keyed[i].item].first[axis];
        status = halo_sort_keyed(keyed, count);
    }
    for (size_t i = 0; i < count; i++) {
        const halo_holder *held = &domain->holders[keyed[i].item];
        if (held->rank == rank) domain->orders[held->block] = (int64_t)i;
    }
    free(keyed);
    return status;
}

typedef struct {
    int ndim, patch; /* -1 on an ordinary grid */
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
    char patch[32] = "";
    if (o->patch >= 0) (void)snprintf(patch, sizeof patch, " of patch " HALO_INDEX "%d", o->patch);
    o->status = HALO_FAIL(
        own ? HALO_ERR_ARGUMENT : HALO_ERR_MISMATCH,
        "block " HALO_INDEX "%d of rank %d and block " HALO_INDEX "%d of rank %d overlap at cell %s%s", o->own.block,
        o->own.rank, other->block, other->rank, halo_tuple_of_indices(o->ndim, common.first).chars, patch);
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
        domain->boxes[count] = halo_table_box(domain, blocks[i].patch, halo_block_box(&blocks[i]));
        domain->holders[count] = (halo_holder){blocks[i].rank, number};
        if (!halo_box_is_empty(ndim, &domain->boxes[count])) count++;
    }
    if (!(domain->tree_memory = halo_buffer_alloc(halo_tree_bytes(count)))) return HALO_ERR_MEMORY;
    halo_keyed *spare = halo_buffer_alloc(count * sizeof *spare);
    if (!spare) return HALO_ERR_MEMORY;
    domain->tree = halo_tree_build(table_axes(domain), domain->boxes, count, domain->tree_memory, spare);
    free(spare);

    overlap o = {.ndim = ndim};
    for (int block = 0; block < domain->nblocks; block++) {
        o.own = (halo_owner){rank, block, halo_block_box(&domain->blocks[block])};
        o.patch = domain->patch_cells ? domain->blocks[block].patch : -1;
        HALO_TRY(halo_domain_search(domain, o.patch, &o.own.cells, note_overlap, &o));
    }
    return o.status != HALO_OK ? o.status : order_blocks(domain, count, rank);
}

/* Takes over `made`, which is NULL if it could not be made. */
static halo_status fill_in(halo_domain *made, const halo_block blocks[], size_t nblocks, int rank,
                           halo_domain **domain) {
    const halo_status status = made ? index_blocks(made, blocks, nblocks, rank) : HALO_ERR_MEMORY;
    if (status == HALO_OK)
        *domain = made;
    else
        halo_domain_release(made);
    return status;
}

static int count_own(const halo_block blocks[], size_t nblocks, int rank) {
    int own = 0;
    for (size_t i = 0; i < nblocks; i++) own += blocks[i].rank == rank;
    return own;
}

halo_status halo_domain_from_blocks(const halo_shape *shape, const halo_block blocks[], size_t nblocks, int rank,
                                    halo_domain **domain) {
    return fill_in(halo_domain_create(shape, count_own(blocks, nblocks, rank)), blocks, nblocks, rank, domain);
}

static halo_domain *create_patches(const halo_patches *patches, int nblocks) {
    const size_t ndim = (size_t)patches->ndim, numbers = ndim * (size_t)patches->count;
    halo_shape shape = {.ndim = patches->ndim};
    memcpy(shape.cells, patches->cells, ndim * sizeof(int64_t));
    halo_domain *made = halo_domain_create(&shape, nblocks);
    if (!made || !(made->patch_cells = halo_calloc(numbers, sizeof(int64_t)))) {
        halo_domain_release(made);
        return NULL;
    }
    for (size_t i = 0; i < numbers; i++) {
        made->patch_cells[i] = patches->cells[i];
        made->thinnest[i % ndim] = halo_int_min(made->thinnest[i % ndim], patches->cells[i]);
    }
    made->patches = (halo_patches){patches->ndim, patches->count, made->patch_cells};
    made->joins.npatches = patches->count;
    return made;
}

halo_status halo_domain_from_patch_blocks(const halo_patches *patches, const halo_block blocks[], size_t nblocks,
                                          int rank, halo_domain **domain) {
    return fill_in(create_patches(patches, count_own(blocks, nblocks, rank)), blocks, nblocks, rank, domain);
}

typedef struct {
    const int *rank_at;
    HALO_ARRAY(halo_block) blocks;
} shares;

static halo_status keep_share(void *user, int seat, int patch, const halo_box *cells) {
    shares *all = user;
    halo_block block = {.rank = all->rank_at ? all->rank_at[seat] : seat, .patch = patch};
    memcpy(block.first, cells->first, sizeof block.first);
    memcpy(block.count, cells->count, sizeof block.count);
    return HALO_PUSH(&all->blocks, block);
}

halo_status halo_domain_split_patches(const halo_patches *patches, int rank, const halo_seating *seating,
                                      halo_domain **domain) {
    shares all = {.rank_at = seating->rank_at};
    halo_status status = halo_patches_split(patches, seating->nranks, -1, keep_share, &all);
    if (status == HALO_OK)
        status = halo_domain_from_patch_blocks(patches, all.blocks.items, all.blocks.count, rank, domain);
    free(all.blocks.items);
    return status;
}

halo_status halo_domain_on_one_rank(const halo_domain *domain, int root, int rank, halo_domain **whole) {
    const halo_patches *patches = halo_domain_patches(domain);
    const size_t count = (size_t)patches->count;
    halo_block *blocks = halo_calloc(count, sizeof *blocks);
    if (!blocks) return HALO_ERR_MEMORY;
    for (int patch = 0; patch < patches->count; patch++) {
        blocks[patch] = (halo_block){.rank = root, .patch = patch};
        memcpy(blocks[patch].count, halo_patch_cells(patches, patch), (size_t)patches->ndim * sizeof(int64_t));
    }
    const halo_status status = halo_domain_has_patches(domain)
                                   ? halo_domain_from_patch_blocks(patches, blocks, count, rank, whole)
                                   : halo_domain_from_blocks(&domain->shape, blocks, count, rank, whole);
    free(blocks);
    return status;
}
