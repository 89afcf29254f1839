#include "plan/ghosts/overlap.h"

#include "plan/ghosts/sources.h"
#include "plan/spec/accesses.h"

#include <stdlib.h>
#include <string.h>

static halo_status add_box(halo_accesses *accesses, int array, const halo_box *box, const int64_t *index,
                           bool written) {
    const halo_copy copy = halo_copy_to(accesses->spec, array, box, index);
    if (halo_box_is_empty(copy.ndim, box)) return HALO_OK;
    return halo_accesses_add(accesses, &copy, &copy.to, written,
                             !written || halo_array_combines(accesses->spec, array));
}

static halo_status add_faces(halo_accesses *accesses, halo_flow flow) {
    for (size_t i = 0; i < accesses->spec->faces[flow].count; i++) {
        const halo_piece piece = halo_face_piece(accesses->spec, &accesses->spec->faces[flow].items[i]);
        HALO_TRY(add_box(accesses, piece.array, &piece.box, piece.index, flow == HALO_FLOW_RECV));
    }
    return HALO_OK;
}

static halo_status add_piece(void *user, const halo_piece *piece, const halo_held *held) {
    (void)held;
    return piece->itself ? HALO_OK : add_box(user, piece->array, &piece->box, NULL, true);
}

static halo_status add_grid_ghosts(halo_accesses *accesses, int field) {
    halo_fill_list fills = {0};
    halo_status status = halo_sources_find(accesses->spec, field, 0, add_piece, accesses, &fills);
    for (size_t i = 0; i < fills.count && status == HALO_OK; i++)
        status = add_box(accesses, fills.items[i].array, &fills.items[i].box, NULL, true);
    free(fills.items);
    return status;
}

static halo_status add_ghosts(halo_accesses *accesses, int field) {
    const halo_spec_entry *entry = accesses->spec->fields.items[field];
    const int first = entry->info.first_array;
    if (!memchr(accesses->suspect + first, true, (size_t)entry->info.narrays)) return HALO_OK;
    if (entry->grid) return add_grid_ghosts(accesses, field);
    if (entry->is_source) return HALO_OK;
    halo_box ghosts;
    halo_view_box(&accesses->spec->arrays.items[first].view, &ghosts);
    ghosts.first[0] = entry->numbering.nowned;
    ghosts.count[0] = entry->numbering.nghosts;
    return add_box(accesses, first, &ghosts, NULL, true);
}

/* The copies of a summed point are asked for one by one, but it is written once. */
static halo_status refuse_unless_summed(void *user, const halo_footprint *written, const halo_footprint *other) {
    return written->staged && written->array == other->array ? HALO_OK : halo_accesses_refuse(user, written, other);
}

static halo_status check_spec(halo_accesses *accesses) {
    HALO_TRY(add_faces(accesses, HALO_FLOW_SEND));
    for (int field = 0; field < halo_spec_field_count(accesses->spec); field++) HALO_TRY(add_ghosts(accesses, field));
    HALO_TRY(add_faces(accesses, HALO_FLOW_RECV));
    return halo_footprints_pair(&accesses->footprints, refuse_unless_summed, accesses);
}

halo_status halo_spec_check_overlap(const halo_spec *spec) {
    if (spec->reverse) return HALO_OK;
    halo_accesses accesses;
    bool any = false;
    halo_status status = halo_accesses_open(&accesses, spec, &any);
    if (any) status = check_spec(&accesses);
    halo_accesses_close(&accesses);
    return status;
}
