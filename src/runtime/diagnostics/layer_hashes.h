/* The layers of a sweep, as the checking mode sees them and as error messages name them. */
#ifndef HALO_RUNTIME_DIAGNOSTICS_LAYER_HASHES_H
#define HALO_RUNTIME_DIAGNOSTICS_LAYER_HASHES_H

#include "plan/spec/spec.h"

/* Of the cells in one layer that no exchange writes. `data` is the array's address. */
uint64_t halo_layer_hash(const halo_spec *spec, int array, const char *data, int axis, int64_t layer);

typedef struct {
    char chars[256];
} halo_layer_label;

/* `layer 5 of block 0 of field 2 ("salt")` */
halo_layer_label halo_layer_name(const halo_spec *spec, int array, int64_t layer);

#endif
