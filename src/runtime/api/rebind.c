#include "runtime/api/rebind.h"

#include "runtime/api/locate.h"
#include "runtime/api/plan.h"
#include "runtime/exchange/setup.h"

#include <halo/field.h>
#include <inttypes.h>

static void bind(halo_plan *plan, halo_array *arrays, int index, void *data) {
    halo_exchange *exchange = plan->committed.exchange;
    exchange->base[index] = arrays[index].view.data = data;
    if (plan->arrays == HALO_ARRAYS_CHECKED && (!data || exchange->program->schedule.bindings.count > 0))
        plan->arrays = HALO_ARRAYS_REBOUND;
}

static halo_status replace_program(halo_plan *plan) {
    if (plan->committed.exchange->program->driver == HALO_DRIVER_HOST_FREE)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s; with host_free=on that needs a new plan", halo_last_error());
    halo_log((halo_log_level)plan->options.log, HALO_LOG_INFO, "%s is planned again: %s", plan->meter->label,
             halo_last_error());
    const halo_commit_input input = halo_plan_input(plan);
    halo_exchange *old = NULL;
    HALO_TRY(halo_committed_switch(&plan->committed, &input, &old));
    halo_exchange_destroy(old, false);
    return HALO_OK;
}

halo_status halo_plan_accept_arrays(halo_plan *plan) {
    halo_schedule *schedule = &plan->committed.exchange->program->schedule;
    HALO_TRY(halo_plan_require_addresses(plan));
    if (halo_schedule_check_aliases(schedule, plan->spec) != HALO_OK)
        HALO_TRY(replace_program(plan));
    else if (plan->arrays == HALO_ARRAYS_UNCHECKED || plan->options.check)
        HALO_TRY(halo_schedule_check_overlap(schedule, plan->spec));
    plan->arrays = HALO_ARRAYS_CHECKED;
    return HALO_OK;
}

static halo_status explain_layout(const halo_view *was, const halo_view *is) {
    if (is->type != was->type)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "its type was %s, and would be %s", halo_datatype_info(was->type)->name,
                         halo_datatype_info(is->type)->name);
    if (is->ndim != was->ndim)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "it had %d axes, and would have %d", was->ndim, is->ndim);
    int axis = 0;
    while (axis + 1 < is->ndim && is->extent[axis] == was->extent[axis] &&
           (is->extent[axis] == 1 || is->stride[axis] == was->stride[axis]))
        axis++;
    return HALO_FAIL(HALO_ERR_ARGUMENT,
                     "axis %d had extent %" PRId64 " and stride %" PRId64 ", and would have extent %" PRId64
                     " and stride %" PRId64,
                     axis, was->extent[axis], was->stride[axis], is->extent[axis], is->stride[axis]);
}

static halo_status check_move(const halo_plan *plan, const halo_view *was, const halo_view *is) {
    HALO_TRY(halo_view_check(is));
    if (!halo_view_same_layout(was, is)) return explain_layout(was, is);
    halo_memory memory;
    halo_device *device = plan->device;
    HALO_TRY(halo_view_locate(is, &memory, &device));
    if (memory == was->memory) return HALO_OK;
    return HALO_FAIL(HALO_ERR_ARGUMENT, "it was in %s memory, and would be in %s memory",
                     was->memory == HALO_MEMORY_HOST ? "host" : "device",
                     memory == HALO_MEMORY_HOST ? "host" : "device");
}

static halo_status refuse(const halo_plan *plan, int field, halo_status status) {
    return HALO_FAIL(status, "%s cannot be rebound: %s", halo_spec_label(plan->spec, field), halo_last_error());
}

static halo_status rebind(halo_field *field, const halo_view views[]) {
    HALO_REQUIRE(field);
    halo_plan *plan = field->plan;
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_IDLE));
    int narrays;
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    const halo_field_info *info = halo_spec_field(plan->spec, field->index);
    for (int i = 0; i < info->narrays; i++) {
        if (arrays[info->first_array + i].ignored) continue;
        HALO_REQUIRE(views);
        const halo_status status = check_move(plan, &arrays[info->first_array + i].view, &views[i]);
        if (status != HALO_OK && info->kind == HALO_FIELD_GRID) halo_error_set("in block %d, %s", i, halo_last_error());
        if (status != HALO_OK) return refuse(plan, field->index, status);
    }
    for (int i = 0; views && i < info->narrays; i++)
        if (!arrays[info->first_array + i].ignored) bind(plan, arrays, info->first_array + i, views[i].data);
    return HALO_OK;
}

halo_status halo_field_rebind(halo_field *field, const halo_view views[]) {
    return halo_plan_report(field ? field->plan : NULL, __func__, rebind(field, views));
}

typedef struct {
    uintptr_t low, high;
} range;

static range range_of(const halo_view *view) {
    int64_t low, high;
    halo_view_bounds(view, &low, &high);
    return (range){(uintptr_t)view->data + (uintptr_t)low, (uintptr_t)view->data + (uintptr_t)high};
}

static bool meets(const halo_array *array, range whole) {
    if (array->ignored || !array->view.data) return false;
    const range own = range_of(&array->view);
    return own.low < own.high && own.low < whole.high && whole.low < own.high;
}

static halo_status rebind_array(halo_plan *plan, const halo_view *from, void *to) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_IDLE));
    HALO_REQUIRE(from);
    HALO_REQUIRE(to);
    HALO_TRY(halo_view_check(from));
    const range whole = range_of(from);
    int narrays, nmoved = 0;
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (const halo_array *array = arrays; array < arrays + narrays; array++) {
        if (!meets(array, whole)) continue;
        halo_view moved = array->view;
        moved.data = (char *)to + ((uintptr_t)moved.data - (uintptr_t)from->data);
        moved.memory = from->memory;
        const range own = range_of(&array->view);
        const halo_status status = own.low < whole.low || own.high > whole.high
                                       ? HALO_FAIL(HALO_ERR_ARGUMENT, "it lies only in part within the array")
                                       : check_move(plan, &array->view, &moved);
        if (status != HALO_OK) return refuse(plan, array->field, status);
        nmoved++;
    }
    if (nmoved == 0) return HALO_FAIL(HALO_ERR_ARGUMENT, "nothing of the plan lies within the array at %p", from->data);
    for (int i = 0; i < narrays; i++)
        if (meets(&arrays[i], whole))
            bind(plan, arrays, i, (char *)to + ((uintptr_t)arrays[i].view.data - (uintptr_t)from->data));
    return HALO_OK;
}

halo_status halo_plan_rebind_array(halo_plan *plan, const halo_view *from, void *to) {
    return halo_plan_report(plan, __func__, rebind_array(plan, from, to));
}
