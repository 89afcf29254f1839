#include "plan/spec/value.h"

#include <assert.h>
#include <string.h>

/* Where the byte of a number that has this significance lies. */
static int byte_at(int significance, int size) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? significance : size - 1 - significance;
}

static halo_value add_integers(halo_value a, const halo_value *b, int size, int carry) {
    for (int i = 0; i < size; i++, carry >>= 8) {
        const int at = byte_at(i, size);
        carry += a.bytes[at] + b->bytes[at];
        a.bytes[at] = (unsigned char)carry;
    }
    return a;
}

halo_value halo_value_negated(halo_value value, halo_datatype type) {
    const halo_type_info *info = halo_datatype_info(type);
    if (info->kind == HALO_CLASS_SIGNED) {
        for (int i = 0; i < info->size; i++) value.bytes[i] ^= 0xff;
        return add_integers(value, &(halo_value){0}, info->size, 1);
    }
    const int part = info->kind == HALO_CLASS_COMPLEX ? info->size / 2 : info->size;
    for (int at = 0; at < info->size; at += part) value.bytes[at + byte_at(part - 1, part)] ^= 0x80;
    return value;
}

#define ADD_REALS(real)                                                                                                \
    for (size_t at = 0; at < (size_t)info->size; at += sizeof(real)) {                                                 \
        real terms[2];                                                                                                 \
        memcpy(&terms[0], a.bytes + at, sizeof(real));                                                                 \
        memcpy(&terms[1], b->bytes + at, sizeof(real));                                                                \
        terms[0] += terms[1];                                                                                          \
        memcpy(a.bytes + at, &terms[0], sizeof(real));                                                                 \
    }

halo_value halo_value_sum(halo_value a, const halo_value *b, halo_datatype type) {
    const halo_type_info *info = halo_datatype_info(type);
    assert(type != HALO_TYPE_F16 && info->kind != HALO_CLASS_NONE && !a.record && !b->record);
    if (info->kind == HALO_CLASS_SIGNED) return add_integers(a, b, info->size, 0);
    if (type == HALO_TYPE_F32 || type == HALO_TYPE_C64) {
        ADD_REALS(float)
    } else {
        ADD_REALS(double)
    }
    return a;
}
