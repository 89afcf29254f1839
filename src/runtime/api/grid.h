/* The collective steps that all kinds of grid take at their creation. */
#ifndef HALO_RUNTIME_API_GRID_H
#define HALO_RUNTIME_API_GRID_H

#include "runtime/api/handles.h"

/* What all ranks must agree on. */
typedef struct {
    halo_shape shape; /* of patches, only `ndim` */
    const int *ranks; /* may be NULL */
    int order;        /* 0 if the program gives its own blocks */
    int npatches;     /* 0 for an ordinary grid */
} halo_grid_facts;

/* Each of these takes the status of what the rank did alone before it. */
halo_status halo_grid_compare(halo_context *ctx, halo_status status, const halo_grid_facts *given);

/* Gives every rank the checked blocks of all. `patch` may be NULL. Release `*all` with free(). */
halo_status halo_grid_gather_blocks(halo_context *ctx, int ndim, int nblocks, const int patch[], const int64_t first[],
                                    const int64_t count[], halo_block **all, size_t *total);

/* The last step. It takes over the domain, which may be NULL after a failure. */
halo_status halo_grid_hand_out(halo_context *ctx, halo_status status, halo_domain *domain, halo_grid **grid);

halo_seating halo_context_seating(const halo_context *ctx);

/* Refuses a block that this rank does not have. */
halo_status halo_domain_check_block(const halo_domain *domain, int block);

#endif
