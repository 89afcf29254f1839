/* All of this is integer arithmetic, so no floating-point mode has a say. */
#include "runtime/audit/exact.h"

#include <assert.h>
#include <string.h>

enum { BITS = 32, MOST_TERMS = 1 << 30 };

void halo_exact_carry(halo_exact *sum) {
    int64_t carry = 0;
    for (int i = 0; i < HALO_EXACT_DIGITS - 1; i++) {
        carry += sum->digit[i];
        sum->digit[i] = carry & UINT32_MAX;
        carry >>= BITS;
    }
    sum->digit[HALO_EXACT_DIGITS - 1] += carry;
    sum->terms = 0;
}

void halo_exact_add(halo_exact *sum, bool negative, uint64_t magnitude, int place) {
    assert(place >= 0 && place / BITS + 2 < HALO_EXACT_DIGITS);
    int64_t *digit = &sum->digit[place / BITS];
    const int shift = place % BITS;
    const int64_t sign = negative ? -1 : 1;
    const uint64_t upper = magnitude >> (BITS - shift);
    digit[0] += sign * (int64_t)(magnitude << shift & UINT32_MAX);
    digit[1] += sign * (int64_t)(upper & UINT32_MAX);
    digit[2] += sign * (int64_t)(upper >> BITS);
    if (++sum->terms == MOST_TERMS) halo_exact_carry(sum);
}

void halo_exact_add_double(halo_exact *sum, uint64_t bits) {
    const int exponent = (int)(bits >> 52 & 0x7ff);
    const uint64_t fraction = bits << 12 >> 12;
    if (exponent != 0x7ff)
        halo_exact_add(sum, bits >> 63, fraction | (uint64_t)(exponent > 0) << 52, halo_exact_place(exponent));
    else if (fraction)
        sum->nans++;
    else
        sum->infinities[bits >> 63]++;
}

/* Leaves the magnitude, carried, and says whether the sum was negative. */
static bool take_sign(halo_exact *sum) {
    halo_exact_carry(sum);
    if (sum->digit[HALO_EXACT_DIGITS - 1] >= 0) return false;
    for (int i = 0; i < HALO_EXACT_DIGITS; i++) sum->digit[i] = -sum->digit[i];
    halo_exact_carry(sum);
    return true;
}

/* The place above the highest bit that is set. */
static int length_of(const halo_exact *sum) {
    for (int i = HALO_EXACT_DIGITS - 1; i >= 0; i--)
        if (sum->digit[i]) return i * BITS + 64 - __builtin_clzll((uint64_t)sum->digit[i]);
    return 0;
}

/* The 64 bits from `place` on. */
static uint64_t bits_from(const halo_exact *sum, int place) {
    uint64_t bits = (uint64_t)sum->digit[place / BITS] >> place % BITS;
    for (int i = place / BITS + 1; i < HALO_EXACT_DIGITS && i * BITS - place < 64; i++)
        bits |= (uint64_t)sum->digit[i] << (i * BITS - place);
    return bits;
}

static bool has_bits_below(const halo_exact *sum, int place) {
    int64_t any = sum->digit[place / BITS] & ((INT64_C(1) << place % BITS) - 1);
    for (int i = 0; i < place / BITS; i++) any |= sum->digit[i];
    return any != 0;
}

/* The bits of the nearest IEEE number of `size` bytes. */
static uint64_t round_real(halo_exact *sum, int size) {
    const int fraction = size == 8 ? 52 : size == 4 ? 23 : 10, exponent = 8 * size - 1 - fraction;
    const uint64_t sign = UINT64_C(1) << (8 * size - 1), infinity = ((UINT64_C(1) << exponent) - 1) << fraction;
    if (sum->nans || (sum->infinities[0] && sum->infinities[1])) return infinity | UINT64_C(1) << (fraction - 1);
    if (sum->infinities[0] || sum->infinities[1]) return sum->infinities[0] ? infinity : infinity | sign;

    const bool negative = take_sign(sum);
    const int least = HALO_EXACT_ONE + 2 - (1 << (exponent - 1)) - fraction; /* the place of the smallest number */
    const int length = length_of(sum), last = length - 1 - fraction > least ? length - 1 - fraction : least;
    uint64_t kept = bits_from(sum, last);
    if (last > 0 && bits_from(sum, last - 1) & 1 && (kept & 1 || has_bits_below(sum, last - 1))) kept++;
    /* The leading bit, and a carry out of it, each add one to the exponent. */
    const uint64_t bits = ((uint64_t)(last - least) << fraction) + kept;
    return (bits < infinity ? bits : infinity) | (negative ? sign : 0);
}

static bool to_integer(halo_exact *sum, const halo_type_info *type, uint64_t *bits) {
    const bool negative = take_sign(sum), is_signed = type->kind == HALO_CLASS_SIGNED;
    const uint64_t magnitude = bits_from(sum, HALO_EXACT_ONE), most = UINT64_MAX >> (64 - 8 * type->size + is_signed);
    *bits = negative ? -magnitude : magnitude;
    return length_of(sum) <= HALO_EXACT_ONE + 64 && (is_signed || !negative) && magnitude <= most + negative;
}

bool halo_exact_round(halo_exact sum, halo_datatype type, void *result) {
    const halo_type_info *info = halo_datatype_info(type);
    uint64_t bits;
    if (info->kind == HALO_CLASS_REAL)
        bits = round_real(&sum, info->size);
    else if (!to_integer(&sum, info, &bits))
        return false;
    switch (info->size) {
    case 1: memcpy(result, &(uint8_t){(uint8_t)bits}, 1); break;
    case 2: memcpy(result, &(uint16_t){(uint16_t)bits}, 2); break;
    case 4: memcpy(result, &(uint32_t){(uint32_t)bits}, 4); break;
    default: memcpy(result, &bits, 8);
    }
    return true;
}
