/* The check for stale ghosts: an update's plan, run once on copies of the arrays. */
#include "runtime/api/commit.h"
#include "runtime/api/locate.h"
#include "runtime/api/plan.h"
#include "runtime/api/run.h"
#include "runtime/api/update_plan.h"
#include "runtime/audit/verdict.h"
#include "runtime/exchange/exchange.h"
#include "runtime/meeting.h"

#include <assert.h>
#include <halo/pattern.h>
#include <stdlib.h>

typedef struct {
    halo_update_call call;
    bool has_patterns;
    void *stream;
    halo_stale *stale;
    halo_plan *plan;
    halo_shadow *shadows; /* for each array of the plan */
    size_t nshadows;
} check;

static halo_status describe(halo_grid *grid, check *self) {
    halo_update_call *call = &self->call;
    if (call->narrays < 1) return HALO_REFUSE("`narrays` is %d, not 1 or more", call->narrays);
    if (!call->views) return HALO_REFUSE("`views` is NULL");
    if (!halo_update_is_whole(call)) return HALO_REFUSE("`%s` is NULL", self->has_patterns ? "like" : "lo");
    if (call->depth < HALO_DEPTH_ALL) return HALO_REFUSE("`depth` is %d, not 0 or more", call->depth);
    call->ndim = halo_domain_shape(grid->domain)->ndim;
    call->per_array = (int)halo_int_max(1, halo_domain_block_count(grid->domain));
    halo_update_plan *entry = NULL;
    const halo_status status = halo_update_plan_create(grid, call, &entry);
    if (entry) self->plan = entry->plan, entry->plan = NULL;
    halo_update_plan_free(entry, false);
    HALO_TRY(status);
    assert(self->plan);
    self->plan->portable = false;
    /* A second sum would change points that are current. */
    for (int i = 0; i < call->narrays; i++) {
        halo_grid_field *field = self->plan->spec->fields.items[i]->grid;
        if (field->shared == HALO_SHARED_SUM) field->shared = HALO_SHARED_OWNER;
    }
    return halo_text_replace(&self->plan->meter->label, "a check of ghosts");
}

/* Points the plan at copies of its arrays. */
static halo_status take_shadows(check *self, halo_fetcher *fetcher) {
    halo_plan *plan = self->plan;
    HALO_TRY(halo_plan_settle_device(plan));
    if (!(self->shadows = halo_calloc(plan->spec->arrays.count, sizeof *self->shadows))) return HALO_ERR_MEMORY;
    self->nshadows = plan->spec->arrays.count;
    for (size_t i = 0; i < self->nshadows; i++) {
        halo_array *array = &plan->spec->arrays.items[i];
        if (array->ignored || halo_view_count(&array->view) == 0) continue;
        HALO_TRY(halo_shadow_take(&self->shadows[i], plan->spec, (int)i, fetcher, plan->device));
        array->view = self->shadows[i].view;
    }
    plan->device = NULL;
    return HALO_OK;
}

static halo_status commit(halo_grid *grid, check *self, halo_status status) {
    HALO_TRY(halo_context_enter(grid->ctx, HALO_MEET_CHECK, status));
    halo_fetcher fetcher = {.stream = self->stream};
    if (status == HALO_OK) status = describe(grid, self);
    if (status == HALO_OK) status = take_shadows(self, &fetcher);
    halo_fetcher_clear(&fetcher);
    halo_dispute dispute = {.index = 1};
    status = halo_group_compare(&grid->ctx->group, status, &(int64_t){self->stale != NULL}, 1, &dispute);
    if (dispute.index == 1) return status == HALO_OK ? halo_plan_join_commit(self->plan, HALO_OK) : status;
    const int without = dispute.value[0] != 0;
    return HALO_FAIL(status, "`stale` is given on rank %d, but not on rank %d", dispute.rank[!without],
                     dispute.rank[without]);
}

static halo_status find_stale(halo_grid *grid, check *self, halo_status own) {
    HALO_TRY(commit(grid, self, own));
    halo_plan *plan = self->plan;
    assert(plan);
    const halo_status status = halo_plan_run(plan, NULL);
    if (plan->state == HALO_PLAN_STARTED) halo_exchange_give_up(plan->committed.exchange, status);
    halo_finding finding = {0};
    for (size_t i = 0; status == HALO_OK && i < self->nshadows; i++)
        if (self->shadows[i].view.data) halo_shadow_compare(&self->shadows[i], &finding);
    HALO_TRY(halo_finding_share(&grid->ctx->group, status, plan->spec, &finding));
    if (self->stale) *self->stale = finding.stale;
    return self->stale || finding.stale.count == 0 ? HALO_OK : halo_finding_raise(plan->spec, &finding);
}

static halo_status run(const char *name, halo_grid *grid, check *self) {
    const halo_status refused = halo_refusal_take();
    if (!grid) return halo_report_default(name, HALO_REFUSE("`grid` is NULL"));
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, halo_context_report_once(grid->ctx, name, find_stale(grid, self, refused)));
    halo_plan_free(self->plan);
    for (size_t i = 0; i < self->nshadows; i++) halo_shadow_clear(&self->shadows[i]);
    free(self->shadows);
    return halo_failure_raise(&failure);
}

halo_status halo_grid_check_ghosts(halo_grid *grid, int narrays, const halo_view views[], const int lo[],
                                   const int hi[], halo_stencil stencil, void *stream, halo_stale *stale) {
    const halo_update_call call = {narrays,        HALO_DEPTH_ALL, .stencil = stencil,
                                   .views = views, .lo = lo,       .hi = hi ? hi : lo};
    return run(__func__, grid, &(check){call, .stream = stream, .stale = stale});
}

halo_status halo_grid_check_ghosts_like(halo_grid *grid, int narrays, const halo_view views[], halo_field *const like[],
                                        int depth, void *stream, halo_stale *stale) {
    const halo_update_call call = {narrays, depth, .views = views, .like = like};
    return run(__func__, grid, &(check){call, .has_patterns = true, .stream = stream, .stale = stale});
}
