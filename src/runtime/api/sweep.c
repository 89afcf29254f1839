/* The public calls on the layers of a sweep. They only read the plan, so that any thread may make them. */
#include "runtime/exchange/sweep.h"

#include "runtime/api/plan.h"
#include "runtime/diagnostics/layer_hashes.h"

#include <halo/sweep.h>
#include <inttypes.h>

static halo_status set_sweep(halo_plan *plan, int axis) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_BUILDING));
    if (axis < 0 || axis >= HALO_MAX_DIMS)
        return HALO_REFUSE("there is no axis " HALO_INDEX "%d: a view has at most %d, numbered from " HALO_INDEX "0",
                           axis, HALO_MAX_DIMS);
    plan->sweep_axis = axis;
    return HALO_OK;
}

halo_status halo_plan_set_sweep(halo_plan *plan, int axis) {
    return halo_plan_note(plan, __func__, set_sweep(plan, axis));
}

/* The array that has these layers, or -1. */
static inline int array_of(const halo_field *field, int block, int64_t first, int64_t count) {
    if (!field || field->plan->state != HALO_PLAN_STARTED || field->plan->sweep_axis == HALO_NO_SWEEP) return -1;
    const halo_sweep_program *sweep = halo_sweep_driver_of(field->plan->committed.exchange)->program;
    const int array = sweep->first_array[field->index];
    if (block < 0 || block >= sweep->first_array[field->index + 1] - array) return -1;
    if (first < 0 || count < 0 || (count > sweep->arrays[array + block].nlayers - first && count != 0)) return -1;
    return array + block;
}

static halo_status explain(const halo_field *field, int block, int64_t first, int64_t count) {
    HALO_REQUIRE(field);
    const halo_plan *plan = field->plan;
    const char *label = halo_spec_label(plan->spec, field->index);
    if (plan->sweep_axis == HALO_NO_SWEEP)
        return HALO_FAIL(HALO_ERR_STATE, "%s has no layers: call halo_plan_set_sweep() before commit", label);
    if (plan->state != HALO_PLAN_STARTED) {
        const halo_status status = halo_plan_require(plan, HALO_PLAN_STARTED);
        return HALO_FAIL(status, "layer " HALO_INDEX "%" PRId64 " of %s: %s", first, label, halo_error_get());
    }
    const halo_field_info *info = halo_spec_field(plan->spec, field->index);
    if (block < 0 || block >= info->narrays)
        return HALO_REFUSE("%s has no block " HALO_INDEX "%d: this rank has %d, numbered from " HALO_INDEX "0", label,
                           block, info->narrays);
    if (count < 0) return HALO_REFUSE("%s: `count` is %" PRId64, label, count);
    const int array = info->first_array + block;
    const int64_t nlayers = plan->committed.exchange->program->sweep->arrays[array].nlayers;
    return HALO_REFUSE("there is no %s: it has %" PRId64 " layers with its ghosts, numbered from " HALO_INDEX "0",
                       halo_layer_name(plan->spec, array, first < 0 || first > nlayers ? first : nlayers).chars,
                       nlayers);
}

static halo_status report(const halo_field *field, const char *call, halo_status status) {
    return halo_plan_report(field ? field->plan : NULL, call, status);
}

halo_status halo_field_ready(halo_field *field, int block, int64_t first, int64_t count) {
    const int array = array_of(field, block, first, count);
    if (array < 0) return report(field, __func__, explain(field, block, first, count));
    halo_exchange *exchange = field->plan->committed.exchange;
    const bool begun = halo_sweep_driver_of(exchange)->stage != HALO_SWEEP_PLAIN;
    const int64_t repeated = begun ? halo_sweep_ready(exchange, array, first, first + count) : first;
    if (repeated < 0) return HALO_OK;
    return report(field, __func__,
                  HALO_FAIL(HALO_ERR_STATE, "%s is ready already%s",
                            halo_layer_name(field->plan->spec, array, repeated).chars,
                            begun ? "" : ", since the plan was started with no halo_plan_begin()"));
}

halo_status halo_field_await(halo_field *field, int block, int64_t first, int64_t count) {
    const int array = array_of(field, block, first, count);
    if (array < 0) return report(field, __func__, explain(field, block, first, count));
    const halo_status status =
        halo_sweep_await(field->plan->committed.exchange, array, first, first + count, HALO_RUNNER_TEAM);
    if (status == HALO_OK) return HALO_OK;
    return report(
        field, __func__,
        HALO_FAIL(status, "from %s: %s", halo_layer_name(field->plan->spec, array, first).chars, halo_error_get()));
}
