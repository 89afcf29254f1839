/* The types that can be exchanged, and the values that verification and time steps write into them. */
#ifndef BENCH_ELEMENTS_H
#define BENCH_ELEMENTS_H

#include "job.h"

typedef struct {
    const char *name;
    halo_datatype type;
    int bytes;
    /* Converts small whole numbers, whose sums are exact in every type or wrap as the type does. */
    void (*store)(void *row, const int32_t values[], int64_t count);
} element_type;

extern const element_type element_types[];
extern const int element_type_count;

/* A predefined type of the same size. */
MPI_Datatype elements_mpi_type(const element_type *type);

/* From 1 to 2^16: small enough that a float holds the sum of 256 copies exactly. */
static inline int32_t elements_value(uint64_t key) {
    return 1 + (int32_t)((key * 0x9e3779b97f4a7c15U) >> 48);
}

/* The number of elements of `row` that differ from `values`. `scratch` has room for a row. */
int64_t elements_count_wrong(const element_type *type, const void *row, const int32_t values[], int64_t count,
                             void *scratch);

/* Rows in planes. Offsets and strides are in bytes. */
typedef struct {
    int64_t offset, row_bytes;
    int64_t count[2], stride[2];
} strip;

/* Calls RUN(bytes), with a constant for the short rows that a hand-written code would specialise. */
#define SWITCH_ON_ROW_BYTES(bytes, RUN)                                                                                \
    switch (bytes) {                                                                                                   \
    case 1: RUN(1); break;                                                                                             \
    case 2: RUN(2); break;                                                                                             \
    case 4: RUN(4); break;                                                                                             \
    case 8: RUN(8); break;                                                                                             \
    case 12: RUN(12); break;                                                                                           \
    case 16: RUN(16); break;                                                                                           \
    case 24: RUN(24); break;                                                                                           \
    case 32: RUN(32); break;                                                                                           \
    case 40: RUN(40); break;                                                                                           \
    case 48: RUN(48); break;                                                                                           \
    case 64: RUN(64); break;                                                                                           \
    default: RUN(bytes);                                                                                               \
    }

/* The stamp after `last`: a byte that, repeated, is an ordinary number of any type. */
unsigned char elements_next_stamp(unsigned char last);
void elements_stamp(char *base, const strip *where, unsigned char stamp);
int64_t elements_count_unstamped(const char *base, const strip *where, unsigned char stamp);

#endif
