#include "plan/domain/domain.h"

#include "plan/domain/interfaces.h"
#include "plan/domain/parts.h"

#include <stdlib.h>
#include <string.h>

halo_box halo_block_box(const halo_block *block) {
    halo_box box;
    for (int axis = 0; axis < HALO_MAX_DIMS; axis++) {
        box.first[axis] = block->first[axis];
        box.count[axis] = block->count[axis];
    }
    return box;
}

halo_domain *halo_domain_create(const halo_shape *shape, int nblocks) {
    halo_domain *domain = halo_calloc(1, sizeof *domain);
    if (!domain) return NULL;
    atomic_init(&domain->references, 1);
    domain->shape = *shape;
    domain->joins = (halo_joins){.ndim = shape->ndim, .npatches = 1};
    domain->patches = (halo_patches){shape->ndim, 1, domain->shape.cells};
    memcpy(domain->thinnest, shape->cells, sizeof domain->thinnest);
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
    halo_domain_release(domain->base);
    halo_joins_clear(&domain->joins);
    free(domain->patch_cells);
    free(domain->tree_memory);
    free(domain->blocks);
    free(domain->orders);
    free(domain->boxes);
    free(domain->holders);
    free(domain);
}

/* The same domain, with joins of its own. Release `*made` also after a failure. */
static halo_status duplicate(halo_domain *domain, halo_domain **made) {
    if (!(*made = halo_domain_create(&domain->shape, 0))) return HALO_ERR_MEMORY;
    (*made)->base = halo_domain_retain(domain->base ? domain->base : domain);
    return halo_joins_copy(&(*made)->joins, &domain->joins);
}

/* Keeps `made` in the place of `*domain`, or after a failure the latter. */
static halo_status replace(halo_domain **domain, halo_domain *made, halo_status status) {
    halo_domain_release(status == HALO_OK ? *domain : made);
    if (status == HALO_OK) *domain = made;
    return status;
}

halo_status halo_domain_fold(halo_domain *domain, int axis, halo_side side, int along, halo_pivot pivot,
                             halo_domain **folded) {
    if (halo_domain_has_patches(domain)) return HALO_REFUSE("a grid of patches has no folds; join a face to itself");
    halo_domain *made;
    halo_status status = duplicate(domain, &made);
    if (status == HALO_OK) status = halo_joins_add_fold(&made->joins, &domain->shape, axis, side, along, pivot);
    if (status == HALO_OK)
        *folded = made;
    else
        halo_domain_release(made);
    return status;
}

static halo_status require_patches(const halo_domain *domain) {
    return halo_domain_has_patches(domain) ? HALO_OK
                                           : HALO_REFUSE("the grid was not made of patches, so it has no joins");
}

halo_status halo_domain_join(halo_domain **domain, int patch, const int64_t range[], int donor,
                             const int64_t donor_range[], const int transform[]) {
    HALO_TRY(require_patches(*domain));
    halo_domain *made = *domain;
    const bool shared = atomic_load(&made->references) > 1;
    halo_status status = shared ? duplicate(*domain, &made) : HALO_OK;
    if (status == HALO_OK)
        status = halo_joins_add_interface(&made->joins, halo_domain_cells(made, 0), patch, range, donor, donor_range,
                                          transform);
    return shared ? replace(domain, made, status) : status;
}

halo_status halo_domain_join_cube(halo_domain **domain) {
    HALO_TRY(require_patches(*domain));
    halo_domain *made;
    halo_status status = duplicate(*domain, &made);
    if (status == HALO_OK) status = halo_joins_add_cube(&made->joins, halo_domain_cells(made, 0));
    return replace(domain, made, status);
}

const halo_joins *halo_domain_joins(const halo_domain *domain) {
    return &domain->joins;
}

bool halo_domain_has_patches(const halo_domain *domain) {
    return halo_domain_base(domain)->patch_cells != NULL;
}

const halo_patches *halo_domain_patches(const halo_domain *domain) {
    return &halo_domain_base(domain)->patches;
}

const int64_t *halo_domain_cells(const halo_domain *domain, int patch) {
    return halo_patch_cells(&halo_domain_base(domain)->patches, patch);
}

bool halo_domain_same_cells(const halo_domain *a, const halo_domain *b) {
    const halo_patches *one = halo_domain_patches(a), *other = halo_domain_patches(b);
    return one->ndim == other->ndim && one->count == other->count &&
           memcmp(one->cells, other->cells, (size_t)one->ndim * (size_t)one->count * sizeof(int64_t)) == 0;
}

int64_t halo_domain_thinnest(const halo_domain *domain, int axis) {
    return halo_domain_base(domain)->thinnest[axis];
}

const halo_shape *halo_domain_shape(const halo_domain *domain) {
    return &domain->shape;
}

int halo_domain_block_count(const halo_domain *domain) {
    return halo_domain_base(domain)->nblocks;
}

const halo_block *halo_domain_block(const halo_domain *domain, int block) {
    return &halo_domain_base(domain)->blocks[block];
}

int64_t halo_domain_block_order(const halo_domain *domain, int block) {
    return halo_domain_base(domain)->orders[block];
}
