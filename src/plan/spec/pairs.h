/* Finding the footprints that meet, without comparing each with each. */
#ifndef HALO_PLAN_SPEC_PAIRS_H
#define HALO_PLAN_SPEC_PAIRS_H

#include "plan/spec/footprint.h"

/*
 * Visits the pairs that overlap and of which one is written, some of them again, and few other pairs. Where written
 * footprints of one type overlap, enough pairs are visited to connect them, and one may stand for the others on the
 * bytes that they share.
 */
halo_status halo_footprints_pair(const halo_footprint_list *footprints, halo_pair_fn *visit, void *user);

/* The working memory that it takes, wherever the footprints lie. */
size_t halo_footprints_pair_bytes(const halo_footprint_list *footprints);

/* The same search in such memory, which need not be zeroed. It allocates nothing. */
halo_status halo_footprints_pair_within(const halo_footprint_list *footprints, void *memory, halo_pair_fn *visit,
                                        void *user);

#endif
