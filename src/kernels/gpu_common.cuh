// What both kinds of kernel share: access to memory, and arithmetic. WORDS is the number of words in the arguments.
// A specialised kernel passes constants for widths and types, which leaves one branch of each function.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define METHOD __device__ __forceinline__
#define INLINE static METHOD

// GLOBAL tells the compiler which kind of memory an address is in.
#if defined(__HIPCC_RTC__)
typedef u64 unit __attribute__((ext_vector_type(2)));
#define GLOBAL(type, pointer) ((__attribute__((address_space(1))) type *)(pointer))
#elif defined(__CUDACC_RTC__)
typedef ulonglong2 unit;
INLINE const char *in_global_memory(const char *pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
#define GLOBAL(type, pointer) ((type *)in_global_memory(pointer))
#else
struct alignas(16) unit {
    u64 x, y;
};
#define GLOBAL(type, pointer) ((type *)(pointer))
#endif

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#else
#define UNROLLED
#define ROLLED
#endif

// Unless told how few blocks at a time will do, NVRTC may spill registers to make room for more.
#if defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
#define BOUNDS __launch_bounds__(HALO_GPU_THREADS, SPECIALISED ? 1 : 4)
#else
#define BOUNDS __launch_bounds__(HALO_GPU_THREADS)
#endif

// For loops over the parts of a unit or the axes of a tile, whose length only a specialised kernel knows.
#if SPECIALISED
#define EACH_PART UNROLLED
#else
#define EACH_PART ROLLED
#endif

#ifndef HALO_LOAD
#define HALO_LOAD(type, pointer) (*GLOBAL(const type, pointer))
#endif
#ifndef HALO_STORE
#define HALO_STORE(type, pointer, value) (*GLOBAL(type, pointer) = (value))
#endif

// A base with its top bit set names the cell that holds it: see halo_gpu_indirect().
INLINE u64 resolve(u64 base) {
    return (i64)base < 0 ? HALO_LOAD(u64, (const char *)(base << 1 >> 1)) : base;
}

struct arguments {
    halo_gpu_header header;
    u64 words[WORDS];
};

INLINE u32 low(u64 word) {
    return (u32)word;
}

INLINE u32 high(u64 word) {
    return (u32)(word >> 32);
}

INLINE unit unit_of(u64 x, u64 y) {
    unit value;
    value.x = x;
    value.y = y;
    return value;
}

// A thread works on one copy of its group, so it reads that copy's places once. It starts at unit `first`.
struct share {
    u32 copy, first;
};

// `block` counts from the group's first. The last four are words of the shape, and `ways` is 1 or 2.
INLINE share share_of(u32 block, u32 units, u32 batch, u32 ways, u32 blocks) {
    const u32 paired = ways - 1, member = threadIdx.x & paired;
    if (blocks)
        return {block / blocks * ways + member, (block % blocks * batch * HALO_GPU_THREADS + threadIdx.x) >> paired};
    const u32 item = (block * HALO_GPU_THREADS + threadIdx.x) >> paired;
    return {item / units * ways + member, item % units};
}

// A thread's unit k. It may lie beyond the copy's end.
INLINE u32 batch_unit(u32 first, u32 k, u32 ways) {
    return first + k * (HALO_GPU_THREADS >> (ways - 1));
}

// Beyond the end a thread reads its first unit again, so that reading needs no branch.
INLINE u32 unit_to_read(u32 first, u32 k, u32 ways, u32 units) {
    return batch_unit(first, k, ways) < units ? batch_unit(first, k, ways) : first;
}

// Memory. A unit of `width` bytes is read or written `access` bytes at a time.

INLINE unit load(const char *from, u32 width, u32 access) {
    if (access == 16) return HALO_LOAD(unit, from);
    if (access == 8) return unit_of(HALO_LOAD(u64, from), width == 16 ? HALO_LOAD(u64, from + 8) : 0);
    u64 x = 0, y = 0;
    EACH_PART for (u32 at = 0; at < width; at += access) {
        const u32 part = access == 4   ? HALO_LOAD(u32, from + at)
                         : access == 2 ? HALO_LOAD(u16, from + at)
                                       : HALO_LOAD(u8, from + at);
        const u64 placed = (u64)part << 8 * (at % 8);
        x |= at < 8 ? placed : 0;
        y |= at < 8 ? 0 : placed;
    }
    return unit_of(x, y);
}

INLINE void store(char *to, u32 width, u32 access, unit value) {
    if (access == 16) {
        HALO_STORE(unit, to, value);
    } else if (access == 8) {
        HALO_STORE(u64, to, value.x);
        if (width == 16) HALO_STORE(u64, to + 8, value.y);
    } else {
        const u64 x = value.x, y = value.y;
        EACH_PART for (u32 at = 0; at < width; at += access) {
            const u32 part = low((at < 8 ? x : y) >> 8 * (at % 8));
            if (access == 4) HALO_STORE(u32, to + at, part);
            if (access == 2) HALO_STORE(u16, to + at, (u16)part);
            if (access == 1) HALO_STORE(u8, to + at, (u8)part);
        }
    }
}

// Arithmetic, on numbers of `bits` bits in the low end of a word. Only a sum of reals uses floating point.

template <class To, class From>
INLINE To bit_cast(From value) {
    union {
        From from;
        To to;
    } both;
    both.from = value;
    return both.to;
}

INLINE float half_to_float(u32 half) {
    const u32 size = half & 0x7fff;
    u32 bits = (size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000);
    if (size < 0x400) bits = bit_cast<u32>((float)size * (1.0f / 16777216.0f));
    return bit_cast<float>(bits | (half & 0x8000) << 16);
}

// A float has over twice the digits of a half, so rounding twice is as good as once; subnormal sums are exact.
INLINE u32 add_halves(u32 a, u32 b) {
    const u32 bits = bit_cast<u32>(half_to_float(a) + half_to_float(b));
    const u32 sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
    if (size > 0x7f800000) return 0x7e00;
    if (size >= 0x477ff000) return sign | 0x7c00;
    if (size < 0x38800000) return sign | (u32)(bit_cast<float>(size) * 16777216.0f);
    return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
}

// A GPU has no modes, so this corrects the nearest sum. What that lost is exactly the smaller term, less the part of it
// that went in: 1 + 1e-30 is 1 and loses 1e-30, so rounding up takes the next real. An overflow loses an infinity.
template <class Real, class Bits>
INLINE Bits add_in_mode(u32 mode, Bits infinity, Bits a, Bits b) {
    if (mode == 0) return bit_cast<Bits>(bit_cast<Real>(a) + bit_cast<Real>(b));
    const Bits sign = ~(~(Bits)0 >> 1);
    if ((mode & HALO_MODE_FLUSH_TERMS) && !(a & infinity)) a &= sign;
    if ((mode & HALO_MODE_FLUSH_TERMS) && !(b & infinity)) b &= sign;
    const Bits larger = (a & ~sign) < (b & ~sign) ? b : a, smaller = a ^ b ^ larger;
    const Real nearest = bit_cast<Real>(a) + bit_cast<Real>(b);
    const Real lost = bit_cast<Real>(smaller) - (nearest - bit_cast<Real>(larger));
    Bits sum = bit_cast<Bits>(nearest);
    const u32 direction = mode & (HALO_MODE_DOWN | HALO_MODE_UP);
    if (direction != 0 && (larger & ~sign) < infinity && lost != 0) {
        const bool outward = direction == (nearest < 0 ? HALO_MODE_DOWN : HALO_MODE_UP);
        const bool fell_short = (lost < 0) == (nearest < 0);
        if (outward == fell_short) sum = outward ? sum + 1 : sum - 1;
    }
    if (direction == HALO_MODE_DOWN && nearest == 0) sum = (a | b) & sign;
    return (mode & HALO_MODE_FLUSH_RESULTS) && !(sum & infinity) ? sum & sign : sum;
}

INLINE u64 add_reals(u32 mode, u32 bits, u64 a, u64 b) {
    if (bits == 16) return add_halves(low(a), low(b));
    if (bits == 32) return add_in_mode<float, u32>(mode, 0x7f800000, low(a), low(b));
    return add_in_mode<double, u64>(mode, 0x7ff0000000000000, a, b);
}

// An unsigned integer that sorts as the number does, with -0 below +0.
INLINE u64 rank_of(u32 number, u64 sign, u64 value) {
    if (number == HALO_NUMBER_UNSIGNED) return value;
    return number == HALO_NUMBER_REAL && (value & sign) ? ~value & (sign - 1) : value ^ sign;
}

INLINE u64 combine_numbers(u32 mode, u32 step, u32 number, u32 bits, u64 a, u64 b) {
    const u64 sign = 1ULL << (bits - 1);
    const bool below = rank_of(number, sign, a) < rank_of(number, sign, b);
    const u64 chosen = below == (step == HALO_STEP_MIN) ? a : b;
    if (number != HALO_NUMBER_REAL) return step == HALO_STEP_SUM ? a + b : chosen;

    const u64 infinity = bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
    const u64 quiet_nan = infinity | infinity >> 1;
    if (step != HALO_STEP_SUM) return (a & ~sign) > infinity || (b & ~sign) > infinity ? quiet_nan : chosen;
    const u64 sum = add_reals(mode, bits, a, b);
    return (sum & ~sign) > infinity ? quiet_nan : sum;
}

// Words of narrow numbers stay loops, to keep the compiler's time short.
INLINE u64 combine_words(u32 mode, u32 step, u32 number, u32 bits, u32 width, u64 a, u64 b) {
    if (bits == 64) return combine_numbers(mode, step, number, 64, a, b);
    const u64 mask = (1ULL << bits) - 1;
    u64 word = 0;
    ROLLED for (u32 at = 0; at < 8 * width; at += bits) {
        word |= (combine_numbers(mode, step, number, bits, a >> at & mask, b >> at & mask) & mask) << at;
    }
    return word;
}

INLINE unit combine(u32 mode, u32 step, u32 number, u32 bits, u32 width, unit a, unit b) {
    return unit_of(combine_words(mode, step, number, bits, width < 8 ? width : 8, a.x, b.x),
                   width == 16 ? combine_words(mode, step, number, bits, 8, a.y, b.y) : 0);
}

// All the numbers of a word at once. With their top bits held apart, no borrow crosses from one to the next.
INLINE u64 negate_word(u32 number, u32 bits, u64 word) {
    const u64 signs = bits == 8    ? 0x8080808080808080
                      : bits == 16 ? 0x8000800080008000
                      : bits == 32 ? 0x8000000080000000
                                   : 0x8000000000000000;
    return number == HALO_NUMBER_REAL ? word ^ signs : (signs - (word & ~signs)) ^ (~word & signs);
}

INLINE unit negate(u32 number, u32 bits, unit value) {
    return unit_of(negate_word(number, bits, value.x), negate_word(number, bits, value.y));
}
