/*
 * The bands of a side lie between the places where a copy or a message begins or ends. For 8 layers with a ghost layer
 * at each end, the await side has three:
 *
 *   [0] the low face     [1 to 8] the four faces round each layer     [9] the high face
 */
#include "runtime/commit/bands.h"

#include "core/integers.h"
#include "plan/spec/fields.h"
#include "runtime/commit/placing.h"

#include <assert.h>
#include <stdlib.h>

enum { GROUP_BYTES = 256 << 10 }; /* of an array: it stays in a core's second-level cache */

typedef struct {
    const halo_program *program;
    const halo_spec *spec;
    halo_placing placing;

    /* Of the band that is being made. */
    HALO_ARRAY(halo_placed) active;
    HALO_ARRAY(halo_layered_copy) copies;
    HALO_ARRAY(int) messages;
    int *listed_in; /* for each message, the number of the last band that listed it, plus 1 */
} cutter;

static int by_place(const void *left, const void *right) {
    const halo_placed *a = left, *b = right;
    if (a->array != b->array) return a->array < b->array ? -1 : 1;
    if (a->side != b->side) return a->side < b->side ? -1 : 1;
    return a->layers.first < b->layers.first ? -1 : a->layers.first > b->layers.first;
}

static int by_task(const void *left, const void *right) {
    const halo_placed *a = left, *b = right;
    if (a->task != b->task) return a->task > b->task ? -1 : 1;
    return (uintptr_t)a->copy < (uintptr_t)b->copy ? -1 : a->copy != b->copy;
}

static halo_status list_message(cutter *c, const halo_band *band, int message) {
    if (message == HALO_NO_MESSAGE || c->listed_in[message] == band->number + 1) return HALO_OK;
    c->listed_in[message] = band->number + 1;
    return HALO_PUSH(&c->messages, message);
}

static halo_status take_into_band(cutter *c, const halo_band *band, const halo_placed *each, bool interleaved) {
    HALO_TRY(list_message(c, band, each->message));
    if (!each->copy) return HALO_OK;
    for (int i = 0; i < each->copy->nfrom; i++)
        HALO_TRY(list_message(c, band, halo_end_message(c->program, &each->copy->from[i])));
    /* A message that may be lent stays one task. */
    if (each->message != HALO_NO_MESSAGE && c->program->routes[each->message].channel->loan.narrays > 0) return HALO_OK;
    return HALO_PUSH(&c->copies,
                     (halo_layered_copy){each->copy, each->axis, interleaved ? 0 : band->first - each->layers.first});
}

static halo_status fill_band(cutter *c, halo_pool *pool, bool interleaved, halo_band *band) {
    const halo_placed *active = c->active.items, *end = active + c->active.count;
    if (c->active.count > 1) qsort(c->active.items, c->active.count, sizeof *active, by_task);
    size_t ntasks = 0;
    for (const halo_placed *each = active; each < end; each++) ntasks += each == active || each->task != each[-1].task;
    if (!(band->parts = halo_pool_alloc(pool, ntasks, sizeof *band->parts))) return HALO_ERR_MEMORY;
    c->messages.count = 0;
    for (const halo_placed *each = active; each < end; each++) {
        HALO_TRY(take_into_band(c, band, each, interleaved));
        if (c->copies.count == 0 || (each + 1 < end && each[1].task == each->task)) continue;
        halo_band_part *part = &band->parts[band->nparts++];
        part->task = each->task;
        HALO_TRY(halo_layer_program_create(
            pool, c->copies.items, c->copies.count,
            interleaved ? 1 : halo_int_min(band->end - band->first, (int64_t)1 << band->shift),
            interleaved ? 1 : halo_band_group(band, band->end - 1) + 1, c->program->schedule.narrays, &part->copies));
        c->copies.count = 0;
    }
    band->nmessages = (int)c->messages.count;
    band->messages = halo_pool_copy(pool, c->messages.items, c->messages.count, sizeof(int));
    return band->messages ? HALO_OK : HALO_ERR_MEMORY;
}

/* Makes `active` what touches layer `first`, and lowers `*end` to where that next changes. */
static halo_status advance_to(cutter *c, const halo_placed **next, const halo_placed *stop, int64_t first,
                              int64_t *end) {
    for (; *next < stop && (*next)->layers.first <= first; ++*next) HALO_TRY(HALO_PUSH(&c->active, **next));
    if (*next < stop) *end = halo_int_min(*end, (*next)->layers.first);
    size_t kept = 0;
    for (const halo_placed *each = c->active.items; each < c->active.items + c->active.count; each++) {
        if (each->layers.first + each->layers.count <= first) continue;
        *end = halo_int_min(*end, each->layers.first + each->layers.count);
        c->active.items[kept++] = *each;
    }
    c->active.count = kept;
    return HALO_OK;
}

/* Takes from `*next` all that is placed on one side of one array. */
static halo_status cut_side(cutter *c, halo_pool *pool, halo_sweep_program *sweep, int index, halo_sweep_side side,
                            const halo_placed **next) {
    halo_swept_array *array = &sweep->arrays[index];
    const halo_layers layers = side == HALO_SIDE_READY ? array->own : (halo_layers){0, array->nlayers};
    const halo_placed *stop = *next;
    while (stop < c->placing.all.items + c->placing.all.count && stop->array == index && stop->side == side) stop++;
    halo_band *bands = array->bands[side] = halo_pool_alloc(pool, 4 * (size_t)(stop - *next) + 2, sizeof *bands);
    if (!bands) return HALO_ERR_MEMORY;
    c->active.count = 0;
    for (int64_t first = layers.first, last = first + layers.count; first < last;) {
        halo_band *band = &bands[array->nbands[side]++];
        *band =
            (halo_band){first, last, .number = sweep->nbands++, .shift = array->shift, .first_group = sweep->ngroups};
        HALO_TRY(
            advance_to(c, next, stop, array->interleaved ? 0 : first, array->interleaved ? &(int64_t){0} : &band->end));
        if (c->active.count == 0 && !array->interleaved) band->shift = HALO_MOST_GROUP_SHIFT; /* nothing to move */
        /* What is left over of a band is one of its own, so that the groups of each have one size. */
        if ((band->end - first) >> band->shift > 0) band->end -= (band->end - first) % ((int64_t)1 << band->shift);
        if (side == HALO_SIDE_READY) sweep->ngroups += halo_band_group(band, band->end - 1) + 1;
        HALO_TRY(fill_band(c, pool, array->interleaved, band));
        for (int i = 0; side == HALO_SIDE_READY && i < band->nmessages; i++) sweep->gates[band->messages[i]]++;
        first = band->end;
    }
    sweep->nready_bands += side == HALO_SIDE_READY ? array->nbands[side] : 0;
    *next = stop;
    return HALO_OK;
}

static void measure(const cutter *c, halo_sweep_program *sweep, int index) {
    const halo_array *array = &c->spec->arrays.items[index];
    const halo_grid_field *grid = c->spec->fields.items[array->field]->grid;
    const int axis = sweep->axis;
    const int64_t count = array->view.extent[axis];
    const int low = axis < grid->ndim ? grid->width[0][axis] : 0, high = axis < grid->ndim ? grid->width[1][axis] : 0;
    sweep->arrays[index] = (halo_swept_array){
        count, {low, count - low - high}, c->placing.layerings[index].interleaved, .first_flag = sweep->nlayers};
    sweep->nlayers += count;
    const int64_t bytes = halo_view_count(&array->view) / count * halo_datatype_info(array->view.type)->size;
    int *shift = &sweep->arrays[index].shift;
    while (!c->placing.layerings[index].interleaved && *shift < HALO_MOST_GROUP_SHIFT &&
           bytes <= GROUP_BYTES >> (*shift + 1))
        ++*shift;
}

static halo_status cut_all(cutter *c, halo_pool *pool, halo_sweep_program *sweep) {
    const halo_program *program = c->program;
    sweep->arrays = halo_pool_alloc(pool, (size_t)program->schedule.narrays, sizeof *sweep->arrays);
    sweep->task_of = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof(int));
    sweep->gates = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof(int));
    c->listed_in = halo_pool_alloc(&c->placing.pool, (size_t)program->nmessages, sizeof(int));
    if (!sweep->arrays || !sweep->task_of || !sweep->gates || !c->listed_in) return HALO_ERR_MEMORY;
    for (int i = 0; i < program->nmessages; i++) sweep->task_of[i] = HALO_NO_TASK;
    for (int t = 0; t < program->ntasks; t++)
        for (int i = 0; i < program->tasks[t].nmessages; i++) sweep->task_of[program->tasks[t].messages[i]] = t;

    HALO_TRY(halo_placing_fill(program, c->spec, sweep->axis, &c->placing));
    for (halo_placed *each = c->placing.all.items; each < c->placing.all.items + c->placing.all.count; each++)
        each->task = each->side == HALO_SIDE_READY && each->message != HALO_NO_MESSAGE ? sweep->task_of[each->message]
                                                                                       : HALO_NO_TASK;
    if (c->placing.all.count > 1) qsort(c->placing.all.items, c->placing.all.count, sizeof(halo_placed), by_place);
    const halo_placed *next = c->placing.all.items;
    for (int i = 0; i < program->schedule.narrays; i++) {
        if (!halo_array_has_layers(&c->spec->arrays.items[i])) continue;
        measure(c, sweep, i);
        HALO_TRY(cut_side(c, pool, sweep, i, HALO_SIDE_READY, &next));
        HALO_TRY(cut_side(c, pool, sweep, i, HALO_SIDE_AWAIT, &next));
    }
    for (int i = 0; i < program->nsends; i++) assert(sweep->gates[i] > 0);
    return HALO_OK;
}

halo_status halo_program_make_bands(halo_program *program, const halo_spec *spec, int axis) {
    halo_sweep_program *sweep = halo_pool_alloc(&program->pool, 1, sizeof *sweep);
    if (!sweep) return HALO_ERR_MEMORY;
    sweep->axis = axis;
    program->sweep = sweep;
    cutter c = {.program = program, .spec = spec};
    const halo_status status = cut_all(&c, &program->pool, sweep);
    halo_placing_clear(&c.placing);
    free(c.active.items);
    free(c.copies.items);
    free(c.messages.items);
    return status;
}
