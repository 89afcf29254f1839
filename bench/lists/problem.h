/*
 * One case of index lists. As in a sparse solver, each rank's array holds its own entries and then its ghosts.
 * Ranks form a ring, and all use the same indices. The first half of the ghosts comes from the next rank, and the
 * rest from the one before.
 */
#ifndef BENCH_LISTS_PROBLEM_H
#define BENCH_LISTS_PROBLEM_H

#include "mode.h"

/* Ghosts `first` to `first + count - 1` come from `source`, and `target` is sent the same entries. */
typedef struct {
    int source, target;
    int32_t first, count;
} list_link;

typedef struct {
    halo_context *context;
    const element_type *type;
    int32_t entries, ghosts;
    int components, run, steps;
    bool shuffle;
    uint64_t random;
    int64_t entry_bytes;
    int32_t *index;  /* of each ghost, in its owner's array */
    int64_t *number; /* global, of the owned entries and then of the ghosts */
    list_link links[2];
    int link_count;
    char *array;
    unsigned char stamp;
} list_problem;

void *lists_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts);
void lists_close(void *problem);
workload lists_workload(list_problem *problem);
/* The same, but each rewrite first chooses other indices. */
workload lists_changing_workload(list_problem *problem);

/* A plan that is still to commit. */
enum { LISTS_BY_PEER, LISTS_BY_NUMBER };
halo_plan *lists_plan(const list_problem *p, int variant);

static inline char *lists_entry(const list_problem *p, int64_t entry) {
    return p->array + entry * p->entry_bytes;
}

creator gather_create;
enum { BRIEF_PLAN, BRIEF_BY_HAND };
creator brief_create;
/* Only in a build with PETSc. */
creator vecscatter_create;

#endif
