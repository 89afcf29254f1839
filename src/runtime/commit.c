/* Commit: from a description to a running engine, in steps that all ranks take together. */
#include "runtime/plan.h"

#include <stdlib.h>

typedef struct {
    const halo_plan *plan;
    const halo_options *options;
} cutter;

static halo_cuts cuts_for(void *user, int peer) {
    const cutter *how = user;
    return halo_wiring_cuts(how->plan->ctx, how->options, how->plan->device, peer);
}

static halo_status compare_facts(halo_group *group, halo_status status, const halo_planner *planner) {
    for (int set = 0; set < HALO_FACT_SETS; set++) {
        size_t count = 0;
        const int64_t *facts = status == HALO_OK ? halo_planner_facts(planner, set, &count) : NULL;
        halo_dispute dispute = {.index = count};
        status = halo_group_compare(group, status, facts, count, &dispute);
        if (dispute.index < count) return halo_planner_explain(planner, set, &dispute);
        HALO_TRY(status);
    }
    return HALO_OK;
}

/* Its last step is each rank's own, so the status that it returns in `*own` is not agreed yet. */
static halo_status correspond(halo_group *group, halo_planner *planner, halo_status *own) {
    halo_mail inbox = {0}, outbox = {0};
    halo_status status = HALO_OK;
    for (int round = halo_planner_rounds(planner); round > 0 && status == HALO_OK; round--)
        status = halo_group_deliver(group, halo_planner_step(planner, &inbox, &outbox), &outbox, &inbox);
    if (status == HALO_OK) *own = halo_planner_step(planner, &inbox, &outbox);
    halo_mail_clear(&inbox);
    halo_mail_clear(&outbox);
    return status;
}

halo_status halo_assembly_build(halo_assembly *assembly, halo_plan *plan, const halo_options *options,
                                halo_meter *meter) {
    halo_group *group = &plan->ctx->group;
    cutter how = {plan, options};
    halo_status status = halo_planner_create(plan->spec, cuts_for, &how, &assembly->planner);
    HALO_TRY(compare_facts(group, status, assembly->planner));
    HALO_TRY(correspond(group, assembly->planner, &status));

    if (status == HALO_OK)
        status = halo_engine_create(assembly->planner, plan->spec, plan->device, options, meter, &assembly->engine);
    halo_engine *engine = assembly->engine;
    int narrays;
    halo_wiring_request request = {options, assembly->planner, .arrays = halo_spec_arrays(plan->spec, &narrays),
                                   .device = plan->device, .portable = plan->portable};
    if (status == HALO_OK) {
        request.schedule = &engine->schedule;
        request.users = engine->users;
        status = halo_schedule_check_overlap(&engine->schedule, plan->spec);
    }
    HALO_TRY(halo_wiring_open(plan->ctx, status, &request, &assembly->wiring));
    return halo_group_agree(group, halo_engine_build(engine, plan->spec, assembly->wiring));
}

halo_status halo_plan_build_engine(halo_plan *plan, halo_engine **made) {
    HALO_TRY(halo_engine_create(plan->assembly.planner, plan->spec, plan->device, &plan->options, plan->meter, made));
    HALO_TRY(halo_schedule_check_overlap(&(*made)->schedule, plan->spec));
    return halo_engine_build(*made, plan->spec, plan->assembly.wiring);
}

halo_status halo_plan_renew_engine(halo_plan *plan) {
    halo_assembly *assembly = &plan->assembly;
    halo_engine *old = assembly->engine, *made = NULL;
    halo_log((halo_log_level)plan->options.log, HALO_LOG_INFO, "%s is planned again: %s", plan->meter->label,
             halo_last_error());
    HALO_TRY(halo_engine_rest(old));
    const halo_status status = halo_plan_build_engine(plan, &made);
    if (status == HALO_OK) {
        /* The count picks a ring's slot, so it must go on from engine to engine. */
        made->exchanges = old->exchanges;
        assembly->engine = made;
    }
    halo_engine_destroy(status == HALO_OK ? old : made, false);
    halo_engine_wake(assembly->engine);
    return status;
}

void halo_assembly_clear(halo_assembly *assembly) {
    halo_engine *engine = assembly->engine;
    if (engine) halo_engine_run_out(engine);
    const bool failed = engine && engine->failure.status != HALO_OK;
    halo_engine_destroy(engine, true);
    halo_wiring_close(assembly->wiring, failed);
    if (assembly->planner) halo_planner_destroy(assembly->planner);
    *assembly = (halo_assembly){0};
}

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
    meter->value[HALO_STAT_BUFFER_BYTES] =
        (double)(plan->assembly.engine->buffer_bytes + plan->assembly.wiring->ring_bytes);
    halo_meter_record(meter, HALO_STAT_COMMIT_SECONDS, HALO_RUNNER_CALLER, begun, halo_seconds());
}

/* A rank's own error outranks a mismatch, but the planner, which would find it, is then never reached. */
static halo_status compare_options(halo_plan *plan, halo_status status) {
    halo_group *group = &plan->ctx->group;
    halo_failure verdict = {0};
    status = halo_failure_keep(&verdict, halo_context_compare_options(plan->ctx, status, &plan->options));
    if (status != HALO_ERR_MISMATCH) return status;
    const int speaker = group->speaker;
    HALO_TRY(halo_group_agree(group, halo_spec_check(plan->spec)));
    group->speaker = speaker;
    return halo_failure_raise(&verdict);
}

halo_status halo_plan_join_commit(halo_plan *plan, halo_status status) {
    halo_context *ctx = plan->ctx;
    const double begun = halo_seconds();
    const int64_t number = ctx->commits++;
    HALO_TRY(compare_options(plan, status == HALO_OK ? prepare(plan, number) : status));
    if (plan->options.tune) HALO_TRY(halo_plan_tune(plan));
    HALO_TRY(halo_assembly_build(&plan->assembly, plan, &plan->options, plan->meter));
    HALO_TRY(halo_group_agree(&ctx->group, halo_plan_write_description(plan)));
    halo_plan_apply_counts(plan, plan->assembly.engine);
    open_meter(plan, begun);
    plan->state = HALO_PLAN_IDLE;
    return HALO_OK;
}

static halo_status read_options(halo_plan *plan, const char *options) {
    (void)halo_failure_keep(&plan->failure, halo_options_parse(&plan->options, options));
    return halo_failure_raise(&plan->failure);
}

halo_status halo_plan_commit(halo_plan *plan, const char *options) {
    const halo_status refused = halo_refusal_take();
    if (!plan) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`plan` is NULL"));
    halo_status status = halo_context_enter(plan->ctx, HALO_MEET_COMMIT, refused);
    if (status != HALO_OK)
        return halo_group_report(&plan->ctx->group, (halo_log_level)plan->options.log, __func__, status);

    /* A plan in the wrong state stays as it is, but its rank takes part, so that the others learn of it. */
    const bool building = plan->state == HALO_PLAN_BUILDING;
    if (refused != HALO_OK)
        status = refused;
    else
        status = building ? read_options(plan, options) : halo_plan_require(plan, HALO_PLAN_BUILDING);
    halo_range_push("halo commit");
    status = halo_plan_join_commit(plan, status);
    halo_range_pop();
    if (status != HALO_OK && building) {
        halo_failure failure = {0};
        (void)halo_failure_keep(&failure, status);
        halo_assembly_clear(&plan->assembly);
        plan->state = HALO_PLAN_FAILED;
        (void)halo_failure_raise(&failure);
    }
    return halo_group_report(&plan->ctx->group, (halo_log_level)plan->options.log, __func__, status);
}
