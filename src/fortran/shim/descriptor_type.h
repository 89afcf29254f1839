/* The descriptor in which a Fortran argument arrives. */
#ifndef HALO_FORTRAN_SHIM_DESCRIPTOR_TYPE_H
#define HALO_FORTRAN_SHIM_DESCRIPTOR_TYPE_H

#include <halo/halo.h>

#include <stdbool.h>

#if HALO_FORTRAN_DESCRIPTORS
#include <halo_fortran_binding.h>
typedef CFI_cdesc_t halo_f08_descriptor;
#else
/* Made by plain.f90, for a compiler that makes none. */
typedef struct {
    void *base_addr; /* NULL, with rank 0, for an absent argument */
    size_t elem_len;
    int rank;
    int type; /* a halo_f08_class */
    struct {
        int64_t extent, sm;
    } dim[1];
} halo_f08_descriptor;
#endif

/* False for an absent argument, and for an array that is not allocated. */
static inline bool halo_f08_present(const halo_f08_descriptor *argument) {
    if (!argument) return false;
    if (argument->base_addr) return true;
    /* An empty array may have any address. */
    for (int axis = 0; axis < argument->rank; axis++)
        if (argument->dim[axis].extent == 0) return true;
    return false;
}

#endif
