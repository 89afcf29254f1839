/*
 * Each copy, and each message in place, is placed on one side of one array, with the layers that it touches there. The
 * bands of a side lie between the places where one of these begins or ends. With a ghost layer at each end of 8 layers:
 *
 *   await side:  [0] the low face     [1 to 8] the four faces round each layer     [9] the high face
 */
#include "runtime/commit/sweep.h"

#include "core/integers.h"
#include "plan/spec/fields.h"

#include <assert.h>
#include <stdlib.h>

enum { NO_MESSAGE = -1, GROUP_BYTES = 128 << 10 /* of an array: it stays in a core's second-level cache */ };

typedef struct {
    int array;
    halo_sweep_side side;
    halo_layers layers;
    halo_copy *copy; /* NULL for a message in place */
    int axis;        /* of the copy, for its layers */
    int message;     /* one that it touches */
    int task;
} placed;

typedef struct {
    const halo_program *program;
    const halo_spec *spec;
    halo_layering *layerings; /* for each array */
    HALO_ARRAY(placed) all;
    halo_pool scratch;

    /* Of the band that is being made. */
    HALO_ARRAY(placed) active;
    HALO_ARRAY(halo_layered_copy) copies;
    HALO_ARRAY(int) messages;
    int *listed_in; /* for each message, the number of the last band that listed it, plus 1 */
} cutter;

halo_status halo_sweep_check(const halo_commit_input *input) {
    const halo_spec *spec = input->spec;
    if (spec->reverse) return HALO_FAIL(HALO_ERR_UNSUPPORTED, "a reverse plan cannot sweep");
    for (int field = 0; field < halo_spec_field_count(spec); field++) {
        if (spec->fields.items[field]->is_source)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is another field's source, so the plan cannot sweep",
                             halo_spec_label(spec, field));
        if (halo_spec_field(spec, field)->kind != HALO_FIELD_GRID)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is on no grid, so the plan cannot sweep",
                             halo_spec_label(spec, field));
    }
    for (const halo_array *array = spec->arrays.items; array < spec->arrays.items + spec->arrays.count; array++) {
        if (array->ignored) continue;
        if (array->view.memory == HALO_MEMORY_DEVICE)
            return HALO_FAIL(HALO_ERR_UNSUPPORTED, "%s is on a device, so the plan cannot sweep",
                             halo_spec_label(spec, array->field));
        if (*input->sweep_axis >= array->view.ndim)
            return HALO_REFUSE("the plan sweeps along axis " HALO_INDEX "%d, but %s has %d axes", *input->sweep_axis,
                               halo_spec_label(spec, array->field), array->view.ndim);
    }
    return HALO_OK;
}

static int message_at(const halo_program *program, const halo_end *end) {
    const int message = end->slot - program->schedule.narrays;
    return message >= 0 && message < program->nmessages ? message : NO_MESSAGE;
}

/* Whether a rank's own copy, cut by the layers that it writes, reads each from the same layer of the same array. */
static bool stays_in_layer(const cutter *c, const placed *own) {
    const halo_copy *copy = own->copy;
    if (copy->nfrom != 1 || copy->from->slot != own->array || c->layerings[own->array].interleaved) return false;
    halo_end from = *copy->from;
    halo_copy other = *copy;
    other.from = &from;
    int axis;
    const halo_layers read = halo_copy_find_layers(&other, &from, &c->layerings[own->array], &axis);
    return read.first == own->layers.first && read.count == own->layers.count &&
           (own->axis < 0 || copy->from->stride[own->axis] == copy->to.stride[own->axis]);
}

static halo_status place_copies(cutter *c, const halo_copy_list *list) {
    const halo_schedule *schedule = &c->program->schedule;
    for (const halo_copy *whole = list->items; whole < list->items + list->count; whole++) {
        halo_copy *copy = halo_pool_copy(&c->scratch, whole, 1, sizeof *copy);
        if (!copy || !(copy->from = halo_pool_copy(&c->scratch, whole->from, (size_t)whole->nfrom, sizeof(halo_end))))
            return HALO_ERR_MEMORY;
        const bool packs = list == &schedule->pack;
        const halo_end *end = packs ? copy->from : &copy->to;
        placed own = {end->slot, packs ? HALO_SIDE_READY : HALO_SIDE_AWAIT, .copy = copy,
                      .message = message_at(c->program, &copy->to)};
        own.layers = halo_copy_find_layers(copy, end, &c->layerings[own.array], &own.axis);
        for (int i = 0; i < copy->nfrom; i++)
            if (message_at(c->program, &copy->from[i]) != NO_MESSAGE)
                own.message = message_at(c->program, &copy->from[i]);
        if (list == &schedule->local && stays_in_layer(c, &own)) own.side = HALO_SIDE_READY;
        HALO_TRY(HALO_PUSH(&c->all, own));
    }
    return HALO_OK;
}

/* A receive in place is on the ready side too: it may land on shared points, which the program is still writing. */
static halo_status place_spans(cutter *c) {
    for (int i = 0; i < c->program->nmessages; i++) {
        const halo_message *message = halo_message_at(&c->program->schedule, i);
        if (message->array < 0) continue;
        placed own = {message->array, HALO_SIDE_READY,
                      halo_layers_of_span(&c->layerings[message->array], message->offset, message->bytes),
                      .message = i};
        HALO_TRY(HALO_PUSH(&c->all, own));
        own.side = HALO_SIDE_AWAIT;
        if (i >= c->program->nsends) HALO_TRY(HALO_PUSH(&c->all, own));
    }
    return HALO_OK;
}

static bool is_swept(const halo_array *array) {
    return !array->ignored && halo_view_count(&array->view) > 0;
}

bool halo_sweep_is_on_slowest_axis(const halo_commit_input *input) {
    const halo_array *array = input->spec->arrays.items, *end = array + input->spec->arrays.count;
    while (array < end && !is_swept(array)) array++;
    return array < end && halo_layering_of(&array->view, *input->sweep_axis).nouter == 0;
}

static halo_status place_all(cutter *c, int axis) {
    const halo_schedule *schedule = &c->program->schedule;
    c->layerings = halo_pool_alloc(&c->scratch, (size_t)schedule->narrays, sizeof *c->layerings);
    if (!c->layerings) return HALO_ERR_MEMORY;
    for (int i = 0; i < schedule->narrays; i++)
        if (is_swept(&c->spec->arrays.items[i]))
            c->layerings[i] = halo_layering_of(&c->spec->arrays.items[i].view, axis);
    HALO_TRY(place_copies(c, &schedule->pack));
    HALO_TRY(place_copies(c, &schedule->local));
    HALO_TRY(place_copies(c, &schedule->unpack));
    return place_spans(c);
}

static halo_status clear(cutter *c, halo_status status) {
    free(c->all.items);
    free(c->active.items);
    free(c->copies.items);
    free(c->messages.items);
    halo_pool_clear(&c->scratch);
    return status;
}

halo_status halo_sweep_find_thick(const halo_commit_input *input, const halo_program *program, bool thick[]) {
    enum { THIN = 4 }; /* at most this share of the layers */
    cutter c = {.program = program, .spec = input->spec};
    const halo_status status = place_all(&c, *input->sweep_axis);
    for (const placed *each = c.all.items; each < c.all.items + c.all.count; each++)
        if (each->message != NO_MESSAGE && THIN * each->layers.count > c.layerings[each->array].count)
            thick[each->message] = true;
    return clear(&c, status);
}

static int by_place(const void *left, const void *right) {
    const placed *a = left, *b = right;
    if (a->array != b->array) return a->array < b->array ? -1 : 1;
    if (a->side != b->side) return a->side < b->side ? -1 : 1;
    return a->layers.first < b->layers.first ? -1 : a->layers.first > b->layers.first;
}

static int by_task(const void *left, const void *right) {
    const placed *a = left, *b = right;
    if (a->task != b->task) return a->task > b->task ? -1 : 1;
    return (uintptr_t)a->copy < (uintptr_t)b->copy ? -1 : a->copy != b->copy;
}

static halo_status list_message(cutter *c, const halo_band *band, int message) {
    if (message == NO_MESSAGE || c->listed_in[message] == band->number + 1) return HALO_OK;
    c->listed_in[message] = band->number + 1;
    return HALO_PUSH(&c->messages, message);
}

static halo_status take_into_band(cutter *c, const halo_band *band, const placed *each, bool interleaved) {
    HALO_TRY(list_message(c, band, each->message));
    if (!each->copy) return HALO_OK;
    for (int i = 0; i < each->copy->nfrom; i++)
        HALO_TRY(list_message(c, band, message_at(c->program, &each->copy->from[i])));
    /* A message that may be lent stays one task. */
    if (each->message != NO_MESSAGE && c->program->routes[each->message].channel->loan.narrays > 0) return HALO_OK;
    return HALO_PUSH(&c->copies,
                     (halo_layered_copy){each->copy, each->axis, interleaved ? 0 : band->first - each->layers.first});
}

static halo_status fill_band(cutter *c, halo_pool *pool, bool interleaved, halo_band *band) {
    const placed *active = c->active.items, *end = active + c->active.count;
    if (c->active.count > 1) qsort(c->active.items, c->active.count, sizeof *active, by_task);
    size_t ntasks = 0;
    for (const placed *each = active; each < end; each++) ntasks += each == active || each->task != each[-1].task;
    if (!(band->parts = halo_pool_alloc(pool, ntasks, sizeof *band->parts))) return HALO_ERR_MEMORY;
    c->messages.count = 0;
    for (const placed *each = active; each < end; each++) {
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
static halo_status advance_to(cutter *c, const placed **next, const placed *stop, int64_t first, int64_t *end) {
    for (; *next < stop && (*next)->layers.first <= first; ++*next) HALO_TRY(HALO_PUSH(&c->active, **next));
    if (*next < stop) *end = halo_int_min(*end, (*next)->layers.first);
    size_t kept = 0;
    for (const placed *each = c->active.items; each < c->active.items + c->active.count; each++) {
        if (each->layers.first + each->layers.count <= first) continue;
        *end = halo_int_min(*end, each->layers.first + each->layers.count);
        c->active.items[kept++] = *each;
    }
    c->active.count = kept;
    return HALO_OK;
}

/* Takes from `*next` all that is placed on one side of one array. */
static halo_status cut_side(cutter *c, halo_pool *pool, halo_sweep_program *sweep, int index, halo_sweep_side side,
                            const placed **next) {
    halo_swept_array *array = &sweep->arrays[index];
    const halo_layers layers = side == HALO_SIDE_READY ? array->own : (halo_layers){0, array->nlayers};
    const placed *stop = *next;
    while (stop < c->all.items + c->all.count && stop->array == index && stop->side == side) stop++;
    halo_band *bands = array->bands[side] = halo_pool_alloc(pool, 4 * (size_t)(stop - *next) + 2, sizeof *bands);
    if (!bands) return HALO_ERR_MEMORY;
    c->active.count = 0;
    for (int64_t first = layers.first, last = first + layers.count; first < last;) {
        halo_band *band = &bands[array->nbands[side]++];
        *band =
            (halo_band){first, last, .number = sweep->nbands++, .shift = array->shift, .first_group = sweep->ngroups};
        HALO_TRY(
            advance_to(c, next, stop, array->interleaved ? 0 : first, array->interleaved ? &(int64_t){0} : &band->end));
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
        count, {low, count - low - high}, c->layerings[index].interleaved, .first_flag = sweep->nlayers};
    sweep->nlayers += count;
    const int64_t bytes = halo_view_count(&array->view) / count * halo_datatype_info(array->view.type)->size;
    int *shift = &sweep->arrays[index].shift;
    while (!c->layerings[index].interleaved && *shift < HALO_MOST_GROUP_SHIFT &&
           bytes <= (getenv("GB") ? atoi(getenv("GB")) << 10 : GROUP_BYTES) >> (*shift + 1))
        ++*shift;
}

static halo_status cut_all(cutter *c, halo_pool *pool, halo_sweep_program *sweep) {
    const halo_program *program = c->program;
    sweep->arrays = halo_pool_alloc(pool, (size_t)program->schedule.narrays, sizeof *sweep->arrays);
    sweep->task_of = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof(int));
    sweep->gates = halo_pool_alloc(pool, (size_t)program->nmessages, sizeof(int));
    c->listed_in = halo_pool_alloc(&c->scratch, (size_t)program->nmessages, sizeof(int));
    if (!sweep->arrays || !sweep->task_of || !sweep->gates || !c->listed_in) return HALO_ERR_MEMORY;
    for (int i = 0; i < program->nmessages; i++) sweep->task_of[i] = HALO_NO_TASK;
    for (int t = 0; t < program->ntasks; t++)
        for (int i = 0; i < program->tasks[t].nmessages; i++) sweep->task_of[program->tasks[t].messages[i]] = t;

    HALO_TRY(place_all(c, sweep->axis));
    for (placed *each = c->all.items; each < c->all.items + c->all.count; each++)
        each->task =
            each->side == HALO_SIDE_READY && each->message != NO_MESSAGE ? sweep->task_of[each->message] : HALO_NO_TASK;
    if (c->all.count > 1) qsort(c->all.items, c->all.count, sizeof(placed), by_place);
    const placed *next = c->all.items;
    for (int i = 0; i < program->schedule.narrays; i++) {
        if (!is_swept(&c->spec->arrays.items[i])) continue;
        measure(c, sweep, i);
        HALO_TRY(cut_side(c, pool, sweep, i, HALO_SIDE_READY, &next));
        HALO_TRY(cut_side(c, pool, sweep, i, HALO_SIDE_AWAIT, &next));
    }
    for (int i = 0; i < program->nsends; i++) assert(sweep->gates[i] > 0);
    return HALO_OK;
}

halo_status halo_sweep_compile(const halo_commit_input *input, halo_program *program) {
    halo_sweep_program *sweep = halo_pool_alloc(&program->pool, 1, sizeof *sweep);
    if (!sweep) return HALO_ERR_MEMORY;
    sweep->axis = *input->sweep_axis;
    program->sweep = sweep;
    cutter c = {.program = program, .spec = input->spec};
    return clear(&c, cut_all(&c, &program->pool, sweep));
}
