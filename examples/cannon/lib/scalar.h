/* One element of any of the four types, for code that is not written four times. */
#ifndef CANNON_SCALAR_H
#define CANNON_SCALAR_H

#include <halo/halo.h>

#include <stdbool.h>

typedef struct {
    double re, im;
} cannon_scalar;

static inline bool cannon_is_complex(halo_datatype type) {
    return type == HALO_TYPE_C64 || type == HALO_TYPE_C128;
}

static inline bool cannon_is_single(halo_datatype type) {
    return type == HALO_TYPE_F32 || type == HALO_TYPE_C64;
}

static inline bool cannon_is_zero(cannon_scalar x) {
    return x.re == 0 && x.im == 0;
}

static inline cannon_scalar cannon_plus(cannon_scalar x, cannon_scalar y) {
    cannon_scalar sum = {x.re + y.re, x.im + y.im};
    return sum;
}

static inline cannon_scalar cannon_times(cannon_scalar x, cannon_scalar y) {
    cannon_scalar product = {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
    return product;
}

static inline cannon_scalar cannon_get(halo_datatype type, const void *data, int64_t index) {
    const int64_t at = cannon_is_complex(type) ? 2 * index : index;
    const float *singles = (const float *)data;
    const double *doubles = (const double *)data;
    cannon_scalar x = {cannon_is_single(type) ? singles[at] : doubles[at], 0};
    if (cannon_is_complex(type)) x.im = cannon_is_single(type) ? singles[at + 1] : doubles[at + 1];
    return x;
}

/* A real type drops the imaginary part. */
static inline void cannon_set(halo_datatype type, void *data, int64_t index, cannon_scalar x) {
    const int parts = cannon_is_complex(type) ? 2 : 1;
    for (int part = 0; part < parts; part++) {
        const double value = part ? x.im : x.re;
        if (cannon_is_single(type))
            ((float *)data)[parts * index + part] = (float)value;
        else
            ((double *)data)[parts * index + part] = value;
    }
}

/* Room for one element, as BLAS takes its scalars. */
typedef union {
    float singles[2];
    double doubles[2];
} cannon_element;

#endif
