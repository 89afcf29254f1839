/* Naming the join in which ranks differ. Facts hold only a digest of a grid's joins, until that is disputed. */
#ifndef HALO_PLAN_MATCH_JOIN_FACTS_H
#define HALO_PLAN_MATCH_JOIN_FACTS_H

#include "core/facts.h"
#include "plan/domain/joins.h"

/* The arguments of all calls of halo_grid_add_join(). */
const int64_t *halo_join_facts(const halo_joins *joins, size_t *count);

/* Returns HALO_ERR_MISMATCH. `label` is that of a field on the grid. */
halo_status halo_join_facts_explain(const char *label, const halo_dispute *dispute);

#endif
