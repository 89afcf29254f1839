/* Gather and scatter: a plan for one exchange, between a grid and the same cells as one block on one rank. */
#include "plan/spec/sources.h"
#include "runtime/api/commit.h"
#include "runtime/api/locate.h"
#include "runtime/api/pattern.h"
#include "runtime/api/plan.h"
#include "runtime/api/run.h"
#include "runtime/exchange/exchange.h"
#include "runtime/meeting.h"

#include <assert.h>
#include <halo/move.h>
#include <halo/pattern.h>

enum { BLOCKS, WHOLE }; /* the plan's fields */

static const int no_ghosts[HALO_MAX_DIMS];

typedef struct {
    halo_meeting call;
    const halo_view *views, *whole;
    int root;
    void *stream;
    const int *lo, *hi;
    bool has_pattern;
    halo_field *pattern;
} request;

static halo_status add_blocks(halo_plan *plan, const halo_grid *grid, const request *given) {
    if (!given->has_pattern)
        return halo_plan_add_grid(plan, grid, given->views, NULL, given->lo ? given->lo : no_ghosts,
                                  given->lo ? given->hi : NULL, HALO_STENCIL_BOX, NULL);
    HALO_TRY(halo_plan_add_pattern(plan, grid, given->views, given->pattern, HALO_DEPTH_ALL, NULL));
    halo_spec_stand_alone(plan->spec, BLOCKS);
    return HALO_OK;
}

static halo_status add_whole(halo_plan *plan, const halo_grid *grid, const request *given) {
    if (given->root == grid->ctx->group.rank && !given->whole)
        return HALO_REFUSE("the root needs it, with one array for each patch");
    halo_grid whole = {.ctx = grid->ctx, .id = -1 - grid->id};
    HALO_TRY(halo_domain_on_one_rank(grid->domain, given->root, grid->ctx->group.rank, &whole.domain));
    const halo_status status =
        halo_plan_add_grid(plan, &whole, given->whole, plan->spec->fields.items[BLOCKS]->grid->staggered, no_ghosts,
                           NULL, HALO_STENCIL_BOX, NULL);
    halo_domain_release(whole.domain);
    return status;
}

static halo_status describe(const halo_grid *grid, const request *given, halo_plan **made) {
    if (given->root < 0 || given->root >= grid->ctx->group.size)
        return HALO_REFUSE("`root` is %d, but the ranks are 0 to %d", given->root, grid->ctx->group.size - 1);
    HALO_TRY(halo_plan_make(grid->ctx, made));
    halo_plan *plan = *made;
    plan->options.host_free = plan->options.tune = HALO_SWITCH_OFF;
    const bool gathers = given->call == HALO_MEET_GATHER;
    HALO_TRY(halo_text_replace(&plan->meter->label, gathers ? "a gather" : "a scatter"));
    HALO_TRY(add_blocks(plan, grid, given));
    const halo_status status = add_whole(plan, grid, given);
    if (status != HALO_OK) return HALO_FAIL(status, "`whole`: %s", halo_error_get());
    HALO_TRY(halo_spec_set_name(plan->spec, BLOCKS, "blocks"));
    HALO_TRY(halo_spec_set_name(plan->spec, WHOLE, "whole"));
    HALO_TRY(halo_spec_set_source(plan->spec, gathers ? WHOLE : BLOCKS, gathers ? BLOCKS : WHOLE));
    return halo_plan_require_addresses(plan);
}

/* Collective. */
static halo_status commit(const halo_grid *grid, const request *given, halo_plan **plan) {
    halo_status status = halo_refusal_take();
    HALO_TRY(halo_context_enter(grid->ctx, given->call, status));
    if (status == HALO_OK) status = describe(grid, given, plan);
    halo_dispute dispute = {.index = 1};
    status = halo_group_compare(&grid->ctx->group, status, &(int64_t){given->root}, 1, &dispute);
    if (dispute.index == 1) return status == HALO_OK ? halo_plan_join_commit(*plan, HALO_OK) : status;
    return HALO_FAIL(status, "`root` is %d on rank %d, but %d on rank %d", (int)dispute.value[0], dispute.rank[0],
                     (int)dispute.value[1], dispute.rank[1]);
}

static halo_status run(halo_plan *plan, void *stream) {
    assert(plan);
    const halo_status status = halo_plan_run(plan, stream);
    /* After a timeout the arrays are the caller's again, and there is no finish to call. */
    if (plan->state == HALO_PLAN_STARTED) halo_exchange_give_up(plan->committed.exchange, status);
    return status;
}

static halo_status move(const char *name, const halo_grid *grid, const request *given) {
    if (!grid) {
        (void)halo_refusal_take();
        return halo_report_default(name, HALO_REFUSE("`grid` is NULL"));
    }
    halo_plan *plan = NULL;
    halo_status status = halo_context_report_once(grid->ctx, name, commit(grid, given, &plan));
    if (status == HALO_OK) status = halo_context_report(grid->ctx, name, run(plan, given->stream));
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    halo_plan_free(plan);
    return halo_failure_raise(&failure);
}

halo_status halo_grid_gather(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                             const halo_view whole[], int root, void *stream) {
    return move(__func__, grid, &(request){HALO_MEET_GATHER, views, whole, root, stream, .lo = lo, .hi = hi});
}

halo_status halo_grid_scatter(halo_grid *grid, const halo_view views[], const int lo[], const int hi[],
                              const halo_view whole[], int root, void *stream) {
    return move(__func__, grid, &(request){HALO_MEET_SCATTER, views, whole, root, stream, .lo = lo, .hi = hi});
}

halo_status halo_grid_gather_like(halo_grid *grid, const halo_view views[], halo_field *pattern,
                                  const halo_view whole[], int root, void *stream) {
    return move(__func__, grid,
                &(request){HALO_MEET_GATHER, views, whole, root, stream, .has_pattern = true, .pattern = pattern});
}

halo_status halo_grid_scatter_like(halo_grid *grid, const halo_view views[], halo_field *pattern,
                                   const halo_view whole[], int root, void *stream) {
    return move(__func__, grid,
                &(request){HALO_MEET_SCATTER, views, whole, root, stream, .has_pattern = true, .pattern = pattern});
}
