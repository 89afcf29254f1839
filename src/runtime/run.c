/* The public calls that run a plan: they keep its state, and leave the work to its engine. */
#include "runtime/plan.h"

static halo_status require(const halo_plan *plan, halo_plan_state state) {
    HALO_TRY(halo_plan_require(plan, state));
    return halo_mpi_require_unended();
}

static halo_status settle(halo_plan *plan, halo_status status, halo_plan_state next) {
    if (status == HALO_OK) plan->state = next;
    if (status != HALO_OK && plan->assembly.engine->alarmed) plan->state = HALO_PLAN_FAILED;
    return status;
}

static halo_status check_arrays(halo_plan *plan) {
    halo_engine *engine = plan->assembly.engine;
    HALO_TRY(halo_plan_require_addresses(plan));
    const halo_status ties = halo_schedule_check_ties(&engine->schedule, plan->spec);
    if (ties != HALO_OK && engine->host_free)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s; with host_free=on that needs a new plan", halo_last_error());
    if (ties != HALO_OK)
        HALO_TRY(halo_plan_renew_engine(plan));
    else if (plan->unchecked || plan->options.check)
        HALO_TRY(halo_schedule_check_overlap(&engine->schedule, plan->spec));
    plan->rebound = plan->unchecked = false;
    return HALO_OK;
}

static halo_status start(halo_plan *plan, void *stream) {
    HALO_TRY(require(plan, HALO_PLAN_IDLE));
    const halo_engine *engine = plan->assembly.engine;
    if ((plan->rebound || plan->unchecked || engine->check) && !engine->spoiled) HALO_TRY(check_arrays(plan));
    halo_range_push("halo start");
    const halo_status status = halo_engine_start(plan->assembly.engine, stream);
    halo_range_pop();
    return settle(plan, status, HALO_PLAN_STARTED);
}

static halo_status finish(halo_plan *plan, void *stream) {
    HALO_TRY(require(plan, HALO_PLAN_STARTED));
    halo_range_push("halo finish");
    const halo_status status = halo_engine_finish(plan->assembly.engine, stream);
    halo_range_pop();
    return settle(plan, status, HALO_PLAN_IDLE);
}

static halo_status test(halo_plan *plan, int *done) {
    HALO_TRY(require(plan, HALO_PLAN_STARTED));
    HALO_REQUIRE(done);
    return settle(plan, halo_engine_test(plan->assembly.engine, done), HALO_PLAN_STARTED);
}

halo_status halo_plan_run(halo_plan *plan, void *stream) {
    HALO_TRY(start(plan, stream));
    return finish(plan, stream);
}

halo_status halo_plan_start(halo_plan *plan, void *stream) {
    return halo_plan_report(plan, __func__, start(plan, stream));
}

halo_status halo_plan_test(halo_plan *plan, int *done) {
    return halo_plan_report(plan, __func__, test(plan, done));
}

halo_status halo_plan_finish(halo_plan *plan, void *stream) {
    return halo_plan_report(plan, __func__, finish(plan, stream));
}

halo_status halo_plan_exchange(halo_plan *plan, void *stream) {
    return halo_plan_report(plan, __func__, halo_plan_run(plan, stream));
}
