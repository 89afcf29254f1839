#include "plan/spec/accesses.h"

#include "plan/spec/arrays.h"
#include "plan/spec/spec.h"

#include <stdlib.h>
#include <string.h>

static bool has_elements(const halo_array *array) {
    return !array->ignored && array->view.data && halo_view_count(&array->view) > 0;
}

static halo_status suspect_pair(void *user, const halo_footprint *a, const halo_footprint *b) {
    bool *suspect = user;
    if (!(suspect[a->array] && suspect[b->array]) && halo_footprints_overlap(a, b) != HALO_OVERLAP_NO)
        suspect[a->array] = suspect[b->array] = true;
    return HALO_OK;
}

static halo_status mark_suspects(halo_accesses *accesses) {
    const halo_field_kind only_read = accesses->spec->reverse ? HALO_FIELD_RECV : HALO_FIELD_SEND;
    for (int i = 0; i < (int)accesses->spec->arrays.count; i++) {
        const halo_array *array = &accesses->spec->arrays.items[i];
        if (!has_elements(array)) continue;
        halo_footprint footprint = halo_footprint_of_view(&array->view);
        footprint.array = i;
        footprint.written = halo_spec_field(accesses->spec, array->field)->kind != only_read;
        accesses->suspect[i] = footprint.written && halo_footprint_repeats(&footprint) != HALO_OVERLAP_NO;
        HALO_TRY(HALO_PUSH(&accesses->footprints, footprint));
    }
    return halo_footprints_pair(&accesses->footprints, suspect_pair, accesses->suspect);
}

static halo_status add_footprint(halo_accesses *accesses, halo_footprint *footprint, int array, bool written) {
    footprint->array = array;
    footprint->written = written;
    if (written && halo_footprint_repeats(footprint) == HALO_OVERLAP_YES)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "%s is written, but its strides make its own elements overlap",
                         halo_array_label(accesses->spec, array));
    return HALO_PUSH(&accesses->footprints, *footprint);
}

halo_status halo_accesses_add(halo_accesses *accesses, const halo_copy *copy, const halo_end *end, bool written,
                              bool staged) {
    if (end->slot >= (int)accesses->spec->arrays.count || !accesses->suspect[end->slot]) return HALO_OK;
    const int skipped = end->index ? 1 : 0;
    const uint64_t start = (uintptr_t)accesses->spec->arrays.items[end->slot].view.data + (uint64_t)end->offset;
    for (int64_t i = 0; i < (end->index ? halo_int_min(copy->extent[0], accesses->entries) : 1); i++) {
        const uint64_t address = start + (uint64_t)(end->index ? end->index[i] * end->stride[0] : 0);
        halo_footprint footprint =
            halo_footprint_of(address, copy->type, copy->ndim - skipped, copy->extent + skipped, end->stride + skipped);
        footprint.staged = staged;
        HALO_TRY(add_footprint(accesses, &footprint, end->slot, written));
    }
    return HALO_OK;
}

halo_status halo_accesses_refuse(void *user, const halo_footprint *written, const halo_footprint *other) {
    const halo_accesses *accesses = user;
    if (written->staged && other->staged && !other->written) return HALO_OK;
    if (halo_footprints_overlap(written, other) != HALO_OVERLAP_YES) return HALO_OK;
    const halo_array *arrays = accesses->spec->arrays.items;
    if (arrays[written->array].field == arrays[other->array].field)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "%s overlaps itself: elements that it writes, it also %s",
                         halo_array_label(accesses->spec, written->array),
                         other->written ? "writes elsewhere" : "reads");
    return HALO_FAIL(
        HALO_ERR_ARGUMENT,
        "%s and %s overlap: the first writes elements that the second %s. On rank %d their views start at %p and %p",
        halo_array_label(accesses->spec, written->array), halo_array_label(accesses->spec, other->array),
        other->written ? "also writes" : "reads", accesses->spec->rank, arrays[written->array].view.data,
        arrays[other->array].view.data);
}

halo_status halo_accesses_open(halo_accesses *accesses, const halo_spec *spec, bool *any) {
    *accesses = (halo_accesses){.spec = spec, .entries = HALO_FEWEST_ENTRIES};
    if (!(accesses->suspect = halo_calloc(spec->arrays.count, sizeof(bool)))) return HALO_ERR_MEMORY;
    HALO_TRY(mark_suspects(accesses));
    accesses->footprints.count = 0;
    *any = memchr(accesses->suspect, true, spec->arrays.count) != NULL;
    return HALO_OK;
}

void halo_accesses_close(halo_accesses *accesses) {
    free(accesses->suspect);
    free(accesses->footprints.items);
}
