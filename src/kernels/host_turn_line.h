/* For host_turn*.c: gathers the elements of one cache line from strided memory, and perhaps negates them. */
#ifndef HALO_KERNELS_HOST_TURN_LINE_H
#define HALO_KERNELS_HOST_TURN_LINE_H

#include "kernels/host_loop.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum { VECTOR = 16 };

typedef uint8_t lanes_1 __attribute__((vector_size(VECTOR)));
typedef uint16_t lanes_2 __attribute__((vector_size(VECTOR)));
typedef uint32_t lanes_4 __attribute__((vector_size(VECTOR)));
typedef uint64_t vector __attribute__((vector_size(VECTOR)));

/* An element becomes (element ^ flip) - borrow. */
typedef struct {
    vector flip, borrow;
} halo_sign;

/* The bits that negation flips. For an integer those are all, and it then adds one. */
static inline vector sign_bits(halo_datatype negated) {
    const halo_type_info *type = halo_datatype_info(negated);
    if (type->kind != HALO_CLASS_REAL && type->kind != HALO_CLASS_COMPLEX) return ~(vector){0};
    const int bits = type->size * (type->kind == HALO_CLASS_COMPLEX ? 4 : 8);
    vector flip = {0};
    for (int bit = bits - 1; bit < 64; bit += bits) flip |= UINT64_C(1) << bit;
    return flip;
}

/* For a type, or for 0, which leaves the elements as they are. */
HALO_INLINE halo_sign sign_of(unsigned char negated) {
    const vector flip = negated ? sign_bits((halo_datatype)negated) : (vector){0};
    return (halo_sign){flip, flip[0] == UINT64_MAX ? flip : (vector){0}};
}

#define DEFINE_LOAD(bits)                                                                                              \
    HALO_INLINE uint##bits##_t load_##bits(const char *from) {                                                         \
        uint##bits##_t value;                                                                                          \
        memcpy(&value, from, sizeof value);                                                                            \
        return value;                                                                                                  \
    }
DEFINE_LOAD(8)
DEFINE_LOAD(16)
DEFINE_LOAD(32)

/* Lists of elements, `step` apart. A vector that is filled lane by lane would go through memory. */
#define TWO(load, k) load(from + (k)*step), load(from + ((k) + 1) * step)
#define FOUR(load, k) TWO(load, k), TWO(load, (k) + 2)
#define EIGHT(load, k) FOUR(load, k), FOUR(load, (k) + 4)
#define SIGNED(lanes, ...) (vector)(((lanes)(__VA_ARGS__) ^ (lanes)sign.flip) - (lanes)sign.borrow)

/* Even from a list, GCC may store the parts and load the whole, which then waits for both. */
#ifdef __x86_64__
HALO_INLINE __m128i gather_8(const char *from, int64_t step) {
    return _mm_unpacklo_epi64(_mm_loadl_epi64((const __m128i *)from), _mm_loadl_epi64((const __m128i *)(from + step)));
}

HALO_INLINE __m128i gather_4(const char *from, int64_t step) {
    __m128i parts[4];
    _Pragma("GCC unroll 4") for (int k = 0; k < 4; k++) parts[k] = _mm_cvtsi32_si128((int)load_32(from + k * step));
    return _mm_unpacklo_epi64(_mm_unpacklo_epi32(parts[0], parts[1]), _mm_unpacklo_epi32(parts[2], parts[3]));
}
#else
DEFINE_LOAD(64)
#define gather_8(from, step)                                                                                           \
    (vector) {                                                                                                         \
        TWO(load_64, 0)                                                                                                \
    }
#define gather_4(from, step)                                                                                           \
    (lanes_4) {                                                                                                        \
        FOUR(load_32, 0)                                                                                               \
    }
#endif

HALO_INLINE vector gather(halo_sign sign, const char *from, int64_t step, int size) {
    switch (size) {
    case 1: return SIGNED(lanes_1, (lanes_1){EIGHT(load_8, 0), EIGHT(load_8, 8)});
    case 2: return SIGNED(lanes_2, (lanes_2){EIGHT(load_16, 0)});
    case 4: return SIGNED(lanes_4, gather_4(from, step));
    case 8: return SIGNED(vector, gather_8(from, step));
    default: break;
    }
    vector whole;
    memcpy(&whole, from, sizeof whole);
    return whole ^ sign.flip;
}

HALO_INLINE void move_element(halo_sign sign, char *to, const char *from, int size) {
    const vector value = gather(sign, from, 0, size);
    memcpy(to, &value, (size_t)size);
}

HALO_INLINE void move_line(halo_sign sign, char *to, const char *from, int64_t step, int size, bool streams) {
    _Pragma("GCC unroll 4") for (int done = 0; done < HALO_CACHE_LINE; done += VECTOR) {
        const vector values = gather(sign, from + done / size * step, step, size);
#ifdef __x86_64__
        if (streams) _mm_stream_si128((__m128i *)(to + done), (__m128i)values);
        if (streams) continue;
#endif
        (void)streams;
        memcpy(to + done, &values, VECTOR);
    }
}

#endif
