/* The arrays of a spec: where their elements lie, and what an exchange may do to them. */
#ifndef HALO_PLAN_SPEC_ARRAYS_H
#define HALO_PLAN_SPEC_ARRAYS_H

#include "plan/spec/fields.h"

/* A view as a box of indices. One without axes counts as one axis of one element. */
int halo_view_box(const halo_view *view, halo_box *box);

/* Lists the axes of a view from the largest stride to the smallest. */
void halo_view_memory_order(const halo_view *view, unsigned char order[HALO_MAX_DIMS]);

const halo_spec_entry *halo_array_entry(const halo_spec *spec, int array);
const char *halo_array_label(const halo_spec *spec, int array);

/* Where a box of an array lies. */
halo_end halo_array_end(const halo_spec *spec, int array, const halo_box *box, const int64_t *index);

/* Moves an end to the first element of a box; and makes it run backwards over `count` elements of an axis. */
halo_end halo_end_advance(halo_end end, int ndim, const halo_box *box);
void halo_end_flip(halo_end *end, int axis, int64_t count);

/* A copy to a box of an array, still without sources. */
halo_copy halo_copy_to(const halo_spec *spec, int array, const halo_box *box, const int64_t *index);

/* Whether what arrives in an array is combined; and whether what leaves it might also be combined into. */
bool halo_array_combines(const halo_spec *spec, int array);
bool halo_array_is_volatile(const halo_spec *spec, int array);

/* From the `data` of `base` to that of `array`, in bytes. */
static inline int64_t halo_array_distance(const halo_spec *spec, int base, int array) {
    return (int64_t)((uintptr_t)spec->arrays.items[array].view.data - (uintptr_t)spec->arrays.items[base].view.data);
}

#endif
