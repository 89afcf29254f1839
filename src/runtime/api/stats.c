/* The calls that read a plan's figures. */
#include "runtime/api/plan.h"
#include "runtime/meeting.h"

#include <inttypes.h>

static halo_status check_stat(const halo_plan *plan, halo_stat stat) {
    HALO_TRY(halo_plan_require_committed(plan));
    if (stat >= HALO_STAT_EXCHANGES && (int)stat < HALO_STAT_COUNT) return HALO_OK;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "%d is no halo_stat", stat);
}

/* Another thread may be moving the plan. */
static halo_meter read_meter(const halo_plan *plan) {
    halo_work_lock(&plan->committed.exchange->work);
    const halo_meter meter = *plan->meter;
    halo_work_unlock(&plan->committed.exchange->work);
    return meter;
}

static halo_status get_stat(const halo_plan *plan, halo_stat stat, double *value) {
    HALO_TRY(check_stat(plan, stat));
    HALO_REQUIRE(value);
    *value = read_meter(plan).value[stat];
    return HALO_OK;
}

halo_status halo_plan_stat(const halo_plan *plan, halo_stat stat, double *value) {
    return halo_plan_report(plan, __func__, get_stat(plan, stat, value));
}

static halo_status summarise(const halo_plan *plan, halo_stat stat, double *const outputs[3]) {
    halo_status status = halo_refusal_take();
    HALO_REQUIRE(plan);
    HALO_TRY(halo_context_enter(plan->ctx, HALO_MEET_SUMMARY, status));
    if (status == HALO_OK) status = check_stat(plan, stat);
    halo_dispute dispute = {.index = 1};
    status = halo_group_compare(&plan->ctx->group, status, &(int64_t){stat}, 1, &dispute);
    if (dispute.index == 0)
        return HALO_FAIL(status, "rank %d asks for statistic %" PRId64 ", but rank %d for %" PRId64, dispute.rank[0],
                         dispute.value[0], dispute.rank[1], dispute.value[1]);
    HALO_TRY(status);
    const halo_meter meter = read_meter(plan);
    double summary[3][HALO_STAT_COUNT];
    HALO_TRY(halo_meter_summarise(&meter, &plan->ctx->group, summary));
    for (int i = 0; i < 3; i++)
        if (outputs[i]) *outputs[i] = summary[i][stat];
    return HALO_OK;
}

halo_status halo_plan_stat_summary(const halo_plan *plan, halo_stat stat, double *min, double *mean, double *max) {
    return halo_context_report_once(plan ? plan->ctx : NULL, __func__,
                                    summarise(plan, stat, (double *[]){min, mean, max}));
}
