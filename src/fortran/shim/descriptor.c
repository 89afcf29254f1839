#include "fortran/shim/descriptor.h"

#include "fortran/shim/error.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* gfortran 16 puts the value of a scalar expression where its address belongs. No variable lies in the first pages. */
static bool is_value(const halo_f08_descriptor *argument) {
    if (!HALO_FORTRAN_LOSES_EXPRESSIONS || !argument || argument->rank != 0) return false;
    const halo_f08_class given = halo_f08_classify(argument);
    return (given == HALO_F08_INTEGER || given == HALO_F08_LOGICAL) && (intptr_t)argument->base_addr < 65536;
}

bool halo_f08_given(const halo_f08_descriptor *argument) {
    if (!is_value(argument)) return halo_f08_present(argument);
    return halo_f08_refuse("this gfortran cannot pass an expression, such as `n + 1`, as a width, an axis, a count, a "
                           "stream or an array: assign it to a variable first");
}

bool halo_f08_lacks_strides(const halo_f08_descriptor *argument) {
    if (argument->rank == 0) return false;
    const int64_t unit = argument->dim[0].sm, least = (int64_t)argument->elem_len, most = INT64_C(1) << 40;
    if ((unit >= least && unit < most) || (unit <= -least && unit > -most)) return false;
    uint64_t stride = (uint64_t)unit;
    for (int axis = 0; axis < argument->rank; axis++) {
        if ((uint64_t)argument->dim[axis].sm != stride) return false;
        stride *= (uint64_t)halo_f08_extent(argument, axis);
    }
    return true;
}

int64_t halo_f08_length(const halo_f08_descriptor *argument) {
    return argument->rank == 0 ? 1 : halo_f08_extent(argument, 0);
}

const void *halo_f08_element(const halo_f08_descriptor *argument, int64_t index) {
    if (argument->rank == 0) return argument->base_addr;
    const int64_t stride = halo_f08_lacks_strides(argument) ? (int64_t)argument->elem_len : argument->dim[0].sm;
    return (const char *)argument->base_addr + index * stride;
}

static bool check_list(const char *name, const halo_f08_descriptor *argument, halo_f08_class wanted) {
    if (!halo_f08_given(argument)) return halo_f08_refuse("`%s` is absent or not allocated", name);
    if (argument->rank > 1) return halo_f08_refuse("`%s` has rank %d, not 0 or 1", name, (int)argument->rank);
    if (halo_f08_classify(argument) == wanted) return true;
    return halo_f08_refuse("`%s` must be of type %s", name, wanted == HALO_F08_LOGICAL ? "logical" : "integer");
}

bool halo_f08_check_integers(const char *name, const halo_f08_descriptor *argument) {
    return check_list(name, argument, HALO_F08_INTEGER);
}

int64_t halo_f08_integer(const halo_f08_descriptor *argument, int64_t index) {
    return halo_f08_integer_at(halo_f08_element(argument, index), argument->elem_len);
}

static bool check_count(const char *name, const halo_f08_descriptor *argument, int count) {
    if (argument->rank == 0 || halo_f08_length(argument) == count) return true;
    return halo_f08_refuse("`%s` has %" PRId64 " elements, but needs %d, one for each axis", name,
                           halo_f08_length(argument), count);
}

bool halo_f08_read_per_axis(const char *name, const halo_f08_descriptor *argument, int count, int values[]) {
    if (!halo_f08_check_integers(name, argument) || !check_count(name, argument, count)) return false;
    for (int axis = 0; axis < count; axis++) {
        const int64_t value = halo_f08_integer(argument, axis);
        if (value < INT_MIN || value > INT_MAX)
            return halo_f08_refuse("`%s` holds %" PRId64 ", which is out of range", name, value);
        values[axis] = (int)value;
    }
    return true;
}

int halo_f08_read_int(const halo_f08_int *argument, int absent) {
    int value = absent;
    if (argument) memcpy(&value, argument, sizeof value);
    return value;
}

bool halo_f08_read_flags(const char *name, const halo_f08_descriptor *argument, int count, int values[]) {
    if (!check_list(name, argument, HALO_F08_LOGICAL) || !check_count(name, argument, count)) return false;
    for (int axis = 0; axis < count; axis++) values[axis] = halo_f08_integer(argument, axis) != 0;
    return true;
}

bool halo_f08_read_points(const char *name, const halo_f08_descriptor *argument, int count, int values[]) {
    const bool integers = halo_f08_given(argument) && halo_f08_classify(argument) == HALO_F08_INTEGER;
    return (integers ? halo_f08_read_per_axis : halo_f08_read_flags)(name, argument, count, values);
}

bool halo_f08_read_stream(const halo_f08_descriptor *argument, void **stream) {
    *stream = NULL;
    if (!halo_f08_given(argument)) return !is_value(argument);
    const halo_f08_class given = halo_f08_classify(argument);
    /* To some compilers a c_ptr is a derived type like any other. */
    const bool address = (given == HALO_F08_ADDRESS || given == HALO_F08_OTHER) && argument->elem_len == sizeof *stream;
    if (argument->rank != 0 || (!address && given != HALO_F08_INTEGER))
        return halo_f08_refuse("`stream` must be one type(c_ptr) or one integer");
    const intptr_t bits = (intptr_t)halo_f08_integer(argument, 0);
    memcpy(stream, &bits, sizeof *stream);
    return true;
}
