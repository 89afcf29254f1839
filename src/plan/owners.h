/* What the planner asks of a domain. */
#ifndef HALO_PLAN_OWNERS_H
#define HALO_PLAN_OWNERS_H

#include "plan/box.h"
#include "plan/domain.h"

#define REFUSE(...) HALO_FAIL(HALO_ERR_ARGUMENT, __VA_ARGS__)

/* The most cells on an axis, so that sums of a few coordinates cannot overflow. */
#define HALO_MAX_CELLS ((int64_t)1 << 60)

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

/* Checks an axis and a side, and gives the side as 0 or 1. */
halo_status halo_shape_check_end(const halo_shape *shape, int axis, halo_side side, int *end);

static inline const char *halo_end_name(int end) {
    return end ? "high" : "low";
}

#endif
