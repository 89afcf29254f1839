/* The calls that shape one field, and ask about it. */
#include "runtime/api/plan.h"
#include "runtime/exchange/setup.h"

#include <halo/field.h>
#include <halo/list.h>
#include <halo/patches.h>
#include <inttypes.h>

static halo_status require(const halo_field *field, halo_plan_state state) {
    HALO_REQUIRE(field);
    return halo_plan_require(field->plan, state);
}

static halo_status note(halo_field *field, const char *call, halo_status status) {
    return halo_plan_note(field ? field->plan : NULL, call, status);
}

static halo_status report(const halo_field *field, const char *call, halo_status status) {
    return halo_plan_report(field ? field->plan : NULL, call, status);
}

/* The body of a call that hands its arguments to the spec of a building plan. */
#define SHAPE(function, ...)                                                                                           \
    const halo_status status = require(field, HALO_PLAN_BUILDING);                                                     \
    return note(field, __func__, status == HALO_OK ? function(field->plan->spec, field->index, __VA_ARGS__) : status)

halo_status halo_field_set_depth(halo_field *field, const int lo[], const int hi[]) {
    SHAPE(halo_spec_set_depth, lo, hi);
}

halo_status halo_field_add_direction(halo_field *field, const int direction[], int ncomponents,
                                     const int components[]) {
    SHAPE(halo_spec_add_direction, direction, ncomponents, components);
}

halo_status halo_field_set_wall(halo_field *field, int axis, halo_side side, halo_wall wall, const void *value) {
    SHAPE(halo_spec_set_wall, axis, side, wall, value);
}

halo_status halo_field_set_patch_wall(halo_field *field, int patch, int axis, halo_side side, halo_wall wall,
                                      const void *value) {
    SHAPE(halo_spec_set_patch_wall, patch, axis, side, wall, value);
}

halo_status halo_field_set_hole(halo_field *field, const void *value) {
    SHAPE(halo_spec_set_hole, value);
}

halo_status halo_field_set_wall_record(halo_field *field, int axis, halo_side side, size_t bytes, const void *record) {
    SHAPE(halo_spec_set_wall_record, axis, side, bytes, record);
}

halo_status halo_field_set_hole_record(halo_field *field, size_t bytes, const void *record) {
    SHAPE(halo_spec_set_hole_record, bytes, record);
}

halo_status halo_field_set_shared(halo_field *field, halo_shared shared) {
    SHAPE(halo_spec_set_shared, shared);
}

halo_status halo_field_set_component(halo_field *field, int axis) {
    SHAPE(halo_spec_set_component, axis);
}

halo_status halo_field_set_pair_component(halo_field *field, int axis) {
    SHAPE(halo_spec_set_pair_component, axis);
}

halo_status halo_field_set_antiperiodic(halo_field *field, int axis) {
    SHAPE(halo_spec_set_antiperiodic, axis);
}

halo_status halo_field_set_zero_pivots(halo_field *field) {
    SHAPE(halo_spec_set_zero_pivots, true);
}

static halo_status add_indices(halo_field *field, halo_flow flow, int peer, int tag, halo_datatype index_type,
                               int64_t count, const void *indices) {
    HALO_TRY(require(field, HALO_PLAN_BUILDING));
    HALO_TRY(halo_plan_peer(field->plan, &peer));
    return halo_spec_add_indices(field->plan->spec, field->index, flow, peer, tag, index_type, count, indices);
}

halo_status halo_field_add_send(halo_field *field, int peer, int tag, halo_datatype index_type, int64_t count,
                                const void *indices) {
    return note(field, __func__, add_indices(field, HALO_FLOW_SEND, peer, tag, index_type, count, indices));
}

halo_status halo_field_add_recv(halo_field *field, int peer, int tag, halo_datatype index_type, int64_t count,
                                const void *indices) {
    return note(field, __func__, add_indices(field, HALO_FLOW_RECV, peer, tag, index_type, count, indices));
}

static halo_status set_name(halo_field *field, const char *name) {
    HALO_REQUIRE(field);
    if (field->plan->state == HALO_PLAN_STARTED) return require(field, HALO_PLAN_IDLE);
    return halo_spec_set_name(field->plan->spec, field->index, name);
}

halo_status halo_field_set_name(halo_field *field, const char *name) {
    return note(field, __func__, set_name(field, name));
}

halo_status halo_field_interior(const halo_field *field, int block, int64_t first[], int64_t count[]) {
    return report(field, __func__,
                  field ? halo_spec_interior(field->plan->spec, field->index, block, first, count)
                        : HALO_FAIL(HALO_ERR_ARGUMENT, "`field` is NULL"));
}

halo_status halo_field_rim(const halo_field *field, int block, int *nboxes, int64_t first[], int64_t count[]) {
    return report(field, __func__,
                  field ? halo_spec_rim(field->plan->spec, field->index, block, nboxes, first, count)
                        : HALO_FAIL(HALO_ERR_ARGUMENT, "`field` is NULL"));
}

static const halo_array *array_of(const halo_field *field) {
    int narrays;
    return halo_spec_arrays(field->plan->spec, &narrays) +
           halo_spec_field(field->plan->spec, field->index)->first_array;
}

static halo_status set_count(halo_field *field, int64_t count) {
    HALO_REQUIRE(field);
    halo_plan *plan = field->plan;
    const halo_field_info *info = halo_spec_field(plan->spec, field->index);
    const char *label = halo_spec_label(plan->spec, field->index);
    if (plan->state != HALO_PLAN_BUILDING) HALO_TRY(require(field, HALO_PLAN_IDLE));
    if (info->kind != HALO_FIELD_SEND) return HALO_FAIL(HALO_ERR_ARGUMENT, "%s is not a face that is sent", label);
    if (plan->state == HALO_PLAN_IDLE && !info->variable)
        return HALO_FAIL(HALO_ERR_STATE, "%s is not variable: its count must first be set before commit", label);
    const halo_array *array = array_of(field);
    const int64_t most = array->ignored ? INT64_MAX : halo_view_count(&array->view);
    if (count < 0 || count > most)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the count %" PRId64 " is negative, or more than %s holds (%" PRId64 ")",
                         count, label, most);
    if (plan->state == HALO_PLAN_BUILDING) HALO_TRY(halo_spec_set_variable(plan->spec, field->index));
    plan->counts.items[field->index] = count;
    if (plan->state == HALO_PLAN_IDLE)
        halo_exchange_set_count(plan->committed.exchange, plan->spec, field->index, count);
    return HALO_OK;
}

halo_status halo_field_set_count(halo_field *field, int64_t count) {
    return note(field, __func__, set_count(field, count));
}

static halo_status get_count(const halo_field *field, int64_t *count) {
    HALO_TRY(require(field, HALO_PLAN_IDLE));
    HALO_REQUIRE(count);
    const halo_field_info *info = halo_spec_field(field->plan->spec, field->index);
    if (info->kind != HALO_FIELD_SEND && info->kind != HALO_FIELD_RECV)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "%s is not a face", halo_spec_label(field->plan->spec, field->index));
    const halo_exchange *exchange = field->plan->committed.exchange;
    const halo_array *array = array_of(field);
    const int64_t bytes = exchange->length[info->first_array];
    if (array->ignored || (info->kind == HALO_FIELD_RECV && field->plan->committed.connections->begun == 0))
        *count = 0;
    else
        *count = bytes < 0 ? halo_view_count(&array->view) : bytes / halo_datatype_info(array->view.type)->size;
    return HALO_OK;
}

halo_status halo_field_count(const halo_field *field, int64_t *count) {
    return report(field, __func__, get_count(field, count));
}
