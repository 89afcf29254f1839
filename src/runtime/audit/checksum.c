#include "runtime/audit/checksum.h"

enum { PATCH = HALO_MAX_DIMS, IMAGINARY }; /* these count as further axes */

typedef struct {
    int size;
    uint64_t total;
} checksum;

static uint64_t step_of(int axis) {
    return halo_scramble((uint64_t)axis + 1) | 1;
}

static inline __attribute__((always_inline)) uint64_t add_words(const halo_sheet *sheet, int size) {
    uint64_t total = 0;
    for (int64_t row = 0; row < sheet->rows; row++) {
        const char *data = sheet->data + row * sheet->row_stride;
        uint64_t key = sheet->key + (uint64_t)row * sheet->row_step;
        for (int64_t i = 0; i < sheet->count; i++, key += sheet->step) {
            const uint64_t bits = halo_load_bits(data + i * sheet->stride, size);
            total += halo_scramble(bits + key) & -(uint64_t)(bits != 0);
        }
    }
    return total;
}

static void add_sheet(void *user, const halo_sheet *sheet) {
    checksum *self = user;
    switch (self->size) {
    case 1: self->total += add_words(sheet, 1); break;
    case 2: self->total += add_words(sheet, 2); break;
    case 4: self->total += add_words(sheet, 4); break;
    default: self->total += add_words(sheet, 8);
    }
}

uint64_t halo_checksum_of(const halo_view *view, int patch, const int64_t first[]) {
    uint64_t steps[HALO_MAX_DIMS] = {0}, key = ((uint64_t)patch + 1) * step_of(PATCH);
    for (int axis = 0; axis < view->ndim; axis++) {
        steps[axis] = step_of(axis);
        key += (uint64_t)first[axis] * steps[axis];
    }
    const halo_type_info *type = halo_datatype_info(view->type);
    const int parts = type->kind == HALO_CLASS_COMPLEX ? 2 : 1;
    checksum self = {type->size / parts, 0};
    halo_view part = *view;
    for (int i = 0; i < parts; i++, key += step_of(IMAGINARY), part.data = (char *)part.data + self.size)
        halo_view_visit_sheets(&part, key, steps, add_sheet, &self);
    return self.total;
}
