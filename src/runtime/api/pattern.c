#include "runtime/api/pattern.h"

#include "plan/spec/pattern.h"
#include "runtime/api/plan.h"

#include <halo/pattern.h>
#include <stdlib.h>

static halo_status add_pattern(halo_grid *grid, const int points[], const int lo[], const int hi[],
                               halo_stencil stencil, halo_field **pattern) {
    HALO_REQUIRE(grid);
    HALO_REQUIRE(pattern);
    halo_pattern *made = halo_calloc(1, sizeof *made);
    if (!made) return HALO_ERR_MEMORY;
    *made = (halo_pattern){.grid = grid, .number = grid->patterns ? grid->patterns->number + 1 : 0, grid->patterns};
    halo_status status = halo_plan_make(grid->ctx, &made->field.plan);
    if (status == HALO_OK)
        status = halo_spec_make_pattern(made->field.plan->spec, made->number, grid->domain, grid->id, points, lo, hi,
                                        stencil);
    if (status != HALO_OK) {
        halo_plan_free(made->field.plan);
        free(made);
        return status;
    }
    grid->patterns = made->field.plan->pattern = made;
    *pattern = &made->field;
    return HALO_OK;
}

halo_status halo_grid_add_pattern(halo_grid *grid, const int points[], const int lo[], const int hi[],
                                  halo_stencil stencil, halo_field **pattern) {
    return halo_context_report(grid ? grid->ctx : NULL, __func__, add_pattern(grid, points, lo, hi, stencil, pattern));
}

void halo_grid_free_patterns(halo_grid *grid) {
    for (halo_pattern *pattern; (pattern = grid->patterns); free(pattern)) {
        grid->patterns = pattern->older;
        halo_plan_free(pattern->field.plan);
    }
}

halo_status halo_pattern_require(const halo_field *pattern, const halo_grid *grid) {
    if (!pattern) return HALO_REFUSE("the pattern is NULL");
    const halo_pattern *own = pattern->plan->pattern;
    if (!own) return HALO_REFUSE("the pattern is a field of a plan, not one from halo_grid_add_pattern()");
    if (own->grid != grid) return HALO_REFUSE("the pattern belongs to another grid");
    return halo_failure_raise(&pattern->plan->failure);
}

halo_status halo_plan_add_pattern(halo_plan *plan, const halo_grid *grid, const halo_view views[], halo_field *pattern,
                                  int depth, halo_field **field) {
    HALO_REQUIRE(grid);
    HALO_TRY(halo_pattern_require(pattern, grid));
    const halo_grid_field *like = halo_pattern_settings(pattern->plan->spec);
    halo_field *made;
    HALO_TRY(
        halo_plan_add_grid(plan, grid, views, like->staggered, like->width[0], like->width[1], like->stencil, &made));
    HALO_TRY(halo_spec_follow_pattern(plan->spec, made->index, pattern->plan->spec, depth));
    /* In this state a plan takes no call. */
    pattern->plan->state = HALO_PLAN_FAILED;
    if (field) *field = made;
    return HALO_OK;
}

halo_status halo_plan_add_like(halo_plan *plan, const halo_grid *grid, const halo_view views[], halo_field *pattern,
                               halo_field **field) {
    return halo_plan_note(plan, __func__, halo_plan_add_pattern(plan, grid, views, pattern, HALO_DEPTH_ALL, field));
}
