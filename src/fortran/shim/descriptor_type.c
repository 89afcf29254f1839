#include "fortran/shim/descriptor_type.h"

halo_f08_class halo_f08_classify(const halo_f08_descriptor *argument) {
    const int type = (int)argument->type;
#if HALO_FORTRAN_DESCRIPTORS
    /* Several of these codes are equal, which ones depending on the compiler. */
    static const struct {
        int type;
        halo_f08_class meaning;
    } codes[] = {
        {CFI_type_double, HALO_F08_REAL},
        {CFI_type_float, HALO_F08_REAL},
        {CFI_type_int32_t, HALO_F08_INTEGER},
        {CFI_type_int64_t, HALO_F08_INTEGER},
        {CFI_type_int16_t, HALO_F08_INTEGER},
        {CFI_type_int8_t, HALO_F08_INTEGER},
        {CFI_type_int, HALO_F08_INTEGER},
        {CFI_type_long, HALO_F08_INTEGER},
        {CFI_type_long_long, HALO_F08_INTEGER},
        {CFI_type_short, HALO_F08_INTEGER},
        {CFI_type_signed_char, HALO_F08_INTEGER},
        {CFI_type_double_Complex, HALO_F08_COMPLEX},
        {CFI_type_float_Complex, HALO_F08_COMPLEX},
        {CFI_type_cptr, HALO_F08_ADDRESS},
        {CFI_type_Bool, HALO_F08_LOGICAL},
        /* The standard has no codes for wider logicals; flang uses these. */
        {CFI_type_int_least16_t, HALO_F08_LOGICAL},
        {CFI_type_int_least32_t, HALO_F08_LOGICAL},
        {CFI_type_int_least64_t, HALO_F08_LOGICAL},
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (codes[i].type == type) return codes[i].meaning;
#ifdef CFI_type_Logical
    if ((type & CFI_type_mask) == CFI_type_Logical) return HALO_F08_LOGICAL;
#endif
    return HALO_F08_OTHER;
#else
    return (halo_f08_class)type;
#endif
}

int64_t halo_f08_integer_at(const void *element, size_t bytes) {
    switch (bytes) {
    case 1: return *(const int8_t *)element;
    case 2: return *(const int16_t *)element;
    case 4: return *(const int32_t *)element;
    default: return *(const int64_t *)element;
    }
}

void halo_f08_store_at(void *element, size_t bytes, int64_t value) {
    switch (bytes) {
    case 1: *(int8_t *)element = (int8_t)value; break;
    case 2: *(int16_t *)element = (int16_t)value; break;
    case 4: *(int32_t *)element = (int32_t)value; break;
    default: *(int64_t *)element = value;
    }
}
