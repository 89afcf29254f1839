/*
 * Updates. Each finds or commits the plan of its combination, binds it to the arrays, and runs it on a free lane.
 *
 * Its stamp is the update's number on the grid and its call site's serial number, which the ranks gave it together. So
 * a message that is not this update's is never unpacked, and its stamp tells which update the sender is making.
 */
#include "runtime/api/update_cache.h"
#include "runtime/commit/buffers.h"
#include "runtime/exchange/exchange.h"
#include "transport/alarm.h"
#include "transport/lane.h"

#include <assert.h>

static halo_status check_call(const halo_update_call *call, bool has_patterns) {
    if (call->narrays < 1) return HALO_REFUSE("`narrays` is %d, not 1 or more", call->narrays);
    if (!call->views) return HALO_REFUSE("`views` is NULL");
    if (!halo_update_is_whole(call)) return HALO_REFUSE("`%s` is NULL", has_patterns ? "like" : "lo");
    return call->depth >= HALO_DEPTH_ALL ? HALO_OK : HALO_REFUSE("`depth` is %d, not 0 or more", call->depth);
}

/*
 * `site` and `plan` are those that this rank has for the call, or NULL. A rank with a failed lane gives the largest
 * number, so that all learn of it. They then get HALO_ERR_STATE, and must start anew.
 */
static halo_status meet(const halo_grid *grid, halo_status status, const halo_update_call *call,
                        const halo_update_site *site, const halo_update_plan *plan) {
    const halo_update_place place = {grid->id, site ? (int64_t)site->serial : -1, plan ? (int64_t)plan->serial : -1};
    halo_update_cache *cache = grid->updates;
    int64_t number = !cache ? 0 : halo_update_has_failed_lane(cache) ? INT64_MAX : (int64_t)cache->begun;
    HALO_TRY(halo_update_meet(grid->ctx, status, call, place, &number));
    assert(cache);
    if ((cache->must_start_anew = number == INT64_MAX)) return HALO_ERR_STATE;
    halo_update_catch_up(cache, (uint64_t)number);
    return HALO_OK;
}

static bool turns_vectors(const halo_joins *joins) {
    for (size_t i = 0; i < joins->unlike.count; i++) {
        const halo_join *join = halo_joins_example(joins, i);
        for (int axis = 0; axis < joins->ndim; axis++)
            if (join->negated || join->to[axis] != axis) return true;
    }
    return false;
}

/* An array that is a vector's component would get the wrong values there, and nothing but a pattern tells. */
static void warn_of_turns(const halo_grid *grid) {
    if (grid->updates->has_warned || grid->ctx->group.rank != 0 || !turns_vectors(halo_domain_joins(grid->domain)))
        return;
    grid->updates->has_warned = true;
    halo_log((halo_log_level)grid->ctx->options.log, HALO_LOG_WARN,
             "an update with no patterns takes each array for a scalar at the centres of cells. This grid has a fold "
             "or a turn, across which vectors and staggered points need halo_grid_add_pattern");
}

static halo_status commit_new(halo_grid *grid, halo_status status, const halo_update_call *call,
                              halo_update_site **made) {
    halo_update_site *site = NULL;
    if (status == HALO_OK) status = halo_update_make_room(grid, call->lane);
    halo_update *update = status == HALO_OK ? grid->updates->updates.items[call->lane] : NULL;
    halo_update_plan *shared = update ? halo_update_find_plan(grid->updates, call) : NULL;
    if (update) status = halo_update_vacate(update);
    if (status == HALO_OK) status = halo_update_site_create(grid, call, shared, &site);
    status = meet(grid, status, call, NULL, shared);
    if (status == HALO_OK && update) status = halo_update_site_commit(site, update->lane);
    if (status != HALO_OK) {
        halo_failure failure = {0};
        (void)halo_failure_keep(&failure, status);
        halo_update_site_free(site, false);
        return halo_failure_raise(&failure);
    }
    halo_update_keep(grid, *made = site);
    if (!call->like) warn_of_turns(grid);
    return HALO_OK;
}

/* Collective. Commits `*site` if it is NULL, and otherwise only compares the call with the other ranks'. */
static halo_status agree(halo_grid *grid, halo_status status, const halo_update_call *call, halo_update_site **site) {
    status = *site ? meet(grid, status, call, *site, (*site)->plan) : commit_new(grid, status, call, site);
    if (!grid->updates || !grid->updates->must_start_anew) return status;
    grid->updates->must_start_anew = false;
    return commit_new(grid, halo_grid_close_updates(grid), call, site);
}

/* The peer's combination fails too: if one rank has left an update out, its next message might pass for another. */
static halo_status explain_refused(const halo_update *update) {
    const halo_lane *lane = update->lane;
    const halo_update_site *other = halo_update_find_serial(update->grid->updates, lane->refused.stamp.site);
    if (!other) return HALO_ERR_MISMATCH;
    const int own = update->grid->ctx->group.rank > lane->refused.rank;
    halo_update_call calls[2];
    int64_t numbers[2];
    int ranks[2];
    calls[own] = halo_update_site_call(update->running), calls[!own] = halo_update_site_call(other);
    numbers[own] = lane->stamp.number, numbers[!own] = lane->refused.stamp.number;
    ranks[own] = update->grid->ctx->group.rank, ranks[!own] = lane->refused.rank;
    const halo_status status = halo_update_explain(calls, numbers, ranks);
    halo_exchange *exchange = halo_update_exchange(other->plan);
    (void)halo_failure_keep(&exchange->failure, status);
    exchange->reported = true;
    return status;
}

/* Ends an update whose exchange has failed, with a failure for the end to report. The arrays are the caller's again. */
static void give_up(halo_update *update, halo_status status) {
    halo_exchange *exchange = halo_update_exchange(update->running->plan);
    halo_exchange_give_up(exchange, status);
    if (status == HALO_ERR_MISMATCH && update->lane->refused.rank >= 0) status = explain_refused(update);
    halo_error_set("%s: %s", update->running->meter->label, halo_error_get());
    if (status == HALO_ERR_DEVICE || exchange->keep_buffers) update->lane->is_fragile = true;
    halo_lane_abandon(update->lane, status);
    if (update->on_device == update->running->plan) update->on_device = NULL;
    (void)halo_failure_keep(&update->failure, status);
    update->is_over = true;
}

static halo_status require_sound(const halo_lane *lane, const halo_update_plan *plan) {
    const halo_failure *own = &halo_update_exchange(plan)->failure;
    if (own->status != HALO_OK) return HALO_FAIL(HALO_ERR_STATE, "this combination has failed before: %s", own->text);
    if (lane->failure.status == HALO_OK) return HALO_OK;
    return HALO_FAIL(HALO_ERR_STATE, "the grid takes only a new combination, since an update has failed before: %s",
                     lane->failure.text);
}

/* The peers may not know of the failure, so the update has its number and holds its lane, as it does on them. */
static void refuse(halo_update *update, halo_update_site *site, halo_status status) {
    (void)halo_failure_keep(&update->failure, status);
    if (!site->has_warned_peers) halo_alarm_raise_lane(update->lane, site->serial);
    site->has_warned_peers = true;
    halo_lane_abandon(update->lane, status);
    update->running = site;
    update->is_over = true;
}

/* The peers have begun, so a rank whose `own` status is a failure takes part, with messages that say so. */
static halo_status start(halo_update *update, halo_update_site *site, halo_status own, const halo_update_call *call,
                         void *stream, bool blocking) {
    halo_update_plan *plan = site->plan;
    halo_update_cache *cache = update->grid->updates;
    update->failure.status = HALO_OK;
    update->is_over = false;
    if (own != HALO_OK) (void)halo_failure_keep(&update->failure, own);
    HALO_TRY(halo_mpi_require_unended());
    /* A plan with no messages leaves the device's buffers alone, and its stream may be being captured. */
    const bool has_messages = halo_update_exchange(plan)->program->nmessages > 0;
    halo_status status = HALO_OK;
    if (update->on_device && update->on_device != plan && has_messages) status = halo_update_vacate(update);
    halo_lane_take(halo_update_exchange(plan)->program->connections, cache->begun, site->serial);
    plan->used = site->used = ++cache->begun;
    if (status == HALO_OK) status = require_sound(update->lane, plan);
    if (status != HALO_OK) return refuse(update, site, status), HALO_OK;

    if (own == HALO_OK) own = halo_update_plan_bind(plan, call);
    if (own == HALO_OK && update->grid->ctx->options.stats == HALO_STATS_NEEDLESS)
        own = halo_update_plan_watch(plan, stream);
    if (own != HALO_OK) (void)halo_failure_keep(&update->failure, own);

    halo_exchange *exchange = halo_update_exchange(plan);
    exchange->meter = site->meter;
    exchange->dummy = own != HALO_OK;
    halo_program_follow_lane(exchange->program, exchange->base);
    halo_range_push("halo start");
    status = halo_exchange_start(exchange, stream, blocking);
    halo_range_pop();
    if (status != HALO_OK && !exchange->reported && !exchange->dummy) {
        /* Only its stream was refused. As with a plan, it has not begun, and the peers wait for it to be made again. */
        cache->begun--;
        return status;
    }
    update->running = site;
    if (has_messages && exchange->program->device) update->on_device = plan;
    if (status != HALO_OK) give_up(update, status);
    return HALO_OK;
}

/* For an exchange that is through. */
static halo_status conclude(const halo_update_plan *plan, void *stream) {
    const halo_exchange *exchange = halo_update_exchange(plan);
    if (exchange->dummy_peer >= 0)
        return HALO_REFUSE("the call has failed on rank %d, so the ghosts from there are not valid",
                           exchange->dummy_peer);
    halo_changes *changes = plan->variants[0].changes;
    return changes && !exchange->dummy ? halo_changes_end(changes, stream) : HALO_OK;
}

static halo_status finish(halo_update *update, void *stream, bool may_stay) {
    if (!update->is_over) {
        halo_exchange *exchange = halo_update_exchange(update->running->plan);
        halo_range_push("halo finish");
        halo_status status = halo_exchange_finish(exchange, stream);
        halo_range_pop();
        if (status != HALO_OK && may_stay && !exchange->reported)
            return HALO_FAIL(status, "%s: %s", exchange->meter->label, halo_error_get());
        if (status != HALO_OK)
            give_up(update, status);
        else if ((status = conclude(update->running->plan, stream)) != HALO_OK)
            (void)halo_failure_keep(&update->failure, status);
    }
    halo_update_release(update);
    return update->failure.status == HALO_OK ? HALO_OK : halo_failure_raise(&update->failure);
}

typedef enum { WITH_WIDTHS, FORWARD, REVERSE, SPLIT } form;

static halo_status run(const char *function, form how, halo_grid *grid, halo_update_call *call, void *stream,
                       halo_update **begun) {
    halo_status status = halo_refusal_take();
    if (!grid) return halo_report_default(function, HALO_REFUSE("`grid` is NULL"));
    halo_context *ctx = grid->ctx;
    if (halo_is_forked_child()) return halo_context_report(ctx, function, halo_fork_require_parent());
    const int nblocks = halo_domain_block_count(grid->domain);
    call->ndim = halo_domain_shape(grid->domain)->ndim;
    call->per_array = nblocks > 0 ? nblocks : 1;
    call->lane = halo_update_free_lane(grid->updates);
    if (status == HALO_OK) status = check_call(call, how != WITH_WIDTHS);
    if (status == HALO_OK && how == REVERSE && call->op == HALO_OP_NONE)
        status = HALO_REFUSE("`op` is HALO_OP_NONE, but a reverse update must combine");
    if (status == HALO_OK && how == SPLIT && !begun) status = HALO_REFUSE("`update` is NULL");

    halo_update_site *site = halo_update_find(grid->updates, call);
    if (!site || ctx->options.check) {
        status = agree(grid, status, call, &site);
        if (status != HALO_OK) return halo_context_report_once(ctx, function, status);
    }
    assert(site);
    halo_update *update = grid->updates->updates.items[call->lane];
    status = start(update, site, status, call, stream, !begun);
    if (status == HALO_OK && begun) *begun = update;
    if (status == HALO_OK && !begun) status = finish(update, stream, false);
    return status == HALO_OK ? HALO_OK : halo_context_report(ctx, function, status);
}

halo_status halo_grid_update(halo_grid *grid, int narrays, const halo_view views[], const int lo[], const int hi[],
                             halo_stencil stencil, void *stream) {
    halo_update_call call = {narrays, HALO_DEPTH_ALL, .stencil = stencil, .views = views, .lo = lo, .hi = hi ? hi : lo};
    return run(__func__, WITH_WIDTHS, grid, &call, stream, NULL);
}

halo_status halo_grid_update_like(halo_grid *grid, int narrays, const halo_view views[], halo_field *const like[],
                                  int depth, const char *name, void *stream) {
    halo_update_call call = {narrays, depth, .views = views, .like = like, .name = name};
    return run(__func__, FORWARD, grid, &call, stream, NULL);
}

halo_status halo_grid_update_reverse(halo_grid *grid, int narrays, const halo_view views[], halo_field *const like[],
                                     int depth, halo_op op, const char *name, void *stream) {
    halo_update_call call = {narrays, depth, op, .views = views, .like = like, .name = name};
    return run(__func__, REVERSE, grid, &call, stream, NULL);
}

halo_status halo_grid_update_begin(halo_grid *grid, int narrays, const halo_view views[], halo_field *const like[],
                                   int depth, halo_op op, const char *name, void *stream, halo_update **update) {
    halo_update_call call = {narrays, depth, op, .views = views, .like = like, .name = name};
    return run(__func__, SPLIT, grid, &call, stream, update);
}

static halo_status require_in_flight(const halo_update *update) {
    HALO_REQUIRE(update);
    if (!update->running) return HALO_FAIL(HALO_ERR_STATE, "the update has ended already");
    return halo_mpi_require_unended();
}

static halo_status report(const halo_update *update, const char *function, halo_status status) {
    return halo_context_report(update ? update->grid->ctx : NULL, function, status);
}

/* A failure in transit makes it done, and is left for the end to report. */
static halo_status test(const halo_update *update, int *done) {
    HALO_TRY(require_in_flight(update));
    HALO_REQUIRE(done);
    if (update->is_over || halo_exchange_test(halo_update_exchange(update->running->plan), done) != HALO_OK) *done = 1;
    return HALO_OK;
}

halo_status halo_update_test(halo_update *update, int *done) {
    return report(update, __func__, test(update, done));
}

halo_status halo_update_end(halo_update *update, void *stream) {
    const halo_status status = require_in_flight(update);
    return report(update, __func__, status == HALO_OK ? finish(update, stream, true) : status);
}
