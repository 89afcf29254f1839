/*
 * halo_grid_update: a cache of plans. What all ranks share decides hit or miss, so they all commit together. What is
 * a rank's own, the layout and the kind of memory, only picks one of a few engines over the plan's wiring.
 */
#include "runtime/grid.h"
#include "runtime/stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { ENGINES = 4 };

typedef struct {
    int narrays;
    const halo_view *views;
    const int *lo, *hi;
    halo_stencil stencil;
    int ndim, per_array; /* from the grid */
} request;

typedef struct {
    halo_engine *engine;
    halo_view *views; /* one for each array of the spec, with its kind of memory */
} variant;

typedef struct halo_update {
    struct halo_update *next;
    halo_plan *plan;
    int narrays, lo[HALO_MAX_DIMS], hi[HALO_MAX_DIMS];
    halo_stencil stencil;
    halo_view *kinds;          /* for each array, a view that shows its type and further axes */
    variant variants[ENGINES]; /* the latest first, which is the plan's engine */
} update;

static void drop_variant(variant *old, bool retire) {
    if (old->engine) halo_engine_run_out(old->engine);
    halo_engine_destroy(old->engine, retire);
    free(old->views);
    *old = (variant){0};
}

static void free_updates(update *entry) {
    for (update *next; entry; entry = next) {
        next = entry->next;
        for (int i = 1; i < ENGINES; i++) drop_variant(&entry->variants[i], true);
        free(entry->variants[0].views);
        halo_plan_free(entry->plan);
        free(entry->kinds);
        free(entry);
    }
}

void halo_grid_forget_updates(halo_grid *grid) {
    free_updates(grid->updates);
    grid->updates = NULL;
}

static bool matches(const update *entry, const request *call) {
    if (!call->views || !call->lo || entry->narrays != call->narrays || entry->stencil != call->stencil) return false;
    for (int axis = 0; axis < call->ndim; axis++)
        if (entry->lo[axis] != call->lo[axis] || entry->hi[axis] != call->hi[axis]) return false;
    for (int i = 0; i < call->narrays; i++) {
        const halo_view *was = &entry->kinds[i], *is = &call->views[(size_t)i * (size_t)call->per_array];
        if (was->type != is->type || was->ndim != is->ndim) return false;
        for (int axis = call->ndim; axis < was->ndim; axis++)
            if (was->extent[axis] != is->extent[axis]) return false;
    }
    return true;
}

static halo_status remember_views(const halo_plan *plan, variant *made) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    made->views = halo_calloc((size_t)narrays, sizeof(halo_view));
    if (!made->views) return HALO_ERR_MEMORY;
    for (int i = 0; i < narrays; i++) made->views[i] = arrays[i].view;
    return HALO_OK;
}

static halo_status describe(halo_grid *grid, const request *call, update **made) {
    update *entry = *made = halo_calloc(1, sizeof *entry);
    if (!entry || !(entry->kinds = halo_calloc((size_t)call->narrays, sizeof(halo_view)))) return HALO_ERR_MEMORY;
    entry->narrays = call->narrays;
    entry->stencil = call->stencil;
    memcpy(entry->lo, call->lo, (size_t)call->ndim * sizeof(int));
    memcpy(entry->hi, call->hi, (size_t)call->ndim * sizeof(int));
    HALO_TRY(halo_plan_make(grid->ctx, &entry->plan));
    entry->plan->portable = true;
    /* The next call may bring host arrays, and a plan that may run once is not worth tuning. */
    entry->plan->options.host_free = entry->plan->options.tune = HALO_SWITCH_OFF;
    for (int i = 0; i < call->narrays; i++) {
        const halo_view *views = &call->views[(size_t)i * (size_t)call->per_array];
        entry->kinds[i] = *views;
        if (views->ndim < call->ndim || views->ndim > HALO_MAX_DIMS) {
            HALO_TRY(halo_view_check(views));
            return HALO_FAIL(HALO_ERR_ARGUMENT, "array %d has %d axes, but the grid has %d", i, views->ndim,
                             call->ndim);
        }
        HALO_TRY(halo_plan_add_grid(entry->plan, grid, views, NULL, call->lo, call->hi, call->stencil, NULL));
    }
    HALO_TRY(halo_plan_require_addresses(entry->plan));
    return remember_views(entry->plan, &entry->variants[0]);
}

/*
 * Collective. A disagreement that the plan does not mind would still make later calls hit on some ranks and miss on
 * others. `known` is the entry that this rank has found, or NULL.
 */
static halo_status meet(halo_context *ctx, halo_status status, const request *call, const update *known) {
    enum { NARRAYS, STENCIL, WIDTHS, ENTRY = WIDTHS + 2 * HALO_MAX_DIMS, COUNT };
    HALO_TRY(halo_context_enter(ctx, HALO_MEET_UPDATE, status));
    int64_t facts[COUNT] = {call->narrays,
                            call->stencil, [ENTRY] = known ? known->plan->assembly.wiring->remnant.number : -1};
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

/* Collective. Puts a new entry first. */
static halo_status admit(halo_grid *grid, halo_status status, const request *call) {
    halo_context *ctx = grid->ctx;
    update *entry = NULL;
    if (status == HALO_OK) status = describe(grid, call, &entry);
    status = meet(ctx, status, call, NULL);
    if (status == HALO_OK && entry) status = halo_plan_join_commit(entry->plan, status);
    if (status != HALO_OK || !entry) {
        halo_failure failure = {0};
        (void)halo_failure_keep(&failure, status);
        free_updates(entry);
        return halo_failure_raise(&failure);
    }
    entry->variants[0].engine = entry->plan->assembly.engine;
    entry->next = grid->updates;
    grid->updates = entry;
    for (int64_t kept = 1; entry->next && kept < ctx->options.update_cache; kept++) entry = entry->next;
    free_updates(entry->next);
    entry->next = NULL;
    return HALO_OK;
}

/* Whether an engine was built for such views. `arrays` are the spec's, which say which views count. */
static bool fits(const variant *built, const halo_array arrays[], int narrays, const halo_view views[]) {
    for (int i = 0; built->engine && i < narrays; i++) {
        if (arrays[i].ignored) continue;
        const halo_view *view = &views[i];
        halo_device *device = built->engine->device;
        halo_memory memory;
        if (!halo_view_same_layout(&built->views[i], view) || !view->data || halo_view_check(view) != HALO_OK ||
            halo_view_locate(view, &memory, &device) != HALO_OK || memory != built->views[i].memory)
            return false;
    }
    return built->engine;
}

static halo_status build_variant(halo_plan *plan, const request *call, variant *made) {
    plan->device = NULL;
    for (int i = 0; i < call->narrays; i++) {
        HALO_TRY(halo_spec_set_views(plan->spec, i, &call->views[(size_t)i * (size_t)call->per_array]));
        HALO_TRY(halo_plan_locate(plan, i));
    }
    HALO_TRY(halo_plan_require_addresses(plan));
    HALO_TRY(halo_plan_settle_device(plan));
    HALO_TRY(remember_views(plan, made));
    return halo_plan_build_engine(plan, &made->engine);
}

/* Makes the engine for these views the plan's, and points it at them. */
static halo_status choose_engine(update *entry, const request *call) {
    halo_plan *plan = entry->plan;
    variant *variants = entry->variants;
    int narrays, choice = 0;
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    while (choice < ENGINES && !fits(&variants[choice], arrays, narrays, call->views)) choice++;
    if (choice > 0) HALO_TRY(halo_engine_rest(variants[0].engine));
    if (choice == ENGINES) {
        drop_variant(&variants[--choice], false);
        const halo_status status = build_variant(plan, call, &variants[choice]);
        if (status != HALO_OK) drop_variant(&variants[choice], false);
        HALO_TRY(status);
    } else if (choice > 0) {
        halo_engine_wake(variants[choice].engine);
    }
    const variant chosen = variants[choice];
    /* The count picks a ring's slot, so it must go on from engine to engine. */
    chosen.engine->exchanges = plan->assembly.engine->exchanges;
    for (; choice > 0; choice--) variants[choice] = variants[choice - 1];
    variants[0] = chosen;
    plan->assembly.engine = chosen.engine;
    for (int i = 0; i < narrays; i++) {
        if (arrays[i].ignored) continue;
        arrays[i].view = chosen.views[i];
        chosen.engine->base[i] = arrays[i].view.data = call->views[i].data;
    }
    return HALO_OK;
}

/* The peers have begun the exchange, so a rank that cannot must still take part, with messages that say so. */
static halo_status excuse(update *entry, halo_status status, void *stream) {
    halo_failure failure = {0};
    (void)halo_failure_keep(&failure, status);
    halo_plan *plan = entry->plan;
    halo_engine *engine = plan->assembly.engine;
    int narrays;
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (int i = 0; i < narrays; i++) arrays[i].view = entry->variants[0].views[i];
    halo_stand_in memory = {0};
    engine->spoiled = true;
    if (halo_stand_in_bind(&memory, plan, engine) != HALO_OK || halo_plan_run(plan, stream) != HALO_OK)
        halo_wiring_raise_alarm(plan->assembly.wiring);
    engine->spoiled = false;
    (void)halo_engine_rest(engine);
    if (plan->state == HALO_PLAN_IDLE) halo_stand_in_free(&memory);
    return halo_failure_raise(&failure);
}

static halo_status run(update *entry, halo_status status, const request *call, void *stream) {
    halo_plan *plan = entry->plan;
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_IDLE));
    if (status == HALO_OK) status = choose_engine(entry, call);
    if (status != HALO_OK) return excuse(entry, status, stream);
    status = halo_plan_run(plan, stream);
    halo_engine *engine = plan->assembly.engine;
    if (plan->state == HALO_PLAN_STARTED) {
        /* It has timed out. The arrays are the caller's again, and there is no finish to call. */
        halo_engine_give_up(engine, status);
        plan->state = HALO_PLAN_FAILED;
    }
    if (status != HALO_OK || engine->spoiled_by < 0) return status;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "the call has failed on rank %d, so the ghosts from there are not valid",
                     engine->spoiled_by);
}

static halo_status check_request(const request *call) {
    if (call->narrays < 1) return HALO_FAIL(HALO_ERR_ARGUMENT, "`narrays` is %d, not 1 or more", call->narrays);
    if (!call->views) return HALO_FAIL(HALO_ERR_ARGUMENT, "`views` is NULL");
    return call->lo ? HALO_OK : HALO_FAIL(HALO_ERR_ARGUMENT, "`lo` is NULL");
}

halo_status halo_grid_update(halo_grid *grid, int narrays, const halo_view views[], const int lo[], const int hi[],
                             halo_stencil stencil, void *stream) {
    halo_status status = halo_refusal_take();
    if (!grid) return HALO_REPORT(HALO_FAIL(HALO_ERR_ARGUMENT, "`grid` is NULL"));
    const int nblocks = halo_domain_block_count(grid->domain);
    const request call = {
        narrays, views, lo, hi ? hi : lo, stencil, halo_domain_shape(grid->domain)->ndim, nblocks > 0 ? nblocks : 1};
    if (status == HALO_OK) status = check_request(&call);
    update **link = &grid->updates;
    while (*link && !matches(*link, &call)) link = &(*link)->next;
    update *entry = *link;
    if (entry) {
        if (grid->ctx->options.check && (status = meet(grid->ctx, status, &call, entry)) != HALO_OK)
            return halo_context_report_once(grid->ctx, __func__, status);
        *link = entry->next;
        entry->next = grid->updates;
        grid->updates = entry;
    } else {
        status = admit(grid, status, &call);
        entry = status == HALO_OK ? grid->updates : NULL;
        if (!entry) return halo_context_report_once(grid->ctx, __func__, status);
    }
    return halo_context_report(grid->ctx, __func__, run(entry, status, &call, stream));
}
