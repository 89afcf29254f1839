/* Loops that add rows of floats or doubles to their destination, which is nearly all that reverse plans do. */
#include "kernels/host_loop.h"

#include <math.h>
#include <string.h>

/* Adds `bytes` bytes as one vector, and turns any NaN into the one that the copy record names. */
#define DEFINE_ADD(real, integer, quiet_nan, bytes)                                                                    \
    HALO_INLINE void add_##real##_##bytes(char *to, const char *from) {                                                \
        typedef real values __attribute__((vector_size(bytes)));                                                       \
        typedef integer masks __attribute__((vector_size(bytes)));                                                     \
        values sum, term;                                                                                              \
        memcpy(&sum, to, bytes);                                                                                       \
        memcpy(&term, from, bytes);                                                                                    \
        term = sum += term;                                                                                            \
        const masks is_nan = (masks)(sum != term), result = ((masks)sum & ~is_nan) | (is_nan & (quiet_nan));           \
        memcpy(to, &result, bytes);                                                                                    \
    }
#define DEFINE_ADDS(bytes)                                                                                             \
    DEFINE_ADD(float, int32_t, 0x7fc00000, bytes)                                                                      \
    DEFINE_ADD(double, int64_t, 0x7ff8000000000000, bytes)                                                             \
    HALO_INLINE void add_##bytes(char *to, const char *from, bool doubles) {                                           \
        doubles ? add_double_##bytes(to, from) : add_float_##bytes(to, from);                                          \
    }
DEFINE_ADD(float, int32_t, 0x7fc00000, 4)
DEFINE_ADDS(8)
DEFINE_ADDS(16)
DEFINE_ADDS(32)

HALO_INLINE void add_32_as(char *to, const char *from, bool doubles, bool wide) {
    if (wide) {
        add_32(to, from, doubles);
    } else {
        add_16(to, from, doubles);
        add_16(to + 16, from + 16, doubles);
    }
}

HALO_INLINE void add_row(char *to, const char *from, int64_t row, const int64_t ahead[2], bool doubles, bool wide) {
    int64_t done = 0;
    for (; done + HALO_CACHE_LINE <= row; done += HALO_CACHE_LINE) {
        halo_prefetch_write(to + done + ahead[0]);
        halo_prefetch_read(from + done + ahead[1]);
        add_32_as(to + done, from + done, doubles, wide);
        add_32_as(to + done + 32, from + done + 32, doubles, wide);
    }
    halo_prefetch_write(to + ahead[0] + row - 1);
    halo_prefetch_read(from + ahead[1] + row - 1);
    if (row & 32) add_32_as(to + done, from + done, doubles, wide), done += 32;
    if (row & 16) add_16(to + done, from + done, doubles), done += 16;
    if (row & 8) add_8(to + done, from + done, doubles), done += 8;
    if (row & 4 && !doubles) add_float_4(to + done, from + done);
}

HALO_INLINE void sweep_rows(const halo_sweep *sweep, char *const base[], int64_t row, bool pair, bool doubles,
                            bool wide) {
    char *to_first = halo_sweep_end(sweep, base, 0);
    const char *from_first = halo_sweep_end(sweep, base, 1);
    const int64_t count = sweep->count[1], to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    const ptrdiff_t to_second = pair ? halo_sweep_end(sweep, base, 2) - to_first : 0,
                    from_second = pair ? halo_sweep_end(sweep, base, 3) - from_first : 0;
    /* As in a pair of moves, the low face asks for its last byte and the high face for its first. */
    const int64_t to_back = pair && to_second < 0 ? row - 1 : 0, from_back = pair && from_second < 0 ? row - 1 : 0;
    const int64_t ahead[] = {sweep->ahead[0] - to_back, sweep->ahead[1] - from_back};
    const int64_t second_ahead[] = {sweep->ahead[0] - (row - 1 - to_back), sweep->ahead[1] - (row - 1 - from_back)};
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = to_first + j * sweep->stride[0][0];
        const char *from = from_first + j * sweep->stride[1][0];
        for (int64_t i = 0; i < count; i++, to += to_step, from += from_step) {
            add_row(to, from, row, ahead, doubles, wide);
            if (pair) add_row(to + to_second, from + from_second, row, second_ahead, doubles, wide);
        }
    }
}

HALO_INLINE void sweep_any_row(const halo_sweep *sweep, char *const base[], bool pair, bool doubles, bool wide) {
    const int64_t size = doubles ? 8 : 4;
    if (sweep->row == size)
        sweep_rows(sweep, base, size, pair, doubles, wide);
    else if (sweep->row == 2 * size)
        sweep_rows(sweep, base, 2 * size, pair, doubles, wide);
    else if (sweep->row == 3 * size)
        sweep_rows(sweep, base, 3 * size, pair, doubles, wide);
    else
        sweep_rows(sweep, base, sweep->row, pair, doubles, wide);
}

/* Strips of a few columns use each line of a turned source up while it is in cache: see host_turn.c. */
HALO_INLINE void sweep_strips(const halo_sweep *sweep, char *const base[], bool doubles) {
    enum { COLUMNS = 16 };
    halo_sweep strip = *sweep;
    strip.ahead[0] = 8 * sweep->stride[0][0];
    strip.ahead[1] = 2 * HALO_CACHE_LINE;
    for (int64_t left = sweep->count[1]; left > 0; left -= COLUMNS) {
        strip.count[1] = left < COLUMNS ? left : COLUMNS;
        sweep_any_row(&strip, base, false, doubles, false);
        for (int end = 0; end < 2; end++) strip.origins.offset[end] += COLUMNS * sweep->stride[end][1];
    }
}

static void turned_floats(const halo_sweep *sweep, char *const base[]) {
    sweep_strips(sweep, base, false);
}

static void turned_doubles(const halo_sweep *sweep, char *const base[]) {
    sweep_strips(sweep, base, true);
}

halo_loop *halo_loop_for_turned_add(halo_datatype type) {
    return type == HALO_TYPE_F64 || type == HALO_TYPE_C128 ? turned_doubles : turned_floats;
}

#define DEFINE_LOOP(attributes, name, pair, doubles, wide)                                                             \
    attributes static void name(const halo_sweep *sweep, char *const base[]) {                                         \
        sweep_any_row(sweep, base, pair, doubles, wide);                                                               \
    }
#define DEFINE_LOOPS(attributes, name, wide)                                                                           \
    DEFINE_LOOP(attributes, name##_floats, false, false, wide)                                                         \
    DEFINE_LOOP(attributes, name##_doubles, false, true, wide)                                                         \
    DEFINE_LOOP(attributes, name##_float_pairs, true, false, wide)                                                     \
    DEFINE_LOOP(attributes, name##_double_pairs, true, true, wide)                                                     \
    static halo_loop *const name[2][2] = {{name##_floats, name##_doubles}, {name##_float_pairs, name##_double_pairs}};

DEFINE_LOOPS(, portable, false)
#ifdef __x86_64__
DEFINE_LOOPS(__attribute__((target("avx2"))), avx2, true)
#endif

halo_loop *halo_loop_for_add(halo_datatype type, bool pair) {
    const bool doubles = type == HALO_TYPE_F64 || type == HALO_TYPE_C128;
    if (!doubles && type != HALO_TYPE_F32 && type != HALO_TYPE_C64) return NULL;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return avx2[pair][doubles];
#endif
    return portable[pair][doubles];
}

HALO_INLINE char *element(const halo_copy *copy, const halo_end *end, char *const base[], const int64_t at[]) {
    char *place = base[end->slot] + end->offset;
    for (int axis = 0; axis < copy->ndim; axis++) place += at[axis] * end->stride[axis];
    return place;
}

/* A block of a row is summed aside, since the destination may be any of the sources. */
#define DEFINE_SUM(real)                                                                                               \
    static void sum_##real##s(const halo_copy *copy, char *const base[]) {                                             \
        enum { BLOCK = 64 };                                                                                           \
        const int last = copy->ndim - 1;                                                                               \
        int64_t at[HALO_MAX_DIMS] = {0};                                                                               \
        for (int axis = 0; axis >= 0;) {                                                                               \
            const int64_t length = copy->extent[last] - at[last] < BLOCK ? copy->extent[last] - at[last] : BLOCK;      \
            real sums[BLOCK], term;                                                                                    \
            const halo_end *end = copy->from;                                                                          \
            do {                                                                                                       \
                const char *from = element(copy, end, base, at);                                                       \
                for (int64_t i = 0; i < length; i++) {                                                                 \
                    memcpy(&term, from + i * end->stride[last], sizeof term);                                          \
                    if (end->negate) term = -term;                                                                     \
                    sums[i] = end == copy->from ? term : sums[i] + term;                                               \
                }                                                                                                      \
            } while (++end < copy->from + copy->nfrom);                                                                \
            memcpy(&term, copy->value, sizeof term);                                                                   \
            for (int64_t i = 0; copy->adds && i < length; i++) sums[i] += term;                                        \
            char *to = element(copy, &copy->to, base, at);                                                             \
            for (int64_t i = 0; i < length; i++)                                                                       \
                memcpy(to + i * copy->to.stride[last], &(real){isnan(sums[i]) ? NAN : sums[i]}, sizeof term);          \
            at[last] += length - 1;                                                                                    \
            for (axis = last; axis >= 0 && ++at[axis] == copy->extent[axis]; axis--) at[axis] = 0;                     \
        }                                                                                                              \
    }
DEFINE_SUM(float)
DEFINE_SUM(double)

halo_copy_fn *halo_loop_for_sum(halo_datatype type) {
    return type == HALO_TYPE_F64 ? sum_doubles : type == HALO_TYPE_F32 ? sum_floats : NULL;
}
