/* A domain says which rank owns which cells. It is immutable and counts its references, so plans share it. */
#ifndef HALO_PLAN_DOMAIN_H
#define HALO_PLAN_DOMAIN_H

#include "core/status.h"

#include <stdbool.h>

typedef struct halo_domain halo_domain;

typedef struct {
    int ndim;
    int64_t cells[HALO_MAX_DIMS];
    int periodic[HALO_MAX_DIMS];
} halo_shape;

/*
 * Where the ranks run. Ranks are put in a row in which each group of `per_node` seats is on one node, and each
 * group of `per_numa` in one NUMA domain. `per_numa` divides `per_node`, which divides `nranks`.
 */
typedef struct {
    int nranks, per_node, per_numa;
    int seat;           /* this rank's */
    const int *rank_at; /* by seat; NULL if seats are ranks. It must outlive the domain */
} halo_seating;

/* A block of any rank, for a grid that the program has split. */
typedef struct {
    int rank;
    int64_t first[HALO_MAX_DIMS], count[HALO_MAX_DIMS];
} halo_block;

/* These check the arguments of the public calls of the same names, NULL included. */
halo_status halo_shape_init(halo_shape *shape, int ndim, const int64_t cells[], const int periodic[]);
halo_status halo_shape_check_blocks(const halo_shape *shape, int nblocks, const int64_t first[], const int64_t count[]);

/* An even split, in time and memory that do not grow with the number of ranks. */
halo_status halo_domain_split(const halo_shape *shape, const int ranks[], halo_order order, int rank,
                              const halo_seating *seating, halo_domain **domain);

/* From every rank's checked blocks, in rank order. Overlaps of this rank's blocks with any other are refused. */
halo_status halo_domain_from_blocks(const halo_shape *shape, const halo_block blocks[], size_t nblocks, int rank,
                                    halo_domain **domain);

/* A new domain: this one with one more fold. */
halo_status halo_domain_fold(halo_domain *domain, int axis, halo_side side, int along, halo_pivot pivot,
                             halo_domain **folded);

halo_domain *halo_domain_retain(halo_domain *domain);
void halo_domain_release(halo_domain *domain);

const halo_shape *halo_domain_shape(const halo_domain *domain);

/* This rank's blocks, in the order given. */
int halo_domain_block_count(const halo_domain *domain);
const halo_block *halo_domain_block(const halo_domain *domain, int block);

/* -1 if no rank owns the cell. Periodic axes wrap. */
int halo_domain_owner(const halo_domain *domain, const int64_t cell[]);

#endif
