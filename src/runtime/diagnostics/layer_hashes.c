#include "runtime/diagnostics/layer_hashes.h"

#include "core/hash.h"
#include "plan/spec/fields.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t hash_box(uint64_t hash, const halo_view *view, const halo_box *box, const char *at, int axis) {
    if (axis == view->ndim) return halo_hash_bytes(hash, at, (size_t)halo_datatype_info(view->type)->size);
    for (int64_t i = box->first[axis]; i < halo_box_end(box, axis); i++)
        hash = hash_box(hash, view, box, at + i * view->stride[axis], axis + 1);
    return hash;
}

uint64_t halo_layer_hash(const halo_spec *spec, int array, const char *data, int axis, int64_t layer) {
    const halo_array *own = &spec->arrays.items[array];
    const halo_spec_entry *field = spec->fields.items[own->field];
    const int block = array - field->info.first_array;
    const halo_box points = halo_grid_field_points(field->grid, block);
    halo_box box = halo_grid_field_core(field->grid, block);
    for (int a = 0; a < own->view.ndim; a++) {
        box.first[a] = a < field->grid->ndim ? box.first[a] - points.first[a] + field->grid->width[0][a] : 0;
        if (a >= field->grid->ndim) box.count[a] = own->view.extent[a];
    }
    if (layer < box.first[axis] || layer >= halo_box_end(&box, axis)) return 0;
    box.first[axis] = layer;
    box.count[axis] = 1;
    return hash_box(0, &own->view, &box, data, 0);
}

halo_layer_label halo_layer_name(const halo_spec *spec, int array, int64_t layer) {
    const int field = spec->arrays.items[array].field;
    halo_layer_label label;
    (void)snprintf(label.chars, sizeof label.chars, "layer " HALO_INDEX "%" PRId64 " of block " HALO_INDEX "%d of %s",
                   layer, array - halo_spec_field(spec, field)->first_array, halo_spec_label(spec, field));
    return label;
}
