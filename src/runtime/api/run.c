/* The public calls that run a plan: they keep its state, and leave the work to its exchange. */
#include "runtime/api/run.h"

#include "runtime/api/plan.h"
#include "runtime/api/rebind.h"
#include "runtime/exchange/exchange.h"
#include "runtime/exchange/sweep_driver.h"

#include <halo/sweep.h>

static halo_status report(const halo_plan *plan, const char *call, halo_status status) {
    return status == HALO_OK ? HALO_OK : halo_plan_report(plan, call, status);
}

static halo_status require(const halo_plan *plan, halo_plan_state state) {
    HALO_REQUIRE(plan);
    if (plan->state != state) return halo_plan_require(plan, state);
    return halo_mpi_require_unended();
}

static halo_status settle(halo_plan *plan, halo_status status, halo_plan_state next) {
    if (status == HALO_OK) plan->state = next;
    if (status != HALO_OK && plan->committed.exchange->reported) plan->state = HALO_PLAN_FAILED;
    return status;
}

static halo_status admit(halo_plan *plan) {
    HALO_TRY(require(plan, HALO_PLAN_IDLE));
    if ((plan->arrays != HALO_ARRAYS_CHECKED || plan->options.check) && !plan->committed.exchange->dummy)
        HALO_TRY(halo_plan_accept_arrays(plan));
    return HALO_OK;
}

static halo_status begin(halo_plan *plan) {
    HALO_TRY(admit(plan));
    if (plan->sweep_axis == HALO_NO_SWEEP)
        return HALO_FAIL(HALO_ERR_STATE, "the plan has no sweep: call halo_plan_set_sweep() before commit");
    return settle(plan, halo_exchange_begin(plan->committed.exchange), HALO_PLAN_STARTED);
}

static halo_status start(halo_plan *plan, void *stream, bool blocking) {
    if (plan && plan->state == HALO_PLAN_STARTED && !blocking && plan->sweep_axis != HALO_NO_SWEEP &&
        halo_sweep_is_begun(plan->committed.exchange)) {
        HALO_TRY(halo_mpi_require_unended());
        halo_sweep_start_begun(plan->committed.exchange);
        return HALO_OK;
    }
    HALO_TRY(admit(plan));
    halo_range_push("halo start");
    const halo_status status = halo_exchange_start(plan->committed.exchange, stream, blocking);
    halo_range_pop();
    return settle(plan, status, HALO_PLAN_STARTED);
}

static halo_status finish(halo_plan *plan, void *stream) {
    halo_range_push("halo finish");
    const halo_status status = halo_exchange_finish(plan->committed.exchange, stream);
    halo_range_pop();
    return settle(plan, status, HALO_PLAN_IDLE);
}

static halo_status finish_started(halo_plan *plan, void *stream) {
    HALO_TRY(require(plan, HALO_PLAN_STARTED));
    return finish(plan, stream);
}

static halo_status test(halo_plan *plan, int *done) {
    HALO_TRY(require(plan, HALO_PLAN_STARTED));
    HALO_REQUIRE(done);
    /* A sweep's threads may be reading the state. */
    const halo_status status = halo_exchange_test(plan->committed.exchange, done);
    return status == HALO_OK ? HALO_OK : settle(plan, status, HALO_PLAN_STARTED);
}

halo_status halo_plan_run(halo_plan *plan, void *stream) {
    HALO_TRY(start(plan, stream, true));
    return finish(plan, stream);
}

halo_status halo_plan_begin(halo_plan *plan) {
    return report(plan, __func__, begin(plan));
}

halo_status halo_plan_start(halo_plan *plan, void *stream) {
    return report(plan, __func__, start(plan, stream, false));
}

halo_status halo_plan_test(halo_plan *plan, int *done) {
    return report(plan, __func__, test(plan, done));
}

halo_status halo_plan_finish(halo_plan *plan, void *stream) {
    return report(plan, __func__, finish_started(plan, stream));
}

halo_status halo_plan_exchange(halo_plan *plan, void *stream) {
    return report(plan, __func__, halo_plan_run(plan, stream));
}
