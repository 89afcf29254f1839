#include "plan/match/join_facts.h"

#include "plan/match/facts.h"

#include <inttypes.h>
#include <stdio.h>

#define FACT_OF(member) (offsetof(halo_interface, member) / sizeof(int64_t))

enum { JOIN_FACTS = sizeof(halo_interface) / sizeof(int64_t) };

halo_status halo_join_facts(const halo_spec_entry *field, const halo_dispute *dispute, const int64_t **facts,
                            size_t *count) {
    const halo_joins *joins = halo_domain_joins(field->grid->domain);
    const int64_t own = (int64_t)joins->interfaces.count;
    const bool uneven = halo_facts_dispute_join_count(dispute);
    const int64_t fewest = uneven ? halo_int_min(dispute->value[0], dispute->value[1]) : own;
    const int64_t most = uneven ? halo_int_max(dispute->value[0], dispute->value[1]) : own;
    *facts = (const int64_t *)joins->interfaces.items;
    *count = (size_t)fewest * JOIN_FACTS;
    if (own == most || halo_failure_raise(&joins->refusal) == HALO_OK) return HALO_OK;
    return HALO_FAIL(HALO_ERR_MISMATCH, "%s: its grid lacks a join that other ranks have, after it refused %s",
                     halo_entry_label(field), halo_error_get());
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

static halo_status explain_missing(const char *label, const halo_dispute *counts) {
    const int fewer = counts->value[1] < counts->value[0];
    return HALO_FAIL(HALO_ERR_MISMATCH,
                     "%s: join " HALO_INDEX "%" PRId64 " of its grid is missing: there are %" PRId64
                     " joins on rank %d, but %" PRId64 " on rank %d",
                     label, counts->value[fewer], counts->value[fewer], counts->rank[fewer], counts->value[!fewer],
                     counts->rank[!fewer]);
}

halo_status halo_join_facts_explain(const halo_spec_entry *field, const halo_dispute *dispute,
                                    const halo_dispute *detail) {
    const char *label = halo_entry_label(field);
    if (!detail) return explain_missing(label, dispute);
    const size_t fact = detail->index % JOIN_FACTS;
    const char *mark = fact < FACT_OF(transform) ? HALO_INDEX : "";
    return HALO_FAIL(HALO_ERR_MISMATCH,
                     "%s: join " HALO_INDEX "%zu of its grid differs: %s is %s%" PRId64 " on rank %d, but %s%" PRId64
                     " on rank %d%s",
                     label, detail->index / JOIN_FACTS, name_of(fact).chars, mark, detail->value[0], detail->rank[0],
                     mark, detail->value[1], detail->rank[1],
                     halo_facts_dispute_join_count(dispute) ? "; the number of joins differs too" : "");
}
