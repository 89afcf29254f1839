/* The bytes that strided elements cover, and whether two such sets meet. */
#ifndef HALO_PLAN_SPEC_FOOTPRINT_H
#define HALO_PLAN_SPEC_FOOTPRINT_H

#include "core/alloc.h"
#include "core/view.h"

typedef struct {
    uint64_t address; /* the lowest */
    halo_datatype type;
    int ndim;
    int64_t extent[HALO_MAX_DIMS]; /* each 2 or more */
    int64_t stride[HALO_MAX_DIMS]; /* from 0, rising */

    bool written;
    int array;   /* for the caller */
    bool staged; /* for the caller too; only footprints that agree in it stand in for one another */
} halo_footprint;

typedef HALO_ARRAY(halo_footprint) halo_footprint_list;

/* There must be an element. */
halo_footprint halo_footprint_of(uint64_t address, halo_datatype type, int ndim, const int64_t extent[],
                                 const int64_t stride[]);
halo_footprint halo_footprint_of_view(const halo_view *view);

/* From the first byte to the last, over the `ndim` smallest strides. */
int64_t halo_footprint_reach(const halo_footprint *footprint, int ndim);

/* The exact question is hard for odd strides, so the search for an answer is bounded. */
typedef enum { HALO_OVERLAP_NO, HALO_OVERLAP_UNKNOWN, HALO_OVERLAP_YES } halo_overlap;

halo_overlap halo_footprints_overlap(const halo_footprint *a, const halo_footprint *b);

/* Whether two of its own elements overlap. */
halo_overlap halo_footprint_repeats(const halo_footprint *footprint);
bool halo_view_may_repeat(const halo_view *view);

typedef halo_status halo_pair_fn(void *user, const halo_footprint *written, const halo_footprint *other);

#endif
