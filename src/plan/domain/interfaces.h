/* From the one-to-one interfaces that a program names to joins. */
#ifndef HALO_PLAN_DOMAIN_INTERFACES_H
#define HALO_PLAN_DOMAIN_INTERFACES_H

#include "plan/domain/joins.h"

/*
 * Checks the arguments of halo_grid_add_join(), NULL included, and adds a join each way. `cells` has `joins->ndim`
 * numbers for each patch.
 */
halo_status halo_joins_add_interface(halo_joins *joins, const int64_t cells[], int patch, const int64_t range[],
                                     int donor, const int64_t donor_range[], const int transform[]);

/* Adds the twelve edges of a cube. After a failure, some may have been added. */
halo_status halo_joins_add_cube(halo_joins *joins, const int64_t cells[]);

#endif
