/* The calls that move a plan to other arrays, and those that run it. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"
#include "fortran/shim/layout.h"
#include "fortran/shim/match.h"

#include <stdlib.h>

void halo_f08_field_rebind(const halo_f08_field *field, const halo_f08_descriptor *array, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_binding *binding = field->binding;
    halo_status status = HALO_OK;
    if (!binding)
        halo_f08_refuse("the field was not set by a Fortran call that added it to a plan");
    else if (binding->nviews == 0 ||
             halo_f08_array_views(array, &binding->arrangement, binding->nviews, binding->offered))
        status = halo_f08_binding_move(binding);
    halo_f08_settle("halo_field_rebind", status, stat, errmsg);
}

static bool check_layouts(const halo_view *from, const halo_view *to) {
    return from->ndim < 0 || halo_f08_layout_same(from, to) ||
           halo_f08_refuse("`to` needs the type, extents and strides of `from`");
}

/* Brings the bindings to where a call of C's with these arguments has moved their fields. */
static halo_status follow(halo_status status, const halo_f08_plan *plan, int count, const halo_view from[],
                          void *const to[]) {
    if (status != HALO_OK || !plan->bindings) return status;
    for (halo_f08_binding *binding = plan->bindings->first; binding; binding = binding->next)
        for (halo_view *view = binding->views; view < binding->views + binding->nviews; view++) {
            int i = 0;
            while (i < count && !halo_f08_layout_within(view, &from[i])) i++;
            if (i < count) view->data = (char *)to[i] + ((char *)view->data - (char *)from[i].data);
        }
    return HALO_OK;
}

void halo_f08_plan_rebind_array(const halo_f08_plan *plan, const halo_f08_descriptor *from,
                                const halo_f08_descriptor *to, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_array was, is;
    halo_status status = HALO_OK;
    if (halo_f08_array_read_one(from, &was) && halo_f08_array_read_one(to, &is) && check_layouts(&was.view, &is.view))
        status =
            follow(halo_plan_rebind_array(plan->handle, &was.view, is.view.data), plan, 1, &was.view, &is.view.data);
    halo_f08_settle("halo_plan_rebind_array", status, stat, errmsg);
}

static bool read_moves(const halo_f08_descriptor *from, const halo_f08_descriptor *to, int count, halo_view sources[],
                       void *targets[]) {
    if (halo_f08_array_count(to) != count)
        return halo_f08_refuse("`from` has %d arrays, but `to` has %d", count, (int)halo_f08_array_count(to));
    for (int i = 0; i < count; i++) {
        halo_f08_array was, is;
        if (!halo_f08_array_read(from, i, &was) || !halo_f08_array_read(to, i, &is) ||
            !check_layouts(&was.view, &is.view))
            return false;
        sources[i] = was.view;
        targets[i] = is.view.data;
    }
    return true;
}

void halo_f08_plan_rebind_arrays(const halo_f08_plan *plan, const halo_f08_descriptor *from,
                                 const halo_f08_descriptor *to, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    const int count = (int)halo_f08_array_count(from);
    halo_view *sources = halo_f08_allocate(((size_t)count + 1) * sizeof *sources);
    void **targets = halo_f08_allocate(((size_t)count + 1) * sizeof *targets);
    halo_status status = HALO_OK;
    if (sources && targets && read_moves(from, to, count, sources, targets))
        status = follow(halo_plan_rebind_arrays(plan->handle, count, sources, targets), plan, count, sources, targets);
    free(sources);
    free(targets);
    halo_f08_settle("halo_plan_rebind_arrays", status, stat, errmsg);
}

typedef halo_status run_call(halo_plan *plan, void *stream);

/* Binds the plan to the arrays, if there are any, and then runs it. */
static halo_status begin(run_call *run, const halo_f08_plan *plan, const halo_f08_descriptor *const arrays[],
                         const halo_f08_descriptor *stream_argument) {
    void *stream;
    const int narrays = halo_f08_arrays_given(arrays);
    if (!halo_f08_read_stream(stream_argument, &stream)) return HALO_OK;
    if (narrays == 0) return run(plan->handle, stream);
    if (!halo_f08_match(plan, narrays, arrays)) return HALO_OK;
    for (halo_f08_binding *binding = plan->bindings->first; binding; binding = binding->next) {
        const halo_status status = binding->is_offered ? halo_f08_binding_move(binding) : HALO_OK;
        if (status != HALO_OK) return status;
    }
    return run(plan->handle, stream);
}

/* An array that has moved since start was a temporary then, or is one now. */
static bool check_unmoved(const halo_f08_plan *plan) {
    int field = 1;
    for (const halo_f08_binding *binding = plan->bindings->first; binding; binding = binding->next, field++)
        for (int i = 0; binding->is_offered && !binding->vacant && i < binding->nviews; i++)
            if (binding->offered[i].data != binding->views[i].data && !halo_f08_layout_empty(&binding->views[i]))
                return halo_f08_refuse("field %d is at %p, but its array is at %p: pass the same arrays as to start, "
                                       "and not copies that the compiler made for a procedure's arguments; gfortran "
                                       "also shifts an allocatable `a` that is passed as `a%%x`, so write `a(:)%%x`",
                                       field, binding->views[i].data, binding->offered[i].data);
    return true;
}

/* Checks the arrays, if there are any, and then finishes. */
static halo_status end(run_call *run, const halo_f08_plan *plan, const halo_f08_descriptor *const arrays[],
                       const halo_f08_descriptor *stream_argument) {
    void *stream;
    const int narrays = halo_f08_arrays_given(arrays);
    if (!halo_f08_read_stream(stream_argument, &stream)) return HALO_OK;
    if (narrays > 0 && !(halo_f08_match(plan, narrays, arrays) && check_unmoved(plan))) return HALO_OK;
    return run(plan->handle, stream);
}

typedef halo_status step(run_call *run, const halo_f08_plan *plan, const halo_f08_descriptor *const arrays[],
                         const halo_f08_descriptor *stream_argument);

/* A small exchange takes a third of a microsecond, so a call with only a plan goes straight to C and back. */
static inline __attribute__((always_inline)) void perform(const char *call, step *with_arguments, run_call *run,
                                                          const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS) {
    halo_status status;
    if (stream || HALO_F08_ANY_ARRAY) {
        halo_f08_enter();
        status = with_arguments(run, plan, (const halo_f08_descriptor *const[]){HALO_F08_ARRAYS(array)}, stream);
    } else {
        const int first_for_c = halo_error_count_from(1);
        status = run(plan->handle, NULL);
        (void)halo_error_count_from(first_for_c);
        if (status == HALO_OK && !stat) return;
    }
    halo_f08_settle(call, status, stat, errmsg);
}

void halo_f08_plan_start(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS) {
    perform("halo_plan_start", begin, halo_plan_start, plan, HALO_F08_ARRAYS(array), stream, stat, errmsg);
}

void halo_f08_plan_exchange(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS) {
    perform("halo_plan_exchange", begin, halo_plan_exchange, plan, HALO_F08_ARRAYS(array), stream, stat, errmsg);
}

void halo_f08_plan_finish(const halo_f08_plan *plan, HALO_F08_RUN_PARAMETERS) {
    perform("halo_plan_finish", end, halo_plan_finish, plan, HALO_F08_ARRAYS(array), stream, stat, errmsg);
}
