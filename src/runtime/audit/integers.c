/*
 * A signed term is made unsigned by adding half of its type's range, which is taken off again for all terms at once.
 * Beside the total of 64-bit terms, which wraps, goes that of their upper halves, which tells how often it has.
 */
#include "runtime/audit/integers.h"

#include "runtime/audit/sheets.h"

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 16, RUN = 1 << 16 };

typedef struct {
    halo_exact *sum;
    int size;
    uint64_t bias;
} adder;

static void add_totals(const adder *self, uint64_t whole, uint64_t upper, int64_t terms) {
    const int shift = self->size == 8 ? 32 : 0;
    halo_exact_add(self->sum, false, whole - (upper << 32), HALO_EXACT_ONE);
    halo_exact_add(self->sum, false, upper, HALO_EXACT_ONE + 32);
    halo_exact_add(self->sum, true, (self->bias >> shift) * (uint64_t)terms, HALO_EXACT_ONE + shift);
}

/* Adds up to RUN terms to the total and to that of the upper halves. Short terms are summed likewise, in 32 bits. */
INLINE void add_run(uint64_t totals[2], const char *data, int64_t count, int size, int64_t stride, uint64_t bias) {
    if (size == 8) {
        uint64_t whole = 0, upper = 0;
        for (int64_t i = 0; i < count; i++) {
            const uint64_t term = halo_load_bits(data + i * stride, size) ^ bias;
            whole += term, upper += term >> 32;
        }
        totals[0] += whole, totals[1] += upper;
        return;
    }
    uint32_t whole = 0, upper = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t term = (uint32_t)halo_load_bits(data + i * stride, size) ^ (uint32_t)bias;
        whole += term, upper += term >> 16;
    }
    totals[0] += ((uint64_t)upper << 16) + (whole - (upper << 16));
}

INLINE void add_rows(const adder *self, halo_sheet sheet, int size, int64_t stride) {
    uint64_t totals[2] = {0};
    int64_t terms = 0;
    for (int64_t row = 0; row < sheet.rows; row++) {
        for (int64_t first = 0; first < sheet.count; first += RUN) {
            const char *data = sheet.data + row * sheet.row_stride + first * stride;
            /* Compilers vectorise a loop most readily if they see that it leaves no remainder. */
            const int64_t count = halo_int_min(RUN, sheet.count - first), even = count & -LANES;
            add_run(totals, data, even, size, stride, self->bias);
            add_run(totals, data + even * stride, count - even, size, stride, self->bias);
            if ((terms += count) < RUN) continue;
            add_totals(self, totals[0], totals[1], terms);
            totals[0] = totals[1] = 0;
            terms = 0;
        }
    }
    add_totals(self, totals[0], totals[1], terms);
}

#define DEFINE_LOOP(name, attributes)                                                                                  \
    static attributes void name(void *user, const halo_sheet *sheet) {                                                 \
        const adder *self = user;                                                                                      \
        switch (sheet->stride == self->size ? self->size : 0) {                                                        \
        case 1: add_rows(self, *sheet, 1, 1); break;                                                                   \
        case 2: add_rows(self, *sheet, 2, 2); break;                                                                   \
        case 4: add_rows(self, *sheet, 4, 4); break;                                                                   \
        case 8: add_rows(self, *sheet, 8, 8); break;                                                                   \
        default: add_rows(self, *sheet, self->size, sheet->stride);                                                    \
        }                                                                                                              \
    }

DEFINE_LOOP(add_portably, )
#ifdef __x86_64__
DEFINE_LOOP(add_by_avx2, __attribute__((target("avx2"))))
#endif

void halo_exact_add_integers(halo_exact *sum, const halo_view *view) {
    const halo_type_info *type = halo_datatype_info(view->type);
    adder self = {sum, type->size, type->kind == HALO_CLASS_SIGNED ? UINT64_C(1) << (8 * type->size - 1) : 0};
    halo_sheet_fn *loop = add_portably;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) loop = add_by_avx2;
#endif
    halo_view_visit_sheets(view, 0, (const uint64_t[HALO_MAX_DIMS]){0}, loop, &self);
}
