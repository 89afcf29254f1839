#include "runtime/api/update_plan.h"

#include "plan/spec/pattern.h"
#include "runtime/api/commit.h"
#include "runtime/api/locate.h"
#include "runtime/api/pattern.h"
#include "runtime/api/plan.h"
#include "runtime/exchange/setup.h"

#include <stdlib.h>
#include <string.h>

enum { IGNORED = 1 }; /* in the `reserved` of a variant's view: it stands for an empty block, or for none */

static void drop_variant(halo_update_variant *old, bool retire) {
    halo_changes_destroy(old->changes);
    halo_exchange_destroy(old->exchange, retire);
    free(old->views);
    *old = (halo_update_variant){0};
}

void halo_update_plan_free(halo_update_plan *entry, bool retire) {
    if (!entry) return;
    for (int i = HALO_UPDATE_VARIANTS - 1; i >= 0; i--) drop_variant(&entry->variants[i], retire);
    if (entry->plan) entry->plan->committed.exchange = NULL;
    halo_plan_free(entry->plan);
    free(entry);
}

static size_t view_count(const halo_update_call *call) {
    return (size_t)call->narrays * (size_t)call->per_array;
}

static halo_status remember_views(const halo_plan *plan, const halo_update_call *call, halo_update_variant *made) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    if (!(made->views = halo_calloc(view_count(call), sizeof(halo_view)))) return HALO_ERR_MEMORY;
    for (size_t i = 0; i < view_count(call); i++) {
        const bool ignored = narrays == 0 || arrays[i].ignored;
        made->views[i] = call->views[i];
        made->views[i].reserved = ignored ? IGNORED : 0;
        if (!ignored) made->views[i].memory = arrays[i].view.memory;
    }
    return HALO_OK;
}

static const void *append(char **end, const void *data, size_t bytes) {
    if (!data) return NULL;
    *end += bytes;
    return memcpy(*end - bytes, data, bytes);
}

/* The call's lists follow the entry, since each update reads them. */
static halo_update_plan *allocate(const halo_update_call *call) {
    const size_t like = call->like ? (size_t)call->narrays * sizeof(halo_field *) : 0;
    const size_t widths = (size_t)call->ndim * sizeof(int);
    halo_update_plan *entry = halo_calloc(1, sizeof *entry + like + 2 * widths);
    if (!entry) return NULL;
    char *end = (char *)(entry + 1);
    entry->call = *call;
    entry->call.like = (halo_field *const *)append(&end, (const void *)call->like, like);
    entry->call.lo = append(&end, call->lo, widths);
    entry->call.hi = append(&end, call->hi, widths);
    entry->call.name = NULL;
    return entry;
}

static halo_status add_array(halo_plan *plan, const halo_grid *grid, const halo_update_call *call, int array) {
    const halo_view *views = halo_update_views(call, array);
    if (views->ndim < call->ndim || views->ndim > HALO_MAX_DIMS) {
        HALO_TRY(halo_view_check(views));
        return HALO_REFUSE("array " HALO_INDEX "%d has %d axes, but the grid has %d", array, views->ndim, call->ndim);
    }
    if (!call->like) return halo_plan_add_grid(plan, grid, views, NULL, call->lo, call->hi, call->stencil, NULL);
    const halo_status status = halo_pattern_require(call->like[array], grid);
    if (status != HALO_OK) return HALO_FAIL(status, "array " HALO_INDEX "%d: %s", array, halo_error_get());
    return halo_plan_add_pattern(plan, grid, views, call->like[array], call->depth, NULL);
}

halo_status halo_update_plan_create(halo_grid *grid, const halo_update_call *call, halo_update_plan **made) {
    halo_update_plan *entry = *made = allocate(call);
    if (!entry) return HALO_ERR_MEMORY;
    HALO_TRY(halo_plan_make(grid->ctx, &entry->plan));
    halo_plan *plan = entry->plan;
    plan->portable = true;
    /* The next call may bring host arrays, and a plan that may run once is not worth tuning. */
    plan->options.host_free = plan->options.tune = HALO_SWITCH_OFF;
    if (call->op != HALO_OP_NONE) HALO_TRY(halo_spec_set_reverse(plan->spec, call->op));
    for (int i = 0; i < call->narrays; i++) HALO_TRY(add_array(plan, grid, call, i));
    HALO_TRY(halo_spec_group_components(plan->spec, call->views, (size_t)call->per_array));
    HALO_TRY(halo_plan_require_addresses(plan));
    HALO_TRY(remember_views(plan, call, &entry->variants[0]));
    entry->call.views = entry->variants[0].views;
    return HALO_OK;
}

static void list_lines(halo_update_plan *entry) {
    halo_update_lines_list(&entry->lines, halo_update_exchange(entry), entry->call.views,
                           view_count(&entry->call) * sizeof(halo_view));
}

halo_status halo_update_plan_commit(halo_update_plan *entry, halo_lane *lane) {
    entry->plan->lane = lane;
    HALO_TRY(halo_plan_join_commit(entry->plan, HALO_OK));
    entry->variants[0].exchange = entry->plan->committed.exchange;
    list_lines(entry);
    return HALO_OK;
}

/* `built` has passed halo_view_check(), so of a view with its layout only the address is left to check. */
static bool view_fits(const halo_view *built, const halo_view *view) {
    if (!halo_view_same_layout(built, view) || view->reserved != 0 || (unsigned)view->memory > HALO_MEMORY_DEVICE)
        return false;
    const bool is_aligned = ((uintptr_t)view->data & (uintptr_t)(halo_datatype_info(view->type)->align - 1)) == 0;
    return (view->data && is_aligned) || halo_view_count(view) == 0;
}

static bool memory_fits(const halo_view *built, const halo_view *view, halo_device *device) {
    halo_memory memory;
    return halo_view_locate(view, &memory, &device) == HALO_OK && memory == built->memory;
}

/* Whether a variant was built for such views. It is pointed at them on the way. */
static bool try_variant(const halo_update_variant *variant, const halo_update_call *call) {
    const halo_view *built = variant->views, *views = call->views;
    if (!built) return false;
    halo_device *device = variant->exchange->program->device;
    const bool all_on_host = !device && !halo_device_may_hold_any();
    for (size_t i = 0, count = view_count(call); i < count; i++) {
        if (built[i].reserved == IGNORED) continue;
        if (!view_fits(&built[i], &views[i])) return false;
        if ((!all_on_host || views[i].memory == HALO_MEMORY_DEVICE) && !memory_fits(&built[i], &views[i], device))
            return false;
        variant->exchange->base[i] = views[i].data;
    }
    return true;
}

/* Gives the spec the call's views. */
static halo_status describe_views(halo_plan *plan, const halo_update_call *call) {
    plan->device = NULL;
    for (int i = 0; i < call->narrays; i++) {
        HALO_TRY(halo_spec_set_views(plan->spec, i, halo_update_views(call, i)));
        HALO_TRY(halo_plan_locate(plan, i));
    }
    HALO_TRY(halo_plan_require_addresses(plan));
    return halo_plan_settle_device(plan);
}

/* The choice HALO_UPDATE_VARIANTS is a new one, for which the oldest makes room. */
static halo_status bring_first(halo_update_plan *entry, int choice, const halo_update_call *call) {
    halo_plan *plan = entry->plan;
    halo_update_variant *variants = entry->variants;
    halo_status status = HALO_OK;
    if (choice == HALO_UPDATE_VARIANTS) {
        drop_variant(&variants[--choice], false);
        status = describe_views(plan, call);
        if (status == HALO_OK) status = remember_views(plan, call, &variants[choice]);
    }
    const halo_commit_input input = halo_plan_input(plan);
    halo_exchange *other = variants[choice].exchange;
    if (status == HALO_OK) status = halo_committed_switch(&plan->committed, &input, &other);
    if (status != HALO_OK) {
        if (!variants[choice].exchange) drop_variant(&variants[choice], false);
        return status;
    }
    const halo_update_variant chosen = {plan->committed.exchange, variants[choice].views, variants[choice].changes};
    memmove(&variants[1], &variants[0], (size_t)choice * sizeof variants[0]);
    variants[0] = chosen;
    entry->call.views = chosen.views;
    list_lines(entry);
    return HALO_OK;
}

/*
 * Commit has looked for overlaps among the first arrays, and check=on does at each call. Otherwise only the commonest
 * is looked for: an array that is given twice, and would be filled in two ways or summed twice.
 */
static halo_status refuse_repeats(const halo_update_plan *entry) {
    enum { WORDS = 16 };
    uint64_t seen[WORDS] = {0};
    const halo_view *built = entry->call.views;
    char *const *base = halo_update_exchange(entry)->base;
    for (size_t i = 0; i < view_count(&entry->call); i++) {
        if (built[i].reserved == IGNORED) continue;
        const uint64_t bit = ((uintptr_t)base[i] * 0x9e3779b97f4a7c15U >> 54) % ((uint64_t)64 * WORDS);
        for (size_t k = 0; seen[bit / 64] >> bit % 64 & 1 && k < i; k++)
            if (base[k] == base[i] && built[k].reserved != IGNORED && halo_view_count(&built[k]) > 0 &&
                halo_view_count(&built[i]) > 0)
                return HALO_REFUSE("array " HALO_INDEX "%zu and array " HALO_INDEX "%zu are at the same address",
                                   k / (size_t)entry->call.per_array, i / (size_t)entry->call.per_array);
        seen[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    return HALO_OK;
}

halo_status halo_update_plan_bind(halo_update_plan *entry, const halo_update_call *call) {
    int choice = 0;
    while (choice < HALO_UPDATE_VARIANTS && !try_variant(&entry->variants[choice], call)) choice++;
    if (choice > 0) HALO_TRY(bring_first(entry, choice, call));
    const halo_program *program = halo_update_exchange(entry)->program;
    if (!halo_update_exchange(entry)->races)
        return call->like && view_count(call) > 1 ? refuse_repeats(entry) : HALO_OK;
    HALO_TRY(describe_views(entry->plan, call));
    return halo_schedule_check_overlap(&program->schedule, entry->plan->spec);
}

halo_status halo_update_plan_watch(halo_update_plan *entry, void *stream) {
    halo_update_variant *first = &entry->variants[0];
    halo_changes *changes = first->changes;
    const halo_status status = changes ? HALO_OK : halo_changes_create(first->exchange, &changes);
    if (status == HALO_OK) return halo_changes_begin(first->changes = changes, stream);
    halo_changes_destroy(changes);
    return status;
}
