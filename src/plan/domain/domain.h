/* A domain says which rank owns which cells. It is immutable and counts its references, so plans share it. */
#ifndef HALO_PLAN_DOMAIN_DOMAIN_H
#define HALO_PLAN_DOMAIN_DOMAIN_H

#include "plan/domain/box.h"
#include "plan/domain/placement.h"

#include <stdbool.h>

typedef struct halo_domain halo_domain;

/* A block of any rank, for a grid that the program has split. */
typedef struct {
    int rank;
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
} halo_block;

/* An even split, in time and memory that do not grow with the number of ranks. */
halo_status halo_domain_split(const halo_shape *shape, const int ranks[], halo_order order, int rank,
                              const halo_seating *seating, halo_domain **domain);

/* From every rank's checked blocks, in rank order. Overlaps of this rank's blocks with any other are refused. */
halo_status halo_domain_from_blocks(const halo_shape *shape, const halo_block blocks[], size_t nblocks, int rank,
                                    halo_domain **domain);

/* A new domain: this one with one more fold. */
halo_status halo_domain_fold(halo_domain *domain, int axis, halo_side side, int along, halo_pivot pivot,
                             halo_domain **folded);

halo_domain *halo_domain_retain(halo_domain *domain);
void halo_domain_release(halo_domain *domain);

const halo_shape *halo_domain_shape(const halo_domain *domain);

/* This rank's blocks, in the order given. */
int halo_domain_block_count(const halo_domain *domain);
const halo_block *halo_domain_block(const halo_domain *domain, int block);

/* -1 if no rank owns the cell. Periodic axes wrap. */
int halo_domain_owner(const halo_domain *domain, const int64_t cell[]);

typedef struct {
    int rank, block;
    halo_box cells;
} halo_owner;

typedef halo_status halo_owner_fn(void *user, const halo_owner *owner);

/* Visits each block that holds one of the cells. Nothing wraps. */
halo_status halo_domain_search(const halo_domain *domain, const halo_box *cells, halo_owner_fn *visit, void *user);

/* Orders the blocks of all ranks by their first cells, whichever ranks hold them. */
int64_t halo_domain_block_order(const halo_domain *domain, int block);

halo_box halo_block_box(const halo_block *block);

typedef struct {
    halo_pivot pivot;
    int along;
} halo_fold;

/* The fold at the low (0) or high (1) end of an axis, or NULL. */
const halo_fold *halo_domain_fold_at(const halo_domain *domain, int axis, int end);

#endif
