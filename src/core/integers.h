#ifndef HALO_CORE_INTEGERS_H
#define HALO_CORE_INTEGERS_H

#include <stdint.h>

/* The greatest common divisor of two numbers that are not negative. */
static inline int64_t halo_int_gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
