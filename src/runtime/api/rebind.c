/*
 * halo_plan_rebind_array finds fields by address, which cannot tell two arrays apart once one has been moved onto the
 * other. To swap a and b, a program may move a to b and then b to a, and the second call would take both to a. So until
 * the next exchange each field remembers how it has arrived, and a move refuses fields that have arrived in different
 * ways. After an exchange they are taken to be meant to share the array.
 */
#include "runtime/api/rebind.h"

#include "runtime/api/locate.h"
#include "runtime/api/plan.h"
#include "runtime/commit/device_faces.h"
#include "runtime/exchange/setup.h"

#include <halo/field.h>
#include <inttypes.h>

/* Kinds of arrival. A move onto other fields is a kind of its own: FIRST_JOIN, plus the number of that move. */
enum { SETTLED, BY_FIELD, FIRST_JOIN };

static uint64_t next_exchange(const halo_plan *plan) {
    return plan->committed.connections->begun + 1;
}

static void bind(halo_plan *plan, halo_array *arrays, int index, void *data, uint64_t kind) {
    halo_exchange *exchange = plan->committed.exchange;
    arrays[index].arrival = (halo_arrival){next_exchange(plan), arrays[index].view.data, kind};
    arrays[index].view.data = data;
    if (arrays[index].ignored) return; /* its address only tells which move finds it */
    exchange->base[index] = data;
    if (plan->arrays == HALO_ARRAYS_CHECKED &&
        (!data || exchange->program->schedule.bindings.count > 0 || exchange->program->has_device_faces))
        plan->arrays = HALO_ARRAYS_REBOUND;
}

static halo_status replace_program(halo_plan *plan) {
    if (plan->committed.exchange->program->driver == HALO_DRIVER_HOST_FREE)
        return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s; with host_free=on that needs a new plan", halo_error_get());
    halo_log((halo_log_level)plan->options.log, HALO_LOG_INFO, "%s is planned again: %s", plan->meter->label,
             halo_error_get());
    const halo_commit_input input = halo_plan_input(plan);
    halo_exchange *old = NULL;
    HALO_TRY(halo_committed_switch(&plan->committed, &input, &old));
    halo_exchange_destroy(old, false);
    return HALO_OK;
}

halo_status halo_plan_accept_arrays(halo_plan *plan) {
    halo_schedule *schedule = &plan->committed.exchange->program->schedule;
    HALO_TRY(halo_plan_require_addresses(plan));
    if (halo_schedule_check_aliases(schedule, plan->spec) != HALO_OK ||
        halo_program_check_device_faces(plan->committed.exchange->program, plan->spec) != HALO_OK)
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
                     "axis " HALO_INDEX "%d had extent %" PRId64 " and stride %" PRId64
                     ", and would have extent %" PRId64 " and stride %" PRId64,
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
    return HALO_FAIL(status, "%s cannot be rebound: %s", halo_spec_label(plan->spec, field), halo_error_get());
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
        if (status != HALO_OK && info->kind == HALO_FIELD_GRID)
            halo_error_set("in block " HALO_INDEX "%d, %s", i, halo_error_get());
        if (status != HALO_OK) return refuse(plan, field->index, status);
    }
    for (int i = 0; views && i < info->narrays; i++) bind(plan, arrays, info->first_array + i, views[i].data, BY_FIELD);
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

static bool holds(range whole, const void *address) {
    return whole.low <= (uintptr_t)address && (uintptr_t)address < whole.high;
}

/* A face for no peer and an empty array have no bytes to exchange. */
static bool is_vacant(const halo_array *array) {
    return array->ignored || halo_view_count(&array->view) == 0;
}

/* Where an empty array lies says nothing: the end of one array may be the start of the next. */
static bool is_empty(const halo_array *array) {
    return (unsigned)array->view.ndim > HALO_MAX_DIMS || halo_view_count(&array->view) == 0;
}

static bool meets(const halo_array *array, range whole) {
    if (!array->view.data || whole.low == whole.high) return false;
    if (is_vacant(array)) return holds(whole, array->view.data);
    const range own = range_of(&array->view);
    return own.low < whole.high && whole.low < own.high;
}

/* The arguments of one call. */
typedef struct {
    int count;
    const halo_view *from;
    void *const *to;
} moves;

/* The first move that takes an array, or -1. */
static int move_of(const moves *all, const halo_array *array) {
    for (int move = 0; move < all->count; move++)
        if (meets(array, range_of(&all->from[move]))) return move;
    return -1;
}

static void *moved_address(const moves *all, int move, const void *address) {
    return (char *)all->to[move] + ((uintptr_t)address - (uintptr_t)all->from[move].data);
}

static uint64_t arrival_in(const halo_plan *plan, const halo_array *array, range whole) {
    const halo_arrival *last = &array->arrival;
    return last->before_exchange == next_exchange(plan) && last->from && !holds(whole, last->from) ? last->kind
                                                                                                   : SETTLED;
}

/* A program that rebinds face by face may well leave out the vacant ones. */
static bool arrived_apart(const halo_plan *plan, const halo_array *a, const halo_array *b, range whole) {
    if (is_empty(a) || is_empty(b)) return false;
    const uint64_t of_a = arrival_in(plan, a, whole), of_b = arrival_in(plan, b, whole);
    return of_a != of_b && (of_a >= FIRST_JOIN || of_b >= FIRST_JOIN || (!is_vacant(a) && !is_vacant(b)));
}

/* `other` is an array that the move takes too. */
static halo_status check_part(const halo_plan *plan, const moves *all, int move, const halo_array *array,
                              const halo_array *other) {
    const range whole = range_of(&all->from[move]);
    if (arrived_apart(plan, array, other, whole))
        return HALO_REFUSE("a rebind since the last exchange has put it in one array with %s, and this call would "
                           "move both. Arrays that trade places need one call of halo_plan_rebind_arrays",
                           halo_spec_label(plan->spec, other->field));
    if (is_vacant(array)) return HALO_OK;
    const range own = range_of(&array->view);
    if (own.low < whole.low || own.high > whole.high) return HALO_REFUSE("it lies only in part within the array");
    if (move_of(all, array) != move) return HALO_REFUSE("it lies within two of the arrays of `from`");
    halo_view moved = array->view;
    moved.data = moved_address(all, move, moved.data);
    moved.memory = all->from[move].memory;
    return check_move(plan, &array->view, &moved);
}

static halo_status check_array(const halo_plan *plan, const moves *all, int move) {
    const halo_view *from = &all->from[move];
    if (halo_view_count(from) == 0) return HALO_OK;
    if (!all->to[move]) return HALO_REFUSE("`to` is NULL");
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays), *found = NULL;
    const range whole = range_of(from);
    bool exchanges = false;
    for (const halo_array *array = arrays; array < arrays + narrays; array++) {
        exchanges = exchanges || !is_vacant(array);
        if (!meets(array, whole)) continue;
        const halo_status status = check_part(plan, all, move, array, found ? found : array);
        if (status != HALO_OK) return refuse(plan, array->field, status);
        if (!found || is_empty(found) || (is_vacant(found) && !is_empty(array))) found = array;
    }
    return found || !exchanges ? HALO_OK : HALO_REFUSE("nothing of the plan lies within the array at %p", from->data);
}

/* Whether a move ends on an array that stays where it is. */
static bool joins(const halo_plan *plan, const moves *all) {
    int narrays;
    const halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (int move = 0; move < all->count; move++) {
        halo_view landing = all->from[move];
        landing.data = all->to[move];
        const range there = range_of(&landing);
        for (const halo_array *array = arrays; array < arrays + narrays; array++)
            if (!is_empty(array) && meets(array, there) && move_of(all, array) < 0) return true;
    }
    return false;
}

static halo_status rebind_arrays(halo_plan *plan, int count, const halo_view from[], void *const to[]) {
    HALO_TRY(halo_plan_require(plan, HALO_PLAN_IDLE));
    if (count < 0) return HALO_REFUSE("`count` is %d, not 0 or more", count);
    if (count == 0) return HALO_OK;
    HALO_REQUIRE(from);
    HALO_REQUIRE(to);
    const moves all = {count, from, to};
    for (int move = 0; move < count; move++) {
        halo_status status = halo_view_check(&from[move]);
        if (status == HALO_OK) status = check_array(plan, &all, move);
        if (status != HALO_OK)
            return count == 1 ? status : HALO_FAIL(status, "array " HALO_INDEX "%d: %s", move, halo_error_get());
    }
    const uint64_t kind = joins(plan, &all) ? FIRST_JOIN + plan->array_moves : SETTLED;
    plan->array_moves++;
    int narrays;
    halo_array *arrays = halo_spec_arrays(plan->spec, &narrays);
    for (int i = 0; i < narrays; i++) {
        const int move = move_of(&all, &arrays[i]);
        if (move >= 0) bind(plan, arrays, i, moved_address(&all, move, arrays[i].view.data), kind);
    }
    return HALO_OK;
}

halo_status halo_plan_rebind_array(halo_plan *plan, const halo_view *from, void *to) {
    return halo_plan_report(plan, __func__, rebind_arrays(plan, 1, from, &to));
}

halo_status halo_plan_rebind_arrays(halo_plan *plan, int count, const halo_view from[], void *const to[]) {
    return halo_plan_report(plan, __func__, rebind_arrays(plan, count, from, to));
}
