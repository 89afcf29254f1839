/* Fortran's descriptors, and the small arguments that arrive in them. A reader that fails notes why (error.h). */
#ifndef HALO_FORTRAN_SHIM_DESCRIPTOR_H
#define HALO_FORTRAN_SHIM_DESCRIPTOR_H

#include "fortran/shim/parameters.h"

/* As halo_f08_present(), for an argument that is only read, and so may be an expression. */
bool halo_f08_given(const halo_f08_descriptor *argument);

/* The extent of an axis. Some compilers give an empty section a negative one. */
static inline int64_t halo_f08_extent(const halo_f08_descriptor *argument, int axis) {
    return argument->dim[axis].extent > 0 ? argument->dim[axis].extent : 0;
}

/*
 * When gfortran 12 allocates an array in an assignment such as `a = reshape(...)`, it leaves unset the unit that it
 * multiplies every stride by. Such an array is dense. It can be told from a section if no section has that unit.
 */
bool halo_f08_lacks_strides(const halo_f08_descriptor *argument);

/* The elements in a scalar or an array of rank 1, and the address of one. */
int64_t halo_f08_length(const halo_f08_descriptor *argument);
const void *halo_f08_element(const halo_f08_descriptor *argument, int64_t index);

/* Checks that the argument called `name` is an integer, or a list of them, which halo_f08_integer() can read. */
bool halo_f08_check_integers(const char *name, const halo_f08_descriptor *argument);
int64_t halo_f08_integer(const halo_f08_descriptor *argument, int64_t index);

int halo_f08_read_int(const halo_f08_int *argument, int absent);

/* Reads one integer, or one logical, for each of `count` axes. A scalar stands for all. */
bool halo_f08_read_per_axis(const char *name, const halo_f08_descriptor *argument, int count, int values[]);
bool halo_f08_read_flags(const char *name, const halo_f08_descriptor *argument, int count, int values[]);

/* Reads a halo_points for each axis, or a logical that stands for BOTH. */
bool halo_f08_read_points(const char *name, const halo_f08_descriptor *argument, int count, int values[]);

/* Reads a type(c_ptr) or an integer; NULL if absent. */
bool halo_f08_read_stream(const halo_f08_descriptor *argument, void **stream);

#endif
