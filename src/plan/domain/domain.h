/*
 * A domain says which rank owns which cells, and how its patches are joined. An ordinary grid is one patch. A domain
 * counts its references, so plans share it, and never changes while it is shared.
 */
#ifndef HALO_PLAN_DOMAIN_DOMAIN_H
#define HALO_PLAN_DOMAIN_DOMAIN_H

#include "plan/domain/folds.h"
#include "plan/domain/patches.h"
#include "plan/domain/placement.h"
#include "plan/domain/types.h"

#include <stdbool.h>

/* An even split, in time and memory that do not grow with the number of ranks. */
halo_status halo_domain_split(const halo_shape *shape, const int ranks[], halo_order order, int rank,
                              const halo_seating *seating, halo_domain **domain);

/* From every rank's checked blocks, in rank order. Overlaps of this rank's blocks with any other are refused. */
halo_status halo_domain_from_blocks(const halo_shape *shape, const halo_block blocks[], size_t nblocks, int rank,
                                    halo_domain **domain);

/* The same two for checked patches. The blocks of one rank follow one another. */
halo_status halo_domain_split_patches(const halo_patches *patches, int rank, const halo_seating *seating,
                                      halo_domain **domain);
halo_status halo_domain_from_patch_blocks(const halo_patches *patches, const halo_block blocks[], size_t nblocks,
                                          int rank, halo_domain **domain);

/* The same patches, each as one block of `root`, with no joins or folds. */
halo_status halo_domain_on_one_rank(const halo_domain *domain, int root, int rank, halo_domain **whole);

/* These add joins, or on failure none. A domain that is shared is released, and replaced by a new one. */
halo_status halo_domain_join(halo_domain **domain, int patch, const int64_t range[], int donor,
                             const int64_t donor_range[], const int transform[]);
halo_status halo_domain_join_cube(halo_domain **domain);

/* A new domain: this one with one more fold. */
halo_status halo_domain_fold(halo_domain *domain, int axis, halo_side side, int along, halo_pivot pivot,
                             halo_domain **folded);

halo_domain *halo_domain_retain(halo_domain *domain);
void halo_domain_release(halo_domain *domain);

/* Of the first patch. Patches have no periodic axis. */
const halo_shape *halo_domain_shape(const halo_domain *domain);

/* Whether it was made of patches, even if of only one. */
bool halo_domain_has_patches(const halo_domain *domain);
const halo_patches *halo_domain_patches(const halo_domain *domain);
const int64_t *halo_domain_cells(const halo_domain *domain, int patch);

/* Whether two domains have the same patches, of the same cells. */
bool halo_domain_same_cells(const halo_domain *a, const halo_domain *b);

/* The fewest cells that any patch has on an axis. */
int64_t halo_domain_thinnest(const halo_domain *domain, int axis);

const halo_joins *halo_domain_joins(const halo_domain *domain);

/* This rank's blocks, in the order given. */
int halo_domain_block_count(const halo_domain *domain);
const halo_block *halo_domain_block(const halo_domain *domain, int block);

/* -1 if no rank owns the cell. Periodic axes wrap. */
int halo_domain_patch_owner(const halo_domain *domain, int patch, const int64_t cell[]);

static inline int halo_domain_owner(const halo_domain *domain, const int64_t cell[]) {
    return halo_domain_patch_owner(domain, 0, cell);
}

/* Visits each block that holds one of these cells of a patch. Nothing wraps. */
halo_status halo_domain_search(const halo_domain *domain, int patch, const halo_box *cells, halo_owner_fn *visit,
                               void *user);

/* Orders the blocks of all ranks by their patches and first cells, whichever ranks hold them. */
int64_t halo_domain_block_order(const halo_domain *domain, int block);

halo_box halo_block_box(const halo_block *block);

static inline const halo_join *halo_domain_fold_at(const halo_domain *domain, int axis, int end) {
    return halo_joins_fold(halo_domain_joins(domain), axis, end);
}

#endif
