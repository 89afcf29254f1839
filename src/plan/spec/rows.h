/* Finding the footprints that meet, in time that grows with their rows, whatever their strides. */
#ifndef HALO_PLAN_SPEC_ROWS_H
#define HALO_PLAN_SPEC_ROWS_H

#include "plan/spec/footprint.h"

/* About the number of contiguous rows in all of them. */
double halo_rows_count(const halo_footprint_list *footprints);

size_t halo_rows_bytes(size_t nfootprints);

/* As halo_footprints_pair_within(), in `memory` of that many bytes. It may visit a pair once for each row. */
halo_status halo_rows_pair(const halo_footprint_list *footprints, void *memory, halo_pair_fn *visit, void *user);

#endif
