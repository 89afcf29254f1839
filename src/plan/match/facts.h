/* What all ranks must agree on before they write to one another. */
#ifndef HALO_PLAN_MATCH_FACTS_H
#define HALO_PLAN_MATCH_FACTS_H

#include "core/facts.h"
#include "plan/match/common.h"

typedef HALO_ARRAY(int64_t) halo_fact_list;

/* Set 0 is about the plan, and set 1 about its fields. */
halo_status halo_facts_list(const halo_common *common, halo_fact_list *plan, halo_fact_list *fields);

/* Returns HALO_ERR_MISMATCH, with an error message that names the field, the ranks and the values. */
halo_status halo_facts_explain(const halo_common *common, int set, const halo_dispute *dispute);

/* The field whose grid has other joins on some rank, if that is the dispute; otherwise NULL. */
const halo_spec_entry *halo_facts_disputed_joins(const halo_common *common, int set, const halo_dispute *dispute);

/* Whether such a dispute is about the number of joins. Its values are then the least and the greatest. */
bool halo_facts_dispute_join_count(const halo_dispute *dispute);

#endif
