#include "elements.h"

#include <string.h>

/* The parts of a complex number differ, so that a copy which swaps or drops one is seen. */
#define DEFINE_STORE(name, type, parts)                                                                                \
    static void store_##name(void *row, const int32_t values[], int64_t count) {                                       \
        for (int64_t i = 0; i < count; i++)                                                                            \
            for (int part = 0; part < (parts); part++)                                                                 \
                ((type *)row)[i * (parts) + part] = (type)(part ? -2 * values[i] : values[i]);                         \
    }

DEFINE_STORE(8, uint8_t, 1)
DEFINE_STORE(16, uint16_t, 1)
DEFINE_STORE(32, int32_t, 1)
DEFINE_STORE(64, int64_t, 1)
DEFINE_STORE(f32, float, 1)
DEFINE_STORE(f64, double, 1)
DEFINE_STORE(c64, float, 2)
DEFINE_STORE(c128, double, 2)

const element_type element_types[] = {
    {"f64", HALO_TYPE_F64, 8, store_f64}, {"f32", HALO_TYPE_F32, 4, store_f32},
    {"c64", HALO_TYPE_C64, 8, store_c64}, {"c128", HALO_TYPE_C128, 16, store_c128},
    {"i8", HALO_TYPE_I8, 1, store_8},     {"i16", HALO_TYPE_I16, 2, store_16},
    {"i32", HALO_TYPE_I32, 4, store_32},  {"i64", HALO_TYPE_I64, 8, store_64},
};
const int element_type_count = LENGTH(element_types);

MPI_Datatype elements_mpi_type(const element_type *type) {
    switch (type->bytes) {
    case 1: return MPI_INT8_T;
    case 2: return MPI_INT16_T;
    case 4: return MPI_FLOAT;
    case 8: return MPI_DOUBLE;
    default: return MPI_C_DOUBLE_COMPLEX;
    }
}

int64_t elements_count_wrong(const element_type *type, const void *row, const int32_t values[], int64_t count,
                             void *scratch) {
    type->store(scratch, values, count);
    if (memcmp(row, scratch, count * type->bytes) == 0) return 0;
    int64_t wrong = 0;
    for (int64_t at = 0; at < count * type->bytes; at += type->bytes)
        wrong += memcmp((const char *)row + at, (const char *)scratch + at, type->bytes) != 0;
    return wrong;
}

unsigned char elements_next_stamp(unsigned char last) {
    return (unsigned char)(0x20 + (last + 1) % 0x20);
}

/* Plain loads and stores, as a stencil's are: memset may bypass the cache. */
static inline int64_t sweep(char *base, const strip *where, unsigned char stamp, size_t word, bool writes) {
    const strip s = *where;
    const uint64_t pattern = stamp * 0x0101010101010101U;
    int64_t differing = 0;
    for (int64_t plane = 0; plane < s.count[1]; plane++)
        for (int64_t row = 0; row < s.count[0]; row++) {
            char *at = base + s.offset + plane * s.stride[1] + row * s.stride[0];
            for (const char *end = at + s.row_bytes; at < end; at += word) {
                if (writes)
                    memcpy(at, &pattern, word);
                else
                    differing += memcmp(at, &pattern, word) != 0;
            }
        }
    return differing;
}

static inline int64_t sweep_widest(char *base, const strip *where, unsigned char stamp, bool writes) {
    if (where->row_bytes % 8 == 0) return sweep(base, where, stamp, 8, writes);
    if (where->row_bytes % 4 == 0) return sweep(base, where, stamp, 4, writes);
    return sweep(base, where, stamp, 1, writes);
}

void elements_stamp(char *base, const strip *where, unsigned char stamp) {
    (void)sweep_widest(base, where, stamp, true);
}

int64_t elements_count_unstamped(const char *base, const strip *where, unsigned char stamp) {
    return sweep_widest((char *)base, where, stamp, false);
}
