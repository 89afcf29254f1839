/* What the users of a domain see of its blocks. */
#ifndef HALO_PLAN_DOMAIN_TYPES_H
#define HALO_PLAN_DOMAIN_TYPES_H

#include "plan/domain/box.h"

typedef struct halo_domain halo_domain;

/* A block of any rank. */
typedef struct {
    int rank;
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
    int patch;
} halo_block;

typedef struct {
    int rank, block;
    halo_box cells;
} halo_owner;

typedef halo_status halo_owner_fn(void *user, const halo_owner *owner);

#endif
