/* For integers.f90. The arrays are contiguous, so their strides, which gfortran 12 may leave unset, are not used. */
#include "fortran/shim/entries.h"

#include "fortran/shim/error.h"

#include <inttypes.h>

void halo_f08_integers_read(const char *name, const halo_f08_descriptor *given, int64_t count, int64_t values[]) {
    const bool valid = halo_f08_classify(given) == HALO_F08_INTEGER;
    if (!valid) halo_f08_refuse("`%s` must be of type integer", name);
    for (int64_t i = 0; i < count; i++)
        values[i] = valid ? halo_f08_integer_at((char *)given->base_addr + i * given->elem_len, given->elem_len) : 0;
}

void halo_f08_integers_store(const char *name, const int64_t values[], int64_t count,
                             const halo_f08_descriptor *variable) {
    if (halo_f08_classify(variable) != HALO_F08_INTEGER || variable->elem_len < sizeof(int32_t)) {
        halo_f08_refuse("`%s` must be an integer of 32 or 64 bits", name);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        if (variable->elem_len == sizeof(int64_t))
            ((int64_t *)variable->base_addr)[i] = values[i];
        else if (values[i] >= INT32_MIN && values[i] <= INT32_MAX)
            ((int32_t *)variable->base_addr)[i] = (int32_t)values[i];
        else
            halo_f08_refuse("`%s` is %" PRId64 ", which does not fit in 32 bits", name, values[i]);
    }
}
