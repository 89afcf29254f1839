/*
 * A floating-point addition is exact unless it raises the flag "inexact". So the terms are added as a plain sum would,
 * in 16 lanes, and the flag is read after each batch. To leave the lanes bits to spare, each double is first cut into
 * its upper 26 bits and the rest, which go to lanes of their own. Those stay exact while their totals are within about
 * 2^26 times their smallest term: 1 + 2^-52 and 2^-20 give 1 + 2^-20 in an upper lane, and 2^-52 in a lower one.
 *
 * If a batch has rounded, the lanes as they were before it go to the exact sum, and it is tried again on empty lanes.
 * If it still rounds, its terms are too far apart. Their significands are then added as integers, in one bin for each
 * sign and exponent.
 */
#include "runtime/audit/reals.h"

#include "core/floats.h"
#include "runtime/audit/sheets.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum { WIDTH = 4, VECTORS = 4, BATCH = 2048, PACKED = 512, BINS = 4096, LONGEST_PAUSE = 32 };

typedef double doubles __attribute__((vector_size(WIDTH * sizeof(double))));
typedef int64_t words __attribute__((vector_size(WIDTH * sizeof(double))));

/* Of complex numbers, the odd lanes hold the imaginary parts. */
typedef struct {
    doubles upper[VECTORS], lower[VECTORS];
} lanes;

/* Rows of WIDTH or more floats or doubles, with no gaps. */
typedef struct {
    const char *data;
    int64_t count, rows, row_stride;
    int size;
} batch;

typedef void batch_fn(lanes *to, const lanes *from, const batch *terms);

typedef struct {
    lanes lanes[2]; /* one holds the sums so far, and the other takes the next try */
    int current;
    batch_fn *add_batch; /* NULL where the flag does not work, as under Valgrind */
    int pause, paused;   /* batches that go straight to the bins after a failure; and those still to go */
    halo_exact *sums;
    int size, parts;
    uint64_t *bins; /* BINS for each part, once they are needed */
    int npacked;
    double *packed; /* PACKED + WIDTH */
} adder;

/* Whether an operation has rounded, or met infinities that cancel, since the last call. */
static bool take_flags(void) {
    __asm__ volatile("" ::: "memory");
#ifdef __x86_64__
    const unsigned flags = _MM_EXCEPT_INEXACT | _MM_EXCEPT_INVALID, state = _mm_getcsr();
    if (state & flags) _mm_setcsr(state & ~flags);
    return state & flags;
#else
    return fetestexcept(FE_INEXACT | FE_INVALID) && (feclearexcept(FE_INEXACT | FE_INVALID), true);
#endif
}

static bool flags_work(void) {
    volatile double one = 1;
    one += 0x1p-60;
    return take_flags();
}

/* Adds the last `count` of the WIDTH terms at `data`. */
INLINE void add_vector(lanes *sums, int vector, const char *data, int size, int64_t count) {
    static const int64_t masks[2 * WIDTH] = {0, 0, 0, 0, -1, -1, -1, -1};
    doubles terms;
    if (size == sizeof(double)) {
        memcpy(&terms, data, sizeof terms);
    } else {
        const float *singles = (const float *)(const void *)data;
        terms = (doubles){singles[0], singles[1], singles[2], singles[3]};
    }
    words mask;
    memcpy(&mask, masks + count, sizeof mask);
    terms = (doubles)((words)terms & mask);
    const doubles upper = size == sizeof(double) ? (doubles)((words)terms & -(INT64_C(1) << 27)) : terms;
    sums->upper[vector] += upper;
    if (size == sizeof(double)) sums->lower[vector] += terms - upper;
}

INLINE void add_rows(lanes *to, const lanes *from, const batch *terms, int size) {
    const int64_t vector = (int64_t)WIDTH * size, rest = terms->count % ((int64_t)VECTORS * WIDTH);
    lanes sums;
#pragma GCC unroll 4
    for (int i = 0; i < VECTORS; i++) sums.upper[i] = from->upper[i], sums.lower[i] = from->lower[i];
    for (int64_t row = 0; row < terms->rows; row++) {
        const char *data = terms->data + row * terms->row_stride;
        for (const char *end = data + (terms->count - rest) * size; data < end; data += VECTORS * vector) {
#pragma GCC unroll 4
            for (int i = 0; i < VECTORS; i++) add_vector(&sums, i, data + i * vector, size, WIDTH);
        }
#pragma GCC unroll 4
        for (int i = 0; i < VECTORS - 1; i++)
            if (rest / WIDTH > i) add_vector(&sums, i, data + i * vector, size, WIDTH);
        if (rest % WIDTH) add_vector(&sums, VECTORS - 1, data + rest * size - vector, size, rest % WIDTH);
    }
#pragma GCC unroll 4
    for (int i = 0; i < VECTORS; i++) to->upper[i] = sums.upper[i], to->lower[i] = sums.lower[i];
}

#define DEFINE_LOOP(name, attributes)                                                                                  \
    static attributes __attribute__((noinline)) void name(lanes *to, const lanes *from, const batch *terms) {          \
        if (terms->size == sizeof(double))                                                                             \
            add_rows(to, from, terms, sizeof(double));                                                                 \
        else                                                                                                           \
            add_rows(to, from, terms, sizeof(float));                                                                  \
    }

DEFINE_LOOP(add_portably, )
#ifdef __x86_64__
DEFINE_LOOP(add_by_avx2, __attribute__((target("avx2"))))
#endif

static batch_fn *choose_loop(void) {
    if (!flags_work()) return NULL;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return add_by_avx2;
#endif
    return add_portably;
}

static void empty_lanes(adder *self) {
    char *data = (char *)&self->lanes[self->current];
    for (size_t i = 0; i < sizeof(lanes) / sizeof(double); i++) {
        const uint64_t bits = halo_load_bits(data + i * sizeof(double), sizeof(double));
        if (bits) halo_exact_add_double(&self->sums[i & (size_t)(self->parts - 1)], bits);
    }
    memset(data, 0, sizeof(lanes));
}

static bool try_lanes(adder *self, const batch *terms) {
    self->add_batch(&self->lanes[!self->current], &self->lanes[self->current], terms);
    if (take_flags()) return false;
    self->current = !self->current;
    return true;
}

static const uint64_t full = UINT64_C(1) << 63;

/* Whether its terms have a leading 1. The other bins always look full, which spares the loop a test. */
static bool is_normal(int bin) {
    return (bin & 0x7ff) != 0 && (bin & 0x7ff) != 0x7ff;
}

static uint64_t *make_bins(int parts) {
    uint64_t *bins = halo_calloc((size_t)parts * BINS, sizeof *bins);
    for (int bin = 0; bins && bin < parts * BINS; bin += BINS / 2) bins[bin] = bins[bin + 0x7ff] = full;
    return bins;
}

static void empty_bin(adder *self, int bin) {
    halo_exact_add(&self->sums[bin / BINS], bin & BINS / 2, self->bins[bin], halo_exact_place(bin & 0x7ff));
    self->bins[bin] = 0;
}

/* For a term whose bin is full. */
static __attribute__((noinline)) void add_to_full_bin(adder *self, int bin, uint64_t bits) {
    if (is_normal(bin)) empty_bin(self, bin);
    halo_exact_add_double(&self->sums[bin / BINS], bits);
}

INLINE void add_to_bins(adder *self, batch terms, int size, int parts) {
    uint64_t *bins = self->bins;
    const uint64_t one = UINT64_C(1) << 52;
    for (int64_t row = 0; row < terms.rows; row++) {
        const char *data = terms.data + row * terms.row_stride;
#pragma GCC unroll 4
        for (int64_t i = 0; i < terms.count; i++) {
            const double term = halo_load_real(data + i * size, size);
            const uint64_t bits = halo_load_bits((const char *)&term, sizeof term);
            const uint64_t bin = (bits >> 52) + (uint64_t)(i & (parts - 1)) * BINS;
            const uint64_t total = bins[bin] + ((bits & (one - 1)) | one);
            if (__builtin_expect(total < full, 1))
                bins[bin] = total;
            else if (bits != 0)
                add_to_full_bin(self, (int)bin, bits);
        }
    }
}

static void add_one_by_one(adder *self, const batch *terms) {
    for (int64_t row = 0; row < terms->rows; row++) {
        for (int64_t i = 0; i < terms->count; i++) {
            const double term = halo_load_real(terms->data + row * terms->row_stride + i * terms->size, terms->size);
            halo_exact_add_double(&self->sums[i % self->parts], halo_load_bits((const char *)&term, sizeof term));
        }
    }
}

/* A few terms are not worth the clearing and the search of the bins. */
static void add_wide(adder *self, const batch *terms) {
    if (!self->bins && terms->rows * terms->count >= PACKED) self->bins = make_bins(self->parts);
    if (!self->bins)
        add_one_by_one(self, terms);
    else if (terms->size == sizeof(double) && self->parts == 1)
        add_to_bins(self, *terms, sizeof(double), 1);
    else
        add_to_bins(self, *terms, terms->size, self->parts);
    (void)take_flags();
}

static void add_batch(adder *self, const batch *terms) {
    if (self->add_batch && self->paused == 0) {
        if (try_lanes(self, terms) || (empty_lanes(self), try_lanes(self, terms))) {
            self->pause = 0;
            return;
        }
        self->paused = self->pause + 1;
        if (self->pause < LONGEST_PAUSE) self->pause = 2 * self->pause + 1;
    }
    if (self->paused > 0) self->paused--;
    add_wide(self, terms);
}

static void add_packed(adder *self) {
    memset(self->packed + self->npacked, 0, WIDTH * sizeof(double));
    const int count = self->npacked > WIDTH ? self->npacked : WIDTH;
    add_batch(self, &(batch){(const char *)self->packed, count, 1, 0, sizeof(double)});
    self->npacked = 0;
}

/* For halves, and for rows that are short or have gaps. */
INLINE void pack(adder *self, halo_sheet sheet, int size, int parts) {
    int count = self->npacked;
    for (int64_t row = 0; row < sheet.rows; row++) {
        for (int64_t i = 0; i < sheet.count; i++) {
            const char *data = sheet.data + row * sheet.row_stride + i * sheet.stride;
            self->packed[count++] = halo_load_real(data, size);
            if (parts == 2) self->packed[count++] = halo_load_real(data + size, size);
            if (count == PACKED) self->npacked = count, add_packed(self), count = 0;
        }
    }
    self->npacked = count;
}

static void add_sheet(void *user, const halo_sheet *sheet) {
    adder *self = user;
    const int64_t length = sheet->count * self->parts;
    if (sheet->stride != (int64_t)self->size * self->parts || length < WIDTH || self->size == 2) {
        if (self->size == sizeof(double) && self->parts == 1)
            pack(self, *sheet, sizeof(double), 1);
        else
            pack(self, *sheet, self->size, self->parts);
        return;
    }
    const int64_t rows = halo_int_max(1, BATCH / length);
    for (int64_t row = 0; row < sheet->rows; row += rows) {
        batch terms = {.rows = halo_int_min(rows, sheet->rows - row), sheet->row_stride, self->size};
        for (int64_t done = 0; done < length; done += terms.count) {
            terms.data = sheet->data + row * sheet->row_stride + done * self->size;
            terms.count = length - done < BATCH + WIDTH ? length - done : BATCH;
            add_batch(self, &terms);
        }
    }
}

void halo_exact_add_reals(halo_exact sums[2], const halo_view *view) {
    const halo_float_state floats = halo_floats_enter(HALO_ROUND_NEAREST);
    (void)take_flags();
    const halo_type_info *type = halo_datatype_info(view->type);
    const int parts = type->kind == HALO_CLASS_COMPLEX ? 2 : 1;
    double packed[PACKED + WIDTH];
    adder self = {
        .packed = packed, .add_batch = choose_loop(), .sums = sums, .size = type->size / parts, .parts = parts};
    halo_view_visit_sheets(view, 0, (const uint64_t[HALO_MAX_DIMS]){0}, add_sheet, &self);
    if (self.npacked > 0) add_packed(&self);
    empty_lanes(&self);
    for (int bin = 0; self.bins && bin < parts * BINS; bin++)
        if (self.bins[bin] && is_normal(bin)) empty_bin(&self, bin);
    free(self.bins);
    halo_floats_leave(floats);
}
