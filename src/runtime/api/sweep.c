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

/* Finds the array that has these layers. One with no elements takes any, since an empty block has no view. */
static halo_status find(const halo_field *field, int block, int64_t first, int64_t count, int *array) {
    HALO_REQUIRE(field);
    const halo_plan *plan = field->plan;
    const char *label = halo_spec_label(plan->spec, field->index);
    if (plan->sweep_axis == HALO_NO_SWEEP)
        return HALO_FAIL(HALO_ERR_STATE, "%s has no layers: call halo_plan_set_sweep() before commit", label);
    const halo_status status = halo_plan_require(plan, HALO_PLAN_STARTED);
    if (status != HALO_OK)
        return HALO_FAIL(status, "layer " HALO_INDEX "%" PRId64 " of %s: %s", first, label, halo_error_get());
    if (block < 0 || block >= field->nswept)
        return HALO_REFUSE("%s has no block " HALO_INDEX "%d: this rank has %d, numbered from " HALO_INDEX "0", label,
                           block, field->nswept);
    if (count < 0) return HALO_REFUSE("%s: `count` is %" PRId64, label, count);
    *array = field->swept[block].array;
    const int64_t nlayers = field->swept[block].nlayers;
    if (count == 0 || (first >= 0 && count <= (nlayers > 0 ? nlayers : INT64_MAX) - first)) return HALO_OK;
    return HALO_REFUSE("there is no %s: it has %" PRId64 " layers with its ghosts, numbered from " HALO_INDEX "0",
                       halo_layer_name(plan->spec, *array, first < 0 || first > nlayers ? first : nlayers).chars,
                       nlayers);
}

static halo_status ready(const halo_field *field, int block, int64_t first, int64_t count) {
    int array;
    HALO_TRY(find(field, block, first, count, &array));
    if (count == 0 || field->swept[block].nlayers == 0) return HALO_OK;
    halo_exchange *exchange = field->plan->committed.exchange;
    const bool begun = halo_sweep_driver_of(exchange)->stage != HALO_SWEEP_PLAIN;
    const int64_t repeated = begun ? halo_sweep_ready(exchange, array, first, first + count) : first;
    if (repeated < 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_STATE, "%s is ready already%s", halo_layer_name(field->plan->spec, array, repeated).chars,
                     begun ? "" : ", since the plan was started with no halo_plan_begin()");
}

static halo_status await(const halo_field *field, int block, int64_t first, int64_t count) {
    int array;
    HALO_TRY(find(field, block, first, count, &array));
    if (count == 0 || field->swept[block].nlayers == 0) return HALO_OK;
    const halo_status status =
        halo_sweep_await(field->plan->committed.exchange, array, first, first + count, HALO_RUNNER_TEAM);
    if (status == HALO_OK) return HALO_OK;
    return HALO_FAIL(status, "from %s: %s", halo_layer_name(field->plan->spec, array, first).chars, halo_error_get());
}

typedef halo_status layer_call(const halo_field *field, int block, int64_t first, int64_t count);

/* Apart, so that the quick paths need no stack. */
__attribute__((noinline)) static halo_status in_full(const halo_field *field, int block, int64_t first, int64_t count,
                                                     layer_call *call, const char *name) {
    const halo_status status = call(field, block, first, count);
    return status == HALO_OK ? HALO_OK : halo_plan_report(field ? field->plan : NULL, name, status);
}

halo_status halo_field_ready(halo_field *field, int block, int64_t first, int64_t count) {
    if (field && block >= 0 && block < field->nswept && count == 1) {
        const halo_sweep_block *own = &field->swept[block];
        if (first >= own->quick.first && first - own->quick.first < own->quick.count &&
            halo_layer_make_ready(own, first))
            return HALO_OK;
    }
    return in_full(field, block, first, count, ready, __func__);
}

halo_status halo_field_await(halo_field *field, int block, int64_t first, int64_t count) {
    if (field && block >= 0 && block < field->nswept && first >= 0 && count > 0) {
        const halo_sweep_block *own = &field->swept[block];
        if (count <= own->nlayers - first && halo_layers_are_awaited(own, first, first + count)) return HALO_OK;
    }
    return in_full(field, block, first, count, await, __func__);
}
