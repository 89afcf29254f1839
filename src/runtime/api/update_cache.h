/*
 * The plans behind halo_grid_update. What all ranks share decides hit or miss, so they all commit together. What is a
 * rank's own, the layout and the kind of memory, only picks one of a few programs over the plan's connections.
 */
#ifndef HALO_RUNTIME_API_UPDATE_CACHE_H
#define HALO_RUNTIME_API_UPDATE_CACHE_H

#include "runtime/api/handles.h"

/* The arguments of one call. */
typedef struct {
    int narrays;
    const halo_view *views;
    const int *lo, *hi;
    halo_stencil stencil;
    int ndim, per_array; /* from the grid */
} halo_update_call;

typedef struct halo_update halo_update;

/* NULL if there is none for such a call. */
halo_update *halo_update_find(const halo_grid *grid, const halo_update_call *call);

/* An entry whose plan is described, and not yet committed. Free it also after a failure. */
halo_status halo_update_create(halo_grid *grid, const halo_update_call *call, halo_update **made);
void halo_update_free(halo_update *entry);

halo_plan *halo_update_plan(const halo_update *entry);

/* Makes a committed entry, new or not, the grid's latest, and drops the oldest if there are too many. */
void halo_update_keep(halo_grid *grid, halo_update *entry);

/* Gives its plan the program for the call's views, and points it at them. After a failure it has the program before. */
halo_status halo_update_bind(halo_update *entry, const halo_update_call *call);

void halo_grid_forget_updates(halo_grid *grid);

#endif
