/* A plan's life, and the calls that add to it. */
#include "runtime/api/plan.h"

#include "runtime/api/locate.h"
#include "runtime/exchange/exchange.h"

#include <halo/list.h>
#include <halo/patches.h>
#include <stdlib.h>

halo_status halo_plan_require(const halo_plan *plan, halo_plan_state state) {
    static const char *const is[] = {"not committed yet", "committed and idle", "started, and awaits its finish",
                                     "failed, and can only be destroyed"};
    static const char *const needs[] = {"that is not committed", "that is committed and idle", "that is started"};
    HALO_REQUIRE(plan);
    if (plan->state == state) return HALO_OK;
    if (plan->pattern)
        return HALO_FAIL(HALO_ERR_STATE, "a pattern has no array, and changes only before its first use");
    return HALO_FAIL(HALO_ERR_STATE, "the plan %s %s; the call needs one %s",
                     plan->state == HALO_PLAN_FAILED ? "has" : "is", is[plan->state], needs[state]);
}

halo_status halo_plan_require_committed(const halo_plan *plan) {
    return plan && plan->state == HALO_PLAN_STARTED ? HALO_OK : halo_plan_require(plan, HALO_PLAN_IDLE);
}

halo_status halo_plan_report(const halo_plan *plan, const char *call, halo_status status) {
    if (status == HALO_OK || !plan) return halo_report_default(call, status);
    if (plan->meter->label) halo_error_set("%s: %s", plan->meter->label, halo_error_get());
    return halo_report((halo_log_level)plan->options.log, call, status);
}

halo_status halo_plan_note(halo_plan *plan, const char *call, halo_status status) {
    if (status != HALO_OK && plan && plan->state == HALO_PLAN_BUILDING && plan->failure.status == HALO_OK) {
        halo_failure own = {0};
        (void)halo_failure_keep(&own, status);
        (void)halo_failure_keep(&plan->failure, HALO_FAIL(status, "%s had failed: %s", call, own.text));
        (void)halo_failure_raise(&own);
    }
    return halo_plan_report(plan, call, status);
}

halo_status halo_plan_make(halo_context *ctx, halo_plan **plan) {
    HALO_REQUIRE(ctx);
    HALO_REQUIRE(plan);
    halo_plan *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    made->ctx = halo_context_retain(ctx);
    made->options = ctx->options;
    made->sweep_axis = HALO_NO_SWEEP;
    made->meter = halo_meter_create();
    const halo_status status =
        made->meter ? halo_spec_create(ctx->group.rank, ctx->group.size, &made->spec) : HALO_ERR_MEMORY;
    if (status == HALO_OK)
        *plan = made;
    else
        halo_plan_free(made);
    return status;
}

halo_status halo_plan_create(halo_context *ctx, halo_plan **plan) {
    return halo_context_report(ctx, __func__, halo_plan_make(ctx, plan));
}

void halo_plan_free(halo_plan *plan) {
    if (!plan) return;
    halo_committed_clear(&plan->committed);
    if (plan->spec) halo_spec_destroy(plan->spec);
    for (size_t i = 0; i < plan->fields.count; i++) free(plan->fields.items[i]);
    free((void *)plan->fields.items);
    halo_meter_destroy(plan->meter);
    free(plan->counts.items);
    halo_context_release(plan->ctx);
    free(plan);
}

halo_status halo_plan_destroy(halo_plan *plan) {
    if (!plan || halo_is_forked_child()) return HALO_OK;
    /* After MPI's end, a started plan can never be finished. */
    if (plan->state == HALO_PLAN_STARTED && halo_mpi_alive())
        return halo_plan_report(plan, __func__, halo_plan_require(plan, HALO_PLAN_IDLE));
    halo_status status = HALO_OK;
    /* In host-free mode, exchanges that have long been finished may yet fail. */
    if (plan->state == HALO_PLAN_IDLE)
        status = halo_plan_report(plan, __func__, halo_exchange_stop(plan->committed.exchange));
    halo_plan_free(plan);
    return status;
}

static halo_status set_name(halo_plan *plan, const char *name) {
    HALO_REQUIRE(plan);
    if (plan->state == HALO_PLAN_STARTED) return halo_plan_require(plan, HALO_PLAN_IDLE);
    HALO_REQUIRE(name);
    halo_text label = {0};
    halo_text_add(&label, "plan \"%s\"", name);
    /* In host-free mode, the progress thread may be about to name the plan in a warning. */
    halo_exchange *exchange = plan->committed.exchange;
    if (exchange) halo_work_lock(&exchange->work);
    if (label.status == HALO_OK) label.status = halo_text_replace(&plan->meter->label, label.chars);
    if (exchange) halo_work_unlock(&exchange->work);
    free(label.chars);
    return label.status;
}

halo_status halo_plan_set_name(halo_plan *plan, const char *name) {
    return halo_plan_note(plan, __func__, set_name(plan, name));
}

/* Gives the field that the spec has just gained its handle, and its arrays their kind of memory. */
static halo_status adopt(halo_plan *plan, halo_field **field) {
    halo_field *made = halo_calloc(1, sizeof *made);
    if (!made || HALO_PUSH(&plan->counts, 0) != HALO_OK || HALO_PUSH(&plan->fields, made) != HALO_OK) {
        free(made);
        return HALO_ERR_MEMORY;
    }
    *made = (halo_field){.plan = plan, .index = halo_spec_field_count(plan->spec) - 1};
    HALO_TRY(halo_plan_locate(plan, made->index));
    if (field) *field = made;
    return HALO_OK;
}

halo_status halo_plan_add_grid(halo_plan *plan, const halo_grid *grid, const halo_view views[], const int staggered[],
                               const int lo[], const int hi[], halo_stencil stencil, halo_field **field) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_BUILDING));
    HALO_REQUIRE(grid);
    if (grid->ctx != plan->ctx)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the grid belongs to another context than the plan");
    HALO_TRY(halo_spec_add_grid(plan->spec, grid->domain, grid->id, views, staggered, lo, hi, stencil));
    return adopt(plan, field);
}

halo_status halo_plan_add_field(halo_plan *plan, const halo_grid *grid, const halo_view views[], const int lo[],
                                const int hi[], halo_stencil stencil, halo_field **field) {
    return halo_plan_note(plan, __func__, halo_plan_add_grid(plan, grid, views, NULL, lo, hi, stencil, field));
}

halo_status halo_plan_add_staggered(halo_plan *plan, const halo_grid *grid, const halo_view views[],
                                    const int staggered[], const int lo[], const int hi[], halo_stencil stencil,
                                    halo_field **field) {
    halo_status status = halo_plan_require(plan, HALO_PLAN_BUILDING);
    if (status == HALO_OK && !staggered) status = HALO_FAIL(HALO_ERR_ARGUMENT, "`staggered` is NULL");
    if (status == HALO_OK) status = halo_plan_add_grid(plan, grid, views, staggered, lo, hi, stencil, field);
    return halo_plan_note(plan, __func__, status);
}

halo_status halo_plan_peer(const halo_plan *plan, int *peer) {
    if (*peer == MPI_PROC_NULL)
        *peer = HALO_PEER_NONE;
    else if (*peer < 0)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the peer is %d, but the ranks are 0 to %d", *peer,
                         plan->ctx->group.size - 1);
    return HALO_OK;
}

static halo_status add_face(halo_plan *plan, halo_flow flow, const halo_view *face, int peer, int tag,
                            halo_field **field) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_BUILDING));
    HALO_TRY(halo_plan_peer(plan, &peer));
    HALO_TRY(halo_spec_add_face(plan->spec, flow, face, peer, tag));
    return adopt(plan, field);
}

halo_status halo_plan_add_send(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field) {
    return halo_plan_note(plan, __func__, add_face(plan, HALO_FLOW_SEND, face, peer, tag, field));
}

halo_status halo_plan_add_recv(halo_plan *plan, const halo_view *face, int peer, int tag, halo_field **field) {
    return halo_plan_note(plan, __func__, add_face(plan, HALO_FLOW_RECV, face, peer, tag, field));
}

halo_status halo_plan_add_list(halo_plan *plan, const halo_view *view, halo_field **field) {
    halo_status status = halo_plan_require(plan, HALO_PLAN_BUILDING);
    if (status == HALO_OK && !field) status = HALO_FAIL(HALO_ERR_ARGUMENT, "`field` is NULL");
    if (status == HALO_OK) status = halo_spec_add_list(plan->spec, view);
    return halo_plan_note(plan, __func__, status == HALO_OK ? adopt(plan, field) : status);
}

halo_status halo_plan_add_numbered(halo_plan *plan, const halo_view *view, halo_datatype index_type, int64_t nowned,
                                   const void *owned, int64_t nghosts, const void *ghosts, halo_field **field) {
    halo_status status = halo_plan_require(plan, HALO_PLAN_BUILDING);
    if (status == HALO_OK)
        status = halo_spec_add_numbered(plan->spec, view, index_type, nowned, owned, nghosts, ghosts);
    return halo_plan_note(plan, __func__, status == HALO_OK ? adopt(plan, field) : status);
}

static halo_status set_components(halo_plan *plan, int count, halo_field *const components[], bool pair) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_BUILDING));
    HALO_REQUIRE(components);
    int fields[HALO_MAX_DIMS] = {0};
    for (int i = 0; i < count && i < HALO_MAX_DIMS; i++) {
        if (components[i] && components[i]->plan != plan)
            return HALO_FAIL(HALO_ERR_ARGUMENT, "component " HALO_INDEX "%d belongs to another plan", i);
        fields[i] = components[i] ? components[i]->index : -1;
    }
    return (pair ? halo_spec_set_pair : halo_spec_set_vector)(plan->spec, count, fields);
}

halo_status halo_plan_set_vector(halo_plan *plan, int count, halo_field *const components[]) {
    return halo_plan_note(plan, __func__, set_components(plan, count, components, false));
}

halo_status halo_plan_set_pair(halo_plan *plan, int count, halo_field *const components[]) {
    return halo_plan_note(plan, __func__, set_components(plan, count, components, true));
}

halo_status halo_plan_set_reverse(halo_plan *plan, halo_op op) {
    const halo_status status = halo_plan_require(plan, HALO_PLAN_BUILDING);
    return halo_plan_note(plan, __func__, status == HALO_OK ? halo_spec_set_reverse(plan->spec, op) : status);
}

halo_status halo_plan_fail(halo_plan *plan, const char *reason) {
    halo_status status = halo_plan_require(plan, HALO_PLAN_BUILDING);
    if (status != HALO_OK) return halo_plan_report(plan, __func__, status);
    status =
        halo_failure_keep(&plan->failure, HALO_FAIL(HALO_ERR_ARGUMENT, "%s", reason ? reason : "`reason` is NULL"));
    halo_log((halo_log_level)plan->options.log, HALO_LOG_ERROR, "%s", halo_error_get());
    return status;
}

static halo_status count_fields(const halo_plan *plan, int *count) {
    HALO_REQUIRE(plan);
    HALO_REQUIRE(count);
    *count = (int)plan->fields.count;
    return HALO_OK;
}

halo_status halo_plan_field_count(const halo_plan *plan, int *count) {
    return halo_plan_report(plan, __func__, count_fields(plan, count));
}

static halo_status find_field(const halo_plan *plan, int index, halo_field **field) {
    HALO_REQUIRE(plan);
    HALO_REQUIRE(field);
    if (index < 0 || (size_t)index >= plan->fields.count)
        return HALO_FAIL(HALO_ERR_ARGUMENT,
                         "there is no field " HALO_INDEX "%d: the plan has %zu, numbered from " HALO_INDEX "0", index,
                         plan->fields.count);
    *field = plan->fields.items[index];
    return HALO_OK;
}

halo_status halo_plan_field(const halo_plan *plan, int index, halo_field **field) {
    return halo_plan_report(plan, __func__, find_field(plan, index, field));
}
