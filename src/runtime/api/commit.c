#include "runtime/api/commit.h"

#include "core/descriptors.h"
#include "core/floats.h"
#include "runtime/api/locate.h"
#include "runtime/api/plan.h"
#include "runtime/commit/tune.h"
#include "runtime/diagnostics/describe.h"
#include "runtime/exchange/sweep_driver.h"
#include "runtime/meeting.h"

static halo_status prepare(halo_plan *plan, int64_t number) {
    HALO_TRY(halo_plan_settle_device(plan));
    char label[32];
    (void)snprintf(label, sizeof label, "plan %lld", (long long)number);
    return plan->meter->label ? HALO_OK : halo_text_replace(&plan->meter->label, label);
}

static void open_meter(halo_plan *plan, double begun) {
    halo_meter *meter = plan->meter;
    halo_journal *journal = &plan->ctx->journal;
    meter->summarised = plan->options.stats;
    meter->timed = plan->options.stats || journal->spans;
    if (meter->timed) halo_journal_keep(journal, meter);
    meter->value[HALO_STAT_BUFFER_BYTES] = (double)halo_program_buffer_bytes(plan->committed.exchange->program);
    halo_meter_record(meter, HALO_STAT_COMMIT_SECONDS, HALO_RUNNER_CALLER, begun, halo_seconds());
}

static void link_fields(const halo_plan *plan) {
    for (size_t i = 0; i < plan->fields.count; i++) {
        const halo_field_info *info = halo_spec_field(plan->spec, (int)i);
        plan->fields.items[i]->nswept = info->narrays;
        plan->fields.items[i]->swept = halo_sweep_blocks(plan->committed.exchange) + info->first_array;
    }
}

static halo_status join_commit(halo_plan *plan, halo_status own) {
    const double begun = halo_seconds();
    const int64_t number = plan->ctx->commits++;
    if (own == HALO_OK) own = prepare(plan, number);
    halo_commit_input input = halo_plan_input(plan);
    char tuned[HALO_TUNED_BYTES];
    if (plan->options.tune) {
        HALO_TRY(halo_tune(&input, own, &plan->options, tuned));
        input.tuned = tuned;
    }
    halo_committed made = {0};
    HALO_TRY(halo_commit(&input, own, &made));
    plan->committed = made;
    halo_program_log(made.exchange->program, made.description);
    open_meter(plan, begun);
    if (plan->sweep_axis != HALO_NO_SWEEP) link_fields(plan);
    plan->state = HALO_PLAN_IDLE;
    return HALO_OK;
}

/* Tuning, UCX and a GPU's compiler all compute, and must not meet the program's traps. */
static halo_status join(halo_plan *plan, halo_status own) {
    const halo_float_state floats = halo_floats_enter(HALO_ROUND_NEAREST);
    const halo_status status = join_commit(plan, own);
    halo_floats_leave(floats);
    return status;
}

/* UCX, a GPU's driver and its compiler may all open files now. */
halo_status halo_plan_join_commit(halo_plan *plan, halo_status own) {
    halo_standard_descriptors_reserve();
    const halo_status status = join(plan, own);
    halo_standard_descriptors_release();
    return status;
}

static halo_status read_options(halo_plan *plan, const char *options) {
    (void)halo_failure_keep(&plan->failure, halo_options_parse(&plan->options, options));
    return halo_failure_raise(&plan->failure);
}

static halo_status commit(halo_plan *plan, const char *options, halo_status own) {
    HALO_TRY(halo_context_enter(plan->ctx, HALO_MEET_COMMIT, own));
    /* A plan in the wrong state stays as it is, but its rank takes part, so that the others learn of it. */
    const bool building = plan->state == HALO_PLAN_BUILDING;
    if (own == HALO_OK) own = building ? read_options(plan, options) : halo_plan_require(plan, HALO_PLAN_BUILDING);
    halo_range_push("halo commit");
    const halo_status status = halo_plan_join_commit(plan, own);
    halo_range_pop();
    if (status != HALO_OK && building) plan->state = HALO_PLAN_FAILED;
    return status;
}

halo_status halo_plan_commit(halo_plan *plan, const char *options) {
    const halo_status refused = halo_refusal_take();
    if (!plan) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`plan` is NULL"));
    const halo_status status = commit(plan, options, refused);
    return halo_group_report(&plan->ctx->group, (halo_log_level)plan->options.log, __func__, status);
}

static halo_status describe(const halo_plan *plan, const char **text) {
    HALO_TRY(halo_plan_require_committed(plan));
    HALO_REQUIRE(text);
    *text = plan->committed.description;
    return HALO_OK;
}

halo_status halo_plan_describe(const halo_plan *plan, const char **text) {
    return halo_plan_report(plan, __func__, describe(plan, text));
}
