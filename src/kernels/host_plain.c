/* The plain twin of the tuned loops. It also runs the rare copies that have no tuned loop. */
#include "kernels/host_plain.h"

#include <math.h>
#include <string.h>

/* One integer, or one real part of an element, in the low bits. */
typedef uint64_t bits;

static bits load(const char *at, int size) {
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (size) {
    case 1: return memcpy(&one, at, 1), one;
    case 2: return memcpy(&two, at, 2), two;
    case 4: return memcpy(&four, at, 4), four;
    default: return memcpy(&eight, at, 8), eight;
    }
}

static void store(char *at, int size, bits value) {
    switch (size) {
    case 1: memcpy(at, &(uint8_t){(uint8_t)value}, 1); break;
    case 2: memcpy(at, &(uint16_t){(uint16_t)value}, 2); break;
    case 4: memcpy(at, &(uint32_t){(uint32_t)value}, 4); break;
    default: memcpy(at, &value, 8);
    }
}

static double from_half(bits half) {
    const int exponent = (int)(half >> 10 & 31);
    const double fraction = (double)(half & 1023);
    const double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(fraction + 1024, exponent - 25);
    return half & 0x8000 ? -size : size;
}

/* Rounds to nearest, ties to even, in any mode. The value is no NaN. */
static bits to_half(double value) {
    const bits sign = signbit(value) ? 0x8000 : 0;
    const double size = fabs(value);
    if (size >= 65520) return sign | 0x7c00;
    const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    const double scaled = ldexp(size, 10 - exponent), rest = scaled - floor(scaled);
    const bits whole = (bits)scaled;
    return sign | (((bits)(exponent + 14) << 10) + whole + (rest > 0.5 || (rest == 0.5 && whole % 2)));
}

static double to_real(bits value, int size) {
    float single;
    double wide;
    if (size == 2) return from_half(value);
    if (size == 4) return store((char *)&single, 4, value), single;
    return store((char *)&wide, 8, value), wide;
}

/* A double has over twice the digits of the narrower types, so rounding a sum twice is the same as once. */
static bits from_real(double value, int size) {
    if (isnan(value)) return size == 2 ? 0x7e00 : size == 4 ? 0x7fc00000 : 0x7ff8000000000000;
    if (size == 2) return to_half(value);
    return size == 4 ? load((char *)&(float){(float)value}, 4) : load((char *)&value, 8);
}

static bits add_reals(bits a, bits b, int size) {
    const double sum = to_real(a, size) + to_real(b, size);
    /* A sum of halves is exact as a double, so only the sign of a zero could show the mode. */
    return size == 2 && sum == 0 ? a & b & 0x8000 : from_real(sum, size);
}

/* MIN and MAX use no floating point, so that no trap or flush can disturb them. */
static bits combine_reals(halo_op op, bits a, bits b, int size) {
    if (op == HALO_OP_SUM) return add_reals(a, b, size);
    const bits sign = (bits)1 << (8 * size - 1);
    const bits infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
    if ((a & ~sign) > infinity || (b & ~sign) > infinity) return infinity | infinity >> 1;
    const bool below = (a | b) & sign ? a > b : a < b;
    return below == (op == HALO_OP_MIN) ? a : b;
}

static bits combine_integers(halo_op op, bits a, bits b, bits sign) {
    if (op == HALO_OP_SUM) return a + b;
    return ((a ^ sign) < (b ^ sign)) == (op == HALO_OP_MIN) ? a : b;
}

static char *element(const halo_copy *copy, const halo_end *end, char *const base[], const int64_t at[]) {
    int64_t offset = end->offset;
    for (int axis = 0; axis < copy->ndim; axis++)
        offset += (axis == 0 && end->index ? end->index[at[0]] : at[axis]) * end->stride[axis];
    return base[end->slot] + offset;
}

static void write_element(const halo_copy *copy, char *const base[], const int64_t at[]) {
    const halo_type_info *type = halo_datatype_info(copy->type);
    const bool real = type->kind == HALO_CLASS_REAL || type->kind == HALO_CLASS_COMPLEX;
    const int size = type->align;
    const bits top = (bits)1 << (8 * size - 1), mask = top | (top - 1);

    for (int part = 0; part < type->size; part += size) {
        bits result = load((const char *)copy->value + part, size);
        for (int i = 0; i < copy->nfrom; i++) {
            bits value = load(element(copy, &copy->from[i], base, at) + part, size);
            if (copy->from[i].negate) value = real ? value ^ top : (0 - value) & mask;
            result = i == 0 ? value
                     : real ? combine_reals(copy->op, result, value, size)
                            : combine_integers(copy->op, result, value, type->kind == HALO_CLASS_SIGNED ? top : 0);
        }
        const bits added = load((const char *)copy->value + part, size);
        if (copy->adds) result = real ? add_reals(result, added, size) : result + added;
        store(element(copy, &copy->to, base, at) + part, size, result);
    }
}

void halo_host_copy_plain(const halo_copy *copy, char *const base[]) {
    int64_t at[HALO_MAX_DIMS] = {0};
    for (int axis = 0; axis >= 0;) {
        write_element(copy, base, at);
        for (axis = copy->ndim - 1; axis >= 0 && ++at[axis] == copy->extent[axis]; axis--) at[axis] = 0;
    }
}
