/* The ranges of an arena that are in use. Each call takes time in the logarithm of their number. */
#ifndef HALO_COMM_LEASES_H
#define HALO_COMM_LEASES_H

#include "core/status.h"

typedef struct {
    size_t offset, bytes;
} halo_lease;

/* A set of leases that do not overlap. NULL is the empty set. */
typedef struct halo_leases halo_leases;

/* Where the lowest gap of at least `bytes` starts, or else where the last lease ends. */
size_t halo_leases_first_fit(const halo_leases *leases, size_t bytes);

halo_status halo_leases_add(halo_leases **leases, halo_lease lease);

/* Removes the lease at `offset`, and gives the whole gap that this leaves in an arena of `arena_bytes`. */
halo_lease halo_leases_remove(halo_leases **leases, size_t offset, size_t arena_bytes);

void halo_leases_destroy(halo_leases *leases);

#endif
