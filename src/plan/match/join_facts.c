#include "plan/match/join_facts.h"

#include <inttypes.h>
#include <stdio.h>

#define FACT_OF(member) (offsetof(halo_interface, member) / sizeof(int64_t))

enum { JOIN_FACTS = sizeof(halo_interface) / sizeof(int64_t) };

const int64_t *halo_join_facts(const halo_joins *joins, size_t *count) {
    *count = joins->interfaces.count * JOIN_FACTS;
    return (const int64_t *)joins->interfaces.items;
}

static halo_tuple name_of(size_t fact) {
    halo_tuple words;
    const bool donor = fact >= FACT_OF(donor);
    const size_t within = fact - (donor ? FACT_OF(donor_range) : FACT_OF(range));
    if (fact == FACT_OF(patch) || fact == FACT_OF(donor))
        (void)snprintf(words.chars, sizeof words, "`%s`", donor ? "donor" : "patch");
    else if (fact >= FACT_OF(transform))
        (void)snprintf(words.chars, sizeof words, "`transform` on axis " HALO_INDEX "%zu", fact - FACT_OF(transform));
    else
        (void)snprintf(words.chars, sizeof words, "the %s node of `%s` on axis " HALO_INDEX "%zu",
                       within < HALO_PATCH_DIMS ? "first" : "last", donor ? "donor_range" : "range",
                       within % HALO_PATCH_DIMS);
    return words;
}

halo_status halo_join_facts_explain(const char *label, const halo_dispute *dispute) {
    const size_t fact = dispute->index % JOIN_FACTS;
    const char *mark = fact < FACT_OF(transform) ? HALO_INDEX : "";
    return HALO_FAIL(HALO_ERR_MISMATCH,
                     "%s: join " HALO_INDEX "%zu of its grid differs: %s is %s%" PRId64 " on rank %d, but %s%" PRId64
                     " on rank %d",
                     label, dispute->index / JOIN_FACTS, name_of(fact).chars, mark, dispute->value[0], dispute->rank[0],
                     mark, dispute->value[1], dispute->rank[1]);
}
