/* For integers.f90. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"

#include <inttypes.h>

/* The strides of a dense array are not used, because gfortran 12 may leave them unset. Any other has rank 1. */
static void *element(const halo_f08_descriptor *array, int dense, int64_t index) {
    return dense ? (char *)array->base_addr + index * array->elem_len : (void *)halo_f08_element(array, index);
}

void halo_f08_integers_read(const char *name, halo_f08_class wanted, const halo_f08_descriptor *given, int dense,
                            int64_t count, int64_t values[]) {
    const bool valid = halo_f08_classify(given) == wanted;
    if (!valid) halo_f08_refuse("`%s` must be of type %s", name, wanted == HALO_F08_LOGICAL ? "logical" : "integer");
    for (int64_t i = 0; i < count; i++)
        values[i] = valid ? halo_f08_integer_at(element(given, dense, i), given->elem_len) : 0;
}

void halo_f08_integers_store(const char *name, halo_f08_class wanted, const int64_t values[], int64_t count,
                             const halo_f08_descriptor *variable, int dense) {
    const size_t bytes = variable->elem_len;
    const bool logical = wanted == HALO_F08_LOGICAL;
    if (halo_f08_classify(variable) != wanted || bytes > sizeof(int64_t) || (!logical && bytes < sizeof(int32_t))) {
        halo_f08_refuse("`%s` must be %s", name,
                        logical ? "a logical of at most 64 bits" : "an integer of 32 or 64 bits");
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        if (bytes == sizeof(int64_t) || (values[i] >= INT32_MIN && values[i] <= INT32_MAX))
            halo_f08_store_at(element(variable, dense, i), bytes, values[i]);
        else
            halo_f08_refuse("`%s` is %" PRId64 ", which does not fit in 32 bits", name, values[i]);
    }
}
