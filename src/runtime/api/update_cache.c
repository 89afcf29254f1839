#include "runtime/api/update_cache.h"

#include "runtime/api/locate.h"
#include "runtime/api/plan.h"
#include "runtime/exchange/setup.h"

#include <stdlib.h>
#include <string.h>

enum { VARIANTS = 4 };

typedef struct {
    halo_exchange *exchange; /* NULL in the first, whose exchange the plan holds */
    halo_view *views;        /* one for each array of the spec, with its kind of memory; NULL if there is no variant */
} variant;

struct halo_update {
    halo_update *next;
    halo_plan *plan;
    int narrays, lo[HALO_MAX_DIMS], hi[HALO_MAX_DIMS];
    halo_stencil stencil;
    halo_view *kinds;           /* for each array, a view that shows its type and further axes */
    variant variants[VARIANTS]; /* the latest first */
};

static void drop_variant(variant *old, bool retire) {
    halo_exchange_destroy(old->exchange, retire);
    free(old->views);
    *old = (variant){0};
}

void halo_update_free(halo_update *entry) {
    for (halo_update *next; entry; entry = next) {
        next = entry->next;
        for (int i = 0; i < VARIANTS; i++) drop_variant(&entry->variants[i], true);
        halo_plan_free(entry->plan);
        free(entry->kinds);
        free(entry);
    }
}

void halo_grid_forget_updates(halo_grid *grid) {
    halo_update_free(grid->updates);
    grid->updates = NULL;
}

halo_plan *halo_update_plan(const halo_update *entry) {
    return entry->plan;
}

static bool matches(const halo_update *entry, const halo_update_call *call) {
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

halo_update *halo_update_find(const halo_grid *grid, const halo_update_call *call) {
    halo_update *entry = grid->updates;
    while (entry && !matches(entry, call)) entry = entry->next;
    return entry;
}

void halo_update_keep(halo_grid *grid, halo_update *entry) {
    halo_update **place = &grid->updates;
    while (*place && *place != entry) place = &(*place)->next;
    const bool is_new = !*place;
    if (!is_new) *place = entry->next;
    entry->next = grid->updates;
    grid->updates = entry;
    if (!is_new) return;
    for (int64_t kept = 1; entry->next && kept < grid->ctx->options.update_cache; kept++) entry = entry->next;
    halo_update_free(entry->next);
    entry->next = NULL;
}

static halo_status remember_views(const halo_plan *plan, variant *made) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    made->views = halo_calloc((size_t)narrays, sizeof(halo_view));
    if (!made->views) return HALO_ERR_MEMORY;
    for (int i = 0; i < narrays; i++) made->views[i] = arrays[i].view;
    return HALO_OK;
}

halo_status halo_update_create(halo_grid *grid, const halo_update_call *call, halo_update **made) {
    halo_update *entry = *made = halo_calloc(1, sizeof *entry);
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
            return HALO_FAIL(HALO_ERR_ARGUMENT, "array " HALO_INDEX "%d has %d axes, but the grid has %d", i,
                             views->ndim, call->ndim);
        }
        HALO_TRY(halo_plan_add_grid(entry->plan, grid, views, NULL, call->lo, call->hi, call->stencil, NULL));
    }
    HALO_TRY(halo_plan_require_addresses(entry->plan));
    return remember_views(entry->plan, &entry->variants[0]);
}

static halo_exchange *exchange_of(const halo_update *entry, int choice) {
    return choice == 0 ? entry->plan->committed.exchange : entry->variants[choice].exchange;
}

/* Whether a variant was built for such views. `arrays` are the spec's, which say which views count. */
static bool fits(const halo_update *entry, int choice, const halo_array arrays[], int narrays,
                 const halo_view views[]) {
    const halo_view *built = entry->variants[choice].views;
    for (int i = 0; built && i < narrays; i++) {
        if (arrays[i].ignored) continue;
        const halo_view *view = &views[i];
        halo_device *device = exchange_of(entry, choice)->program->device;
        halo_memory memory;
        if (!halo_view_same_layout(&built[i], view) || !view->data || halo_view_check(view) != HALO_OK ||
            halo_view_locate(view, &memory, &device) != HALO_OK || memory != built[i].memory)
            return false;
    }
    return built;
}

static halo_status describe_variant(halo_plan *plan, const halo_update_call *call, variant *made) {
    plan->device = NULL;
    for (int i = 0; i < call->narrays; i++) {
        HALO_TRY(halo_spec_set_views(plan->spec, i, &call->views[(size_t)i * (size_t)call->per_array]));
        HALO_TRY(halo_plan_locate(plan, i));
    }
    HALO_TRY(halo_plan_require_addresses(plan));
    HALO_TRY(halo_plan_settle_device(plan));
    return remember_views(plan, made);
}

/* Makes a variant the first. The choice VARIANTS is a new one, for which the oldest makes room. */
static halo_status bring_first(halo_update *entry, int choice, const halo_update_call *call) {
    halo_plan *plan = entry->plan;
    variant *variants = entry->variants;
    halo_status status = HALO_OK;
    if (choice == VARIANTS) {
        drop_variant(&variants[--choice], false);
        status = describe_variant(plan, call, &variants[choice]);
    }
    const halo_commit_input input = halo_plan_input(plan);
    if (status == HALO_OK) status = halo_committed_switch(&plan->committed, &input, &variants[choice].exchange);
    if (status != HALO_OK) {
        if (!variants[choice].exchange) drop_variant(&variants[choice], false);
        return status;
    }
    halo_view *views = variants[choice].views;
    variants[0].exchange = variants[choice].exchange;
    memmove(&variants[1], &variants[0], (size_t)choice * sizeof variants[0]);
    variants[0] = (variant){NULL, views};
    return HALO_OK;
}

halo_status halo_update_bind(halo_update *entry, const halo_update_call *call) {
    int narrays, choice = 0;
    halo_array *arrays = halo_spec_arrays(entry->plan->spec, &narrays);
    while (choice < VARIANTS && !fits(entry, choice, arrays, narrays, call->views)) choice++;
    const halo_status status = choice > 0 ? bring_first(entry, choice, call) : HALO_OK;
    char **base = entry->plan->committed.exchange->base;
    for (int i = 0; i < narrays; i++) {
        if (choice > 0) arrays[i].view = entry->variants[0].views[i];
        if (status == HALO_OK && !arrays[i].ignored) base[i] = arrays[i].view.data = call->views[i].data;
    }
    return status;
}
