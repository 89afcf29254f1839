/* Loops that combine or negate rows. A complex number is two reals here. */
#include "kernels/host_loop.h"

#include <math.h>

HALO_INLINE char *row_of(const halo_sweep *sweep, char *const at[], int end, int64_t j, int64_t i, bool indexed) {
    return at[end] + j * sweep->stride[end][0] +
           (indexed && sweep->index[end] ? sweep->index[end][i] : i) * sweep->stride[end][1];
}

/* The array may hold any type of this size, such as a Fortran logical, so the accesses must not assume one. */
#define DEFINE_LOOP(name, element, result)                                                                             \
    HALO_INLINE void name##_rows(const halo_sweep *shared, char *const base[], int64_t length, bool indexed) {         \
        typedef __typeof__(element) __attribute__((may_alias)) value;                                                  \
        const halo_sweep own = *shared, *sweep = &own;                                                                 \
        char *const at[] = {halo_sweep_end(sweep, base, 0), halo_sweep_end(sweep, base, 1),                            \
                            halo_sweep_end(sweep, base, 2)};                                                           \
        for (int64_t j = 0; j < sweep->count[0]; j++)                                                                  \
            for (int64_t i = 0; i < sweep->count[1]; i++) {                                                            \
                value *to = (value *)row_of(sweep, at, 0, j, i, indexed);                                              \
                const value *first = (const value *)row_of(sweep, at, 1, j, i, indexed);                               \
                const value *second = (const value *)row_of(sweep, at, 2, j, i, indexed);                              \
                halo_prefetch_write((char *)to + sweep->ahead[0]);                                                     \
                halo_prefetch_read((const char *)second + sweep->ahead[2]);                                            \
                INDEPENDENT for (int64_t k = 0; k < length; k++) {                                                     \
                    const value a = first[k], b = second[k];                                                           \
                    (void)b;                                                                                           \
                    to[k] = (value)(result);                                                                           \
                }                                                                                                      \
            }                                                                                                          \
    }                                                                                                                  \
    static void name(const halo_sweep *sweep, char *const base[]) {                                                    \
        const int64_t length = sweep->row / (int64_t)sizeof(element);                                                  \
        if (sweep->index[0] || sweep->index[1] || sweep->index[2])                                                     \
            length == 1 ? name##_rows(sweep, base, 1, true) : name##_rows(sweep, base, length, true);                  \
        else if (length <= 2)                                                                                          \
            length == 1 ? name##_rows(sweep, base, 1, false) : name##_rows(sweep, base, 2, false);                     \
        else                                                                                                           \
            length == 3 ? name##_rows(sweep, base, 3, false) : name##_rows(sweep, base, length, false);                \
    }

/* A source is either the destination itself or apart from it, so the elements of a row may be done together. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define DEFINE_INTEGER(bits)                                                                                           \
    DEFINE_LOOP(sum_##bits, uint##bits##_t, a + b)                                                                     \
    DEFINE_LOOP(negate_##bits, uint##bits##_t, 0 - a)
#define DEFINE_ORDER(name, element)                                                                                    \
    DEFINE_LOOP(min_##name, element, a < b ? a : b)                                                                    \
    DEFINE_LOOP(max_##name, element, a < b ? b : a)
/* MIN and MAX compare reals as integers, which no trap or flush can disturb. A key sorts as its real does. */
#define DEFINE_REAL(bits, real, infinity)                                                                              \
    HALO_INLINE int##bits##_t choose_f##bits(int##bits##_t a, int##bits##_t b, bool least) {                           \
        const int##bits##_t size = INT##bits##_MAX, key_a = a < 0 ? a ^ size : a, key_b = b < 0 ? b ^ size : b;        \
        const bool any_nan = ((a & size) > (infinity)) | ((b & size) > (infinity));                                    \
        return any_nan ? (infinity) | (infinity) >> 1 : (key_a < key_b) == least ? a : b;                              \
    }                                                                                                                  \
    DEFINE_LOOP(sum_f##bits, real, isnan(a + b) ? NAN : a + b)                                                         \
    DEFINE_LOOP(min_f##bits, int##bits##_t, choose_f##bits(a, b, true))                                                \
    DEFINE_LOOP(max_f##bits, int##bits##_t, choose_f##bits(a, b, false))
#define DEFINE_SIGN(bits) DEFINE_LOOP(negate_f##bits, uint##bits##_t, a ^ (uint##bits##_t)1 << ((bits)-1))

DEFINE_INTEGER(8)
DEFINE_INTEGER(16)
DEFINE_INTEGER(32)
DEFINE_INTEGER(64)
DEFINE_ORDER(i32, int32_t)
DEFINE_ORDER(i64, int64_t)
DEFINE_REAL(32, float, 0x7f800000)
DEFINE_REAL(64, double, 0x7ff0000000000000)
DEFINE_SIGN(16)
DEFINE_SIGN(32)
DEFINE_SIGN(64)

enum { NEGATE };

/* By type, then by NEGATE or a halo_op. */
static halo_loop *const loops[HALO_TYPE_C128 + 1][HALO_OP_MAX + 1] = {
    [HALO_TYPE_I8] = {negate_8, sum_8},
    [HALO_TYPE_I16] = {negate_16, sum_16},
    [HALO_TYPE_I32] = {negate_32, sum_32, min_i32, max_i32},
    [HALO_TYPE_I64] = {negate_64, sum_64, min_i64, max_i64},
    [HALO_TYPE_U8] = {negate_8, sum_8},
    [HALO_TYPE_U16] = {negate_16, sum_16},
    [HALO_TYPE_U32] = {negate_32, sum_32},
    [HALO_TYPE_U64] = {negate_64, sum_64},
    [HALO_TYPE_F16] = {negate_f16},
    [HALO_TYPE_F32] = {negate_f32, sum_f32, min_f32, max_f32},
    [HALO_TYPE_F64] = {negate_f64, sum_f64, min_f64, max_f64},
    [HALO_TYPE_C64] = {negate_f32, sum_f32},
    [HALO_TYPE_C128] = {negate_f64, sum_f64},
};

halo_loop *halo_loop_for_combine(halo_datatype type, halo_op op) {
    return loops[type][op];
}

halo_loop *halo_loop_for_negate(halo_datatype type) {
    return loops[type][NEGATE];
}
