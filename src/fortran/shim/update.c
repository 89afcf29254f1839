#include "fortran/shim/update.h"

#include "fortran/shim/error.h"
#include "fortran/shim/ghosts.h"

#include <stdlib.h>
#include <string.h>

/* A pattern has no plan and no views, so all those with one number of axes share a binding, which nothing writes. */
static halo_f08_binding *pattern_binding(int ndim) {
    static halo_f08_binding one = {.grid_axes = 1}, two = {.grid_axes = 2}, three = {.grid_axes = 3},
                            four = {.grid_axes = 4}, five = {.grid_axes = 5}, six = {.grid_axes = 6},
                            seven = {.grid_axes = 7}, eight = {.grid_axes = 8};
    return (halo_f08_binding *[HALO_MAX_DIMS]){&one, &two, &three, &four, &five, &six, &seven, &eight}[ndim - 1];
}

void halo_f08_grid_add_pattern(halo_grid *const *grid, halo_f08_field *pattern, const halo_f08_descriptor *points,
                               const halo_f08_descriptor *width, const halo_f08_descriptor *lo,
                               const halo_f08_descriptor *hi, const halo_f08_int *stencil,
                               HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_ghosts request;
    int kinds[HALO_MAX_DIMS] = {0};
    halo_status status = HALO_OK;
    *pattern = (halo_f08_field){0};
    if (halo_f08_ghosts_read(*grid, &(halo_f08_ghost_arguments){width, lo, hi, stencil, NULL, NULL}, false, &request) &&
        (!halo_f08_given(points) || halo_f08_read_per_axis("points", points, request.ndim, kinds)) && !halo_f08_fault())
        status = halo_grid_add_pattern(*grid, kinds, request.lo, request.hi, request.stencil, &pattern->handle);
    if (pattern->handle) pattern->binding = pattern_binding(request.ndim);
    halo_f08_settle("halo_grid_add_pattern", status, stat, errmsg);
}

void halo_f08_plan_add_like(const halo_f08_plan *plan, halo_grid *const *grid, const halo_f08_descriptor *array,
                            const halo_f08_field *like, const halo_f08_descriptor *axes, const halo_f08_int *memory,
                            halo_f08_field *field, HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    halo_f08_ghosts request;
    halo_f08_binding *binding = NULL;
    halo_status status = HALO_OK;
    if (halo_f08_ghosts_read(*grid, &(halo_f08_ghost_arguments){.axes = axes, .memory = memory}, true, &request))
        binding = halo_f08_ghosts_bind(plan, *grid, array, &request);
    if (binding && !halo_f08_fault())
        status = halo_plan_add_like(plan->handle, *grid, binding->vacant ? NULL : binding->views, like->handle,
                                    &binding->field);
    halo_f08_settle("halo_plan_add_like", halo_f08_binding_adopt(plan, binding, status, field), stat, errmsg);
}

/* The arguments of an update, as they arrive. */
typedef struct {
    halo_f08_form form;
    halo_f08_ghost_arguments ghosts;
    const halo_f08_descriptor *stream, *like, *name;
    const halo_f08_int *depth, *op;
    halo_update **update;
} arguments;

enum { NAME_BYTES = 256 };

static const char *read_name(const halo_f08_descriptor *given, char name[NAME_BYTES]) {
    if (!halo_f08_present(given)) return NULL;
    size_t length = given->elem_len;
    while (length > 0 && ((const char *)given->base_addr)[length - 1] == ' ') length--;
    if (length >= NAME_BYTES) halo_f08_refuse("`name` has %zu characters, but the most is %d", length, NAME_BYTES - 1);
    if (length == 0 || length >= NAME_BYTES) return NULL;
    name[length] = '\0';
    return memcpy(name, given->base_addr, length);
}

static bool read_patterns(const halo_f08_descriptor *given, int narrays, halo_field *like[]) {
    if (!halo_f08_present(given) || given->rank > 1)
        return halo_f08_refuse("`like` must be a pattern, or a list of them");
    if (given->rank == 1 && halo_f08_length(given) != narrays)
        return halo_f08_refuse("`like` has %d patterns for %d arrays", (int)halo_f08_length(given), narrays);
    for (int i = 0; i < narrays; i++) like[i] = ((const halo_f08_field *)halo_f08_element(given, i))->handle;
    return true;
}

/*
 * After a refusal: views whose types and further axes still name the combination that the other ranks are running.
 * False if the arguments do not show them.
 */
static bool name_combination(const halo_f08_descriptor *argument, const halo_f08_arrangement *arrangement, size_t count,
                             halo_view views[]) {
    halo_f08_array array;
    if (!argument || (argument->rank == 0 && !argument->base_addr) || !halo_f08_array_read(argument, 0, &array))
        return false;
    halo_view view = array.view;
    if (halo_f08_array_fits(&array, arrangement)) (void)halo_f08_array_arrange(&array, arrangement, &view);
    for (size_t i = 0; i < count; i++) views[i] = view;
    return true;
}

/* Says whether the views name a combination. */
static bool read_views(const halo_f08_descriptor *const arrays[], int narrays, const halo_f08_ghosts *request,
                       size_t each, halo_view views[]) {
    bool known = views && request->has_widths, valid = known && !halo_f08_fault();
    for (int i = 0; valid && i < narrays; i++)
        valid = halo_f08_array_views(arrays[i], &request->arrangement, (int)each, views + i * each);
    for (int i = 0; known && !valid && i < narrays; i++)
        known = name_combination(arrays[i], &request->arrangement, each, views + i * each);
    return known;
}

static halo_status run_like(halo_grid *grid, int narrays, const halo_view views[], const arguments *given,
                            void *stream) {
    halo_field *patterns[HALO_F08_UPDATE_ARRAYS],
        **like = read_patterns(given->like, narrays, patterns) ? patterns : NULL;
    char text[NAME_BYTES];
    const char *name = read_name(given->name, text);
    const int depth = halo_f08_read_int(given->depth, HALO_DEPTH_ALL);
    const bool reverse = given->form == HALO_F08_UPDATE_REVERSE;
    const halo_op op = (halo_op)halo_f08_read_int(given->op, reverse ? HALO_OP_SUM : HALO_OP_NONE);
    halo_f08_share_fault();
    if (given->form == HALO_F08_UPDATE_BEGIN)
        return halo_grid_update_begin(grid, narrays, views, like, depth, op, name, stream, given->update);
    return reverse ? halo_grid_update_reverse(grid, narrays, views, like, depth, op, name, stream)
                   : halo_grid_update_like(grid, narrays, views, like, depth, name, stream);
}

static halo_status run(halo_grid *grid, const halo_f08_descriptor *const arrays[], int narrays,
                       const arguments *given) {
    while (narrays > 0 && !arrays[narrays - 1]) narrays--;
    const bool has_patterns = given->form != HALO_F08_UPDATE_PLAIN || halo_f08_present(given->like);
    halo_f08_ghosts request;
    void *stream;
    (void)halo_f08_ghosts_read(grid, &given->ghosts, has_patterns, &request);
    if (!has_patterns && (given->depth || halo_f08_present(given->name)))
        request.has_widths = halo_f08_refuse("`depth` and `name` need `like`");
    if (narrays == 0) halo_f08_refuse("the array is absent or not allocated");
    (void)halo_f08_read_stream(given->stream, &stream);

    const size_t each = request.nblocks > 1 ? (size_t)request.nblocks : 1;
    halo_view few[HALO_F08_UPDATE_ARRAYS], *views = few;
    if (narrays * each > HALO_F08_UPDATE_ARRAYS) views = halo_f08_allocate(narrays * each * sizeof *views);
    const halo_view *known = read_views(arrays, narrays, &request, each, views) ? views : NULL;
    halo_status status = HALO_OK;
    if (grid && has_patterns) {
        status = run_like(grid, narrays, known, given, stream);
    } else if (grid) {
        halo_f08_share_fault();
        status = halo_grid_update(grid, narrays, known, request.lo, request.hi, request.stencil, stream);
    }
    if (views != few) free(views);
    return status;
}

static void perform(halo_grid *grid, const halo_f08_descriptor *const arrays[], int most, const arguments *given,
                    HALO_F08_OUTCOME_PARAMETERS) {
    static const char *const calls[] = {"halo_grid_update", "halo_grid_update_like", "halo_grid_update_reverse",
                                        "halo_grid_update_begin"};
    halo_f08_enter();
    if (given->update) *given->update = NULL;
    halo_f08_settle(calls[given->form], run(grid, arrays, most, given), stat, errmsg);
}

#define PERFORM(...)                                                                                                   \
    perform(*grid, (const halo_f08_descriptor *const[]){HALO_F08_48(array)}, HALO_F08_UPDATE_ARRAYS,                   \
            &(arguments){__VA_ARGS__, .stream = stream, .like = like, .name = name, .depth = depth}, stat, errmsg)

void halo_f08_grid_update(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_GHOST_PARAMETERS,
                          const halo_f08_descriptor *stream, HALO_F08_OUTCOME_PARAMETERS,
                          const halo_f08_descriptor *like, const halo_f08_int *depth, const halo_f08_descriptor *name) {
    PERFORM(HALO_F08_UPDATE_PLAIN, {width, lo, hi, stencil, axes, memory});
}

void halo_f08_grid_update_like(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_LIKE_PARAMETERS,
                               HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM(HALO_F08_UPDATE_LIKE, {.axes = axes, .memory = memory});
}

void halo_f08_grid_update_reverse(halo_grid *const *grid, HALO_F08_UPDATE_PARAMETERS, HALO_F08_LIKE_PARAMETERS,
                                  const halo_f08_int *op, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM(HALO_F08_UPDATE_REVERSE, {.axes = axes, .memory = memory}, .op = op);
}

void halo_f08_grid_update_begin(halo_grid *const *grid, halo_update **update, HALO_F08_UPDATE_PARAMETERS,
                                HALO_F08_LIKE_PARAMETERS, const halo_f08_int *op, HALO_F08_OUTCOME_PARAMETERS) {
    PERFORM(HALO_F08_UPDATE_BEGIN, {.axes = axes, .memory = memory}, .op = op, .update = update);
}

void halo_f08_grid_update_one(halo_f08_form form, halo_grid *const *grid, halo_update **update,
                              const halo_f08_descriptor *array, HALO_F08_GHOST_PARAMETERS,
                              const halo_f08_descriptor *stream, const halo_f08_descriptor *like,
                              const halo_f08_int *depth, const halo_f08_descriptor *name, const halo_f08_int *op,
                              HALO_F08_OUTCOME_PARAMETERS) {
    const arguments given = {form, {width, lo, hi, stencil, axes, memory}, stream, like, name, depth, op, update};
    perform(*grid, &array, 1, &given, stat, errmsg);
}

void halo_f08_update_end_one(halo_f08_pending_update *update, const halo_f08_descriptor *stream,
                             HALO_F08_OUTCOME_PARAMETERS) {
    halo_f08_enter();
    void *handle;
    halo_status status = HALO_OK;
    if (!*update) {
        halo_f08_refuse("the update has not begun, or has ended");
    } else if (halo_f08_read_stream(stream, &handle)) {
        status = halo_update_end(*update, handle);
        if (status != HALO_ERR_TIMEOUT && status != HALO_ERR_UNSUPPORTED) *update = NULL;
    }
    halo_f08_settle("halo_update_end", status, stat, errmsg);
}

void halo_f08_update_end(halo_f08_pending_update *update, HALO_F08_UPDATE_PARAMETERS, const halo_f08_descriptor *stream,
                         HALO_F08_OUTCOME_PARAMETERS) {
    (void)(const halo_f08_descriptor *const[]){HALO_F08_48(array)};
    halo_f08_update_end_one(update, stream, stat, errmsg);
}
