/* An exact sum: a fixed-point number that is wide enough for any sum of doubles. Its unit is 2^-1074. */
#ifndef HALO_RUNTIME_AUDIT_EXACT_H
#define HALO_RUNTIME_AUDIT_EXACT_H

#include "core/view.h"

enum {
    HALO_EXACT_DIGITS = 68, /* of 32 bits: the 2098 bits that doubles span, and room for 2^64 terms */
    HALO_EXACT_ONE = 1074   /* the place of the bit that is worth 1 */
};

/* It starts zeroed. After a carry, the sum of up to 2^31 of these is the sum of their words. */
typedef struct {
    int64_t digit[HALO_EXACT_DIGITS];
    int64_t infinities[2], nans; /* those of either sign, positive first */
    int64_t terms;               /* since the last carry */
} halo_exact;

/* Adds `magnitude` times the worth of the bit at `place`, which is at most that of the largest double's last bit. */
void halo_exact_add(halo_exact *sum, bool negative, uint64_t magnitude, int place);

/* Adds the double with these bits. */
void halo_exact_add_double(halo_exact *sum, uint64_t bits);

void halo_exact_carry(halo_exact *sum);

/* Writes the nearest value of a real type, or that of an integer type. False if an integer does not fit. */
bool halo_exact_round(halo_exact sum, halo_datatype type, void *result);

/* The place of the last bit of a double with this exponent field. */
static inline int halo_exact_place(int exponent) {
    return exponent > 0 ? exponent - 1 : 0;
}

#endif
