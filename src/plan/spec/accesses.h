/*
 * The reads and writes that might get in each other's way. Those of one array cannot, unless its view repeats
 * elements, so only arrays that overlap are looked at access by access.
 */
#ifndef HALO_PLAN_SPEC_ACCESSES_H
#define HALO_PLAN_SPEC_ACCESSES_H

#include "plan/spec/fields.h"
#include "plan/spec/pairs.h"

enum { HALO_FEWEST_ENTRIES = 64 };

typedef struct {
    const halo_spec *spec;
    bool *suspect;   /* by array: it overlaps another, or itself */
    int64_t entries; /* the most of one index that are looked at */
    halo_footprint_list footprints;
} halo_accesses;

/* Finds the suspect arrays, and says whether there are any. It must be closed, also after a failure. */
halo_status halo_accesses_open(halo_accesses *accesses, const halo_spec *spec, bool *any);
void halo_accesses_close(halo_accesses *accesses);

/*
 * Notes one end of a copy, if it lies in a suspect array. `staged` marks a read that is over before anything is
 * combined, and a write that waits for all such reads.
 */
halo_status halo_accesses_add(halo_accesses *accesses, const halo_copy *copy, const halo_end *end, bool written,
                              bool staged);

/* For halo_footprints_pair(), with the accesses as `user`: fails if the two surely conflict. */
halo_status halo_accesses_refuse(void *user, const halo_footprint *written, const halo_footprint *other);

#endif
