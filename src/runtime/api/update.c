/* halo_grid_update: finds or commits the plan for a call, and runs it. */
#include "runtime/api/commit.h"
#include "runtime/api/plan.h"
#include "runtime/api/run.h"
#include "runtime/api/update_cache.h"
#include "runtime/commit/stand_in.h"
#include "runtime/exchange/exchange.h"
#include "runtime/meeting.h"
#include "transport/alarm.h"

/*
 * Collective. A disagreement that the plan does not mind would still make later calls hit on some ranks and miss on
 * others. `known` is the entry that this rank has found, or NULL.
 */
static halo_status meet(halo_context *ctx, halo_status status, const halo_update_call *call, const halo_update *known) {
    enum { NARRAYS, STENCIL, WIDTHS, ENTRY = WIDTHS + 2 * HALO_MAX_DIMS, COUNT };
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_UPDATE, status));
    int64_t facts[COUNT] = {
        call->narrays,
        call->stencil, [ENTRY] = known ? halo_update_plan(known)->committed.connections->retired.number : -1};
    for (int axis = 0; status == HALO_OK && axis < call->ndim; axis++)
        facts[WIDTHS + 2 * axis] = call->lo[axis], facts[WIDTHS + 2 * axis + 1] = call->hi[axis];
    halo_dispute dispute = {.index = COUNT};
    status = halo_group_compare(&ctx->group, status, facts, COUNT, &dispute);
    if (dispute.index == COUNT) return status;
    if (dispute.index == ENTRY)
        return HALO_FAIL(status, "rank %d and rank %d differ in the grid, or in an array's type or further axes",
                         dispute.rank[0], dispute.rank[1]);
    return HALO_FAIL(status, "%s is %lld on rank %d, but %lld on rank %d; in this call all ranks must agree on it",
                     dispute.index == NARRAYS   ? "the number of arrays"
                     : dispute.index == STENCIL ? "the stencil"
                                                : "a width",
                     (long long)dispute.value[0], dispute.rank[0], (long long)dispute.value[1], dispute.rank[1]);
}

/* Collective. */
static halo_status commit_new(halo_grid *grid, halo_status status, const halo_update_call *call, halo_update **made) {
    halo_update *entry = NULL;
    if (status == HALO_OK) status = halo_update_create(grid, call, &entry);
    status = meet(grid->ctx, status, call, NULL);
    if (status == HALO_OK) status = halo_plan_join_commit(halo_update_plan(entry), status);
    if (status == HALO_OK) {
        *made = entry;
        return HALO_OK;
    }
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    halo_update_free(entry);
    return halo_failure_raise(&failure);
}

/* After a timeout the arrays are the caller's again, and there is no finish to call. */
static void give_up(halo_plan *plan, halo_status status) {
    halo_exchange_give_up(plan->committed.exchange, status);
    plan->state = HALO_PLAN_FAILED;
}

/* The peers have begun the exchange, so a rank that cannot must still take part, with messages that say so. */
static halo_status run_dummy(halo_plan *plan, halo_status status, void *stream) {
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    halo_exchange *exchange = plan->committed.exchange;
    halo_stand_in memory = {0};
    exchange->dummy = true;
    if (halo_stand_in_bind(&memory, plan->spec, exchange) != HALO_OK || halo_plan_run(plan, stream) != HALO_OK)
        halo_alarm_raise(plan->committed.connections);
    if (plan->state == HALO_PLAN_STARTED) give_up(plan, HALO_ERR_TIMEOUT);
    exchange->dummy = false;
    if (halo_exchange_suspend(exchange) == HALO_OK) halo_exchange_resume(exchange);
    if (plan->state == HALO_PLAN_IDLE) halo_stand_in_free(&memory);
    return halo_failure_raise(&failure);
}

static halo_status run(halo_update *entry, halo_status status, const halo_update_call *call, void *stream) {
    halo_plan *plan = halo_update_plan(entry);
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_IDLE));
    if (status == HALO_OK) status = halo_update_bind(entry, call);
    if (status != HALO_OK) return run_dummy(plan, status, stream);
    status = halo_plan_run(plan, stream);
    if (plan->state == HALO_PLAN_STARTED) give_up(plan, status);
    const int peer = plan->committed.exchange->dummy_peer;
    if (status != HALO_OK || peer < 0) return status;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "the call has failed on rank %d, so the ghosts from there are not valid", peer);
}

static halo_status check_request(const halo_update_call *call) {
    if (call->narrays < 1) return HALO_FAIL(HALO_ERR_ARGUMENT, "`narrays` is %d, not 1 or more", call->narrays);
    if (!call->views) return HALO_FAIL(HALO_ERR_ARGUMENT, "`views` is NULL");
    return call->lo ? HALO_OK : HALO_FAIL(HALO_ERR_ARGUMENT, "`lo` is NULL");
}

halo_status halo_grid_update(halo_grid *grid, int narrays, const halo_view views[], const int lo[], const int hi[],
                             halo_stencil stencil, void *stream) {
    halo_status status = halo_refusal_take();
    if (!grid) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`grid` is NULL"));
    if (halo_is_forked_child()) return halo_context_report(grid->ctx, __func__, halo_fork_require_parent());
    const int nblocks = halo_domain_block_count(grid->domain);
    const halo_update_call call = {
        narrays, views, lo, hi ? hi : lo, stencil, halo_domain_shape(grid->domain)->ndim, nblocks > 0 ? nblocks : 1};
    if (status == HALO_OK) status = check_request(&call);
    halo_update *entry = halo_update_find(grid, &call);
    if (!entry || grid->ctx->options.check) {
        status = entry ? meet(grid->ctx, status, &call, entry) : commit_new(grid, status, &call, &entry);
        if (status != HALO_OK) return halo_context_report_once(grid->ctx, __func__, status);
    }
    halo_update_keep(grid, entry);
    return halo_context_report(grid->ctx, __func__, run(entry, status, &call, stream));
}
