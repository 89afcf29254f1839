/* Naming the join in which ranks differ. Facts hold only a count and a digest of a grid's joins, until one is disputed.
 */
#ifndef HALO_PLAN_MATCH_JOIN_FACTS_H
#define HALO_PLAN_MATCH_JOIN_FACTS_H

#include "core/facts.h"
#include "plan/spec/fields.h"

/*
 * The arguments of as many calls of halo_grid_add_join() as every rank has made on the field's grid. It gives them and
 * then fails if this rank lacks a join, and had one refused.
 */
halo_status halo_join_facts(const halo_spec_entry *field, const halo_dispute *dispute, const int64_t **facts,
                            size_t *count);

/* Returns HALO_ERR_MISMATCH. `detail` is the dispute about those arguments, or NULL if they agree. */
halo_status halo_join_facts_explain(const halo_spec_entry *field, const halo_dispute *dispute,
                                    const halo_dispute *detail);

#endif
