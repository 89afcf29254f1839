#include "runtime/commit/agreement.h"

#include "runtime/meeting.h"
#include "transport/connect.h"

#include <assert.h>

enum { MOST_PLAN_FACTS = 2, FACTS = HALO_SHARED_OPTIONS + MOST_PLAN_FACTS };

/* The ranks' ballots are combined by a bitwise or. A fact is agreed if no bit is set both in it and in its complement.
 */
typedef struct {
    uint64_t failed, may_lend, surveyed;
    uint64_t facts[FACTS], complements[FACTS];
    halo_tag_sample tags;
} ballot;

static bool may_lend(const halo_spec *spec) {
    for (int field = 0; field < halo_spec_field_count(spec); field++) {
        const halo_field_kind kind = halo_spec_field(spec, field)->kind;
        if (kind != HALO_FIELD_LIST && kind != HALO_FIELD_NUMBERED) return true;
    }
    return false;
}

static ballot fill_in(const halo_commit_input *input, const halo_planner *planner,
                      const halo_connections *connections) {
    ballot own = {.may_lend = may_lend(input->spec),
                  .surveyed = halo_connections_survey(connections),
                  .tags = halo_network_sample(&input->ctx->network)};
    int64_t facts[FACTS] = {0};
    halo_options_list_shared(input->options, facts);
    size_t count;
    const int64_t *of_plan = halo_planner_facts(planner, 0, &count);
    assert(count <= MOST_PLAN_FACTS);
    memcpy(facts + HALO_SHARED_OPTIONS, of_plan, count * sizeof facts[0]);
    for (int i = 0; i < FACTS; i++) own.facts[i] = (uint64_t)facts[i], own.complements[i] = ~own.facts[i];
    return own;
}

static bool is_unanimous(const ballot *all) {
    uint64_t amiss = all->failed;
    for (int i = 0; i < FACTS; i++) amiss |= all->facts[i] & all->complements[i];
    return amiss == 0;
}

static halo_status explain(halo_group *group, const halo_planner *planner, int set, const halo_dispute *dispute) {
    if (!halo_planner_has_details(planner, set, dispute)) return halo_planner_explain(planner, set, dispute);
    const int64_t *details;
    size_t count;
    halo_status status = halo_planner_details(planner, set, dispute, &details, &count);
    halo_dispute detail = {.index = count};
    status = halo_group_compare(group, status, details, count, &detail);
    if (detail.index < count) return halo_planner_explain_detail(planner, set, dispute, &detail);
    HALO_TRY(status);
    group->speaker = dispute->rank[1]; /* as before the comparison that found nothing */
    return halo_planner_explain_detail(planner, set, dispute, NULL);
}

static halo_status compare_facts(halo_group *group, const halo_planner *planner, int set) {
    size_t count;
    const int64_t *facts = halo_planner_facts(planner, set, &count);
    if (count == 0) return HALO_OK;
    halo_dispute dispute = {.index = count};
    const halo_status status = halo_group_compare(group, HALO_OK, facts, count, &dispute);
    return dispute.index < count ? explain(group, planner, set, &dispute) : status;
}

halo_status halo_agree_on_plan(const halo_commit_input *input, halo_status own, const halo_planner *planner,
                               const halo_connections *connections, halo_agreement *agreed) {
    halo_context *ctx = input->ctx;
    halo_failure failure;
    failure.status = HALO_OK;
    ballot all =
        halo_failure_keep(&failure, own) == HALO_OK ? fill_in(input, planner, connections) : (ballot){.failed = 1};
    HALO_TRY(halo_group_reduce(&ctx->group, &all, sizeof all / sizeof(uint64_t), MPI_UINT64_T, MPI_BOR));
    if (!is_unanimous(&all)) {
        HALO_TRY(halo_context_compare_options(ctx, halo_failure_raise(&failure), input->options));
        const halo_status status = compare_facts(&ctx->group, planner, 0);
        assert(status != HALO_OK);
        return status;
    }
    for (int set = 1; set < HALO_FACT_SETS; set++) HALO_TRY(compare_facts(&ctx->group, planner, set));
    agreed->surveyed = all.surveyed;
    agreed->any_may_lend = all.may_lend;
    return halo_transports_collect(&ctx->network, &all.tags, &agreed->census);
}
