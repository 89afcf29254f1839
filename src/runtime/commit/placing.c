#include "runtime/commit/placing.h"

#include "plan/spec/fields.h"

#include <stdlib.h>

/* Whether a rank's own copy, cut by the layers that it writes, reads each from the same layer of the same array. */
static bool stays_in_layer(const halo_placing *placing, const halo_placed *own) {
    const halo_copy *copy = own->copy;
    if (copy->nfrom != 1 || copy->from->slot != own->array || placing->layerings[own->array].interleaved) return false;
    halo_end from = *copy->from;
    halo_copy other = *copy;
    other.from = &from;
    int axis;
    const halo_layers read = halo_copy_find_layers(&other, &from, &placing->layerings[own->array], &axis);
    return read.first == own->layers.first && read.count == own->layers.count &&
           (own->axis < 0 || copy->from->stride[own->axis] == copy->to.stride[own->axis]);
}

static halo_status place_copies(const halo_program *program, halo_placing *placing, const halo_copy_list *list) {
    const halo_schedule *schedule = &program->schedule;
    for (const halo_copy *whole = list->items; whole < list->items + list->count; whole++) {
        halo_copy *copy = halo_pool_copy(&placing->pool, whole, 1, sizeof *copy);
        if (!copy ||
            !(copy->from = halo_pool_copy(&placing->pool, whole->from, (size_t)whole->nfrom, sizeof(halo_end))))
            return HALO_ERR_MEMORY;
        const bool packs = list == &schedule->pack;
        const halo_end *end = packs ? copy->from : &copy->to;
        halo_placed own = {end->slot, packs ? HALO_SIDE_READY : HALO_SIDE_AWAIT, .copy = copy,
                           .message = halo_end_message(program, &copy->to)};
        own.layers = halo_copy_find_layers(copy, end, &placing->layerings[own.array], &own.axis);
        for (int i = 0; i < copy->nfrom; i++)
            if (halo_end_message(program, &copy->from[i]) != HALO_NO_MESSAGE)
                own.message = halo_end_message(program, &copy->from[i]);
        if (list == &schedule->local && stays_in_layer(placing, &own)) own.side = HALO_SIDE_READY;
        HALO_TRY(HALO_PUSH(&placing->all, own));
    }
    return HALO_OK;
}

/* A receive in place is on the ready side too: it may land on shared points, which the program is still writing. */
static halo_status place_spans(const halo_program *program, halo_placing *placing) {
    for (int i = 0; i < program->nmessages; i++) {
        const halo_message *message = halo_message_at(&program->schedule, i);
        if (message->array < 0) continue;
        halo_placed own = {message->array, HALO_SIDE_READY,
                           halo_layers_of_span(&placing->layerings[message->array], message->offset, message->bytes),
                           .message = i};
        HALO_TRY(HALO_PUSH(&placing->all, own));
        own.side = HALO_SIDE_AWAIT;
        if (i >= program->nsends) HALO_TRY(HALO_PUSH(&placing->all, own));
    }
    return HALO_OK;
}

halo_status halo_placing_fill(const halo_program *program, const halo_spec *spec, int axis, halo_placing *placing) {
    const halo_schedule *schedule = &program->schedule;
    placing->layerings = halo_pool_alloc(&placing->pool, (size_t)schedule->narrays, sizeof *placing->layerings);
    if (!placing->layerings) return HALO_ERR_MEMORY;
    for (int i = 0; i < schedule->narrays; i++)
        if (halo_array_has_layers(&spec->arrays.items[i]))
            placing->layerings[i] = halo_layering_of(&spec->arrays.items[i].view, axis);
    HALO_TRY(place_copies(program, placing, &schedule->pack));
    HALO_TRY(place_copies(program, placing, &schedule->local));
    HALO_TRY(place_copies(program, placing, &schedule->unpack));
    return place_spans(program, placing);
}

void halo_placing_clear(halo_placing *placing) {
    free(placing->all.items);
    halo_pool_clear(&placing->pool);
}
