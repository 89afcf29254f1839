/* The grid handle. */
#ifndef HALO_RUNTIME_GRID_H
#define HALO_RUNTIME_GRID_H

#include "plan/domain/domain.h"
#include "runtime/context.h"

#include <halo/grid.h>

struct halo_grid {
    halo_context *ctx;
    halo_domain *domain;
    int64_t id;                  /* the same on every rank */
    struct halo_update *updates; /* the plans of halo_grid_update(), the latest first */
};

void halo_grid_forget_updates(halo_grid *grid);

#endif
