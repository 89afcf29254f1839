/* The descriptor in which a Fortran argument arrives, and the type of its elements. */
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

typedef enum {
    HALO_F08_OTHER,
    HALO_F08_INTEGER,
    HALO_F08_LOGICAL,
    HALO_F08_REAL,
    HALO_F08_COMPLEX,
    HALO_F08_ADDRESS
} halo_f08_class;

/* False for an absent argument, and for an array that is not allocated. */
static inline bool halo_f08_present(const halo_f08_descriptor *argument) {
    if (!argument) return false;
    if (argument->base_addr) return true;
    /* An empty array may have any address. */
    for (int axis = 0; axis < argument->rank; axis++)
        if (argument->dim[axis].extent == 0) return true;
    return false;
}

halo_f08_class halo_f08_classify(const halo_f08_descriptor *argument);

/* An integer or a logical of 1, 2, 4 or 8 bytes. */
int64_t halo_f08_integer_at(const void *element, size_t bytes);
void halo_f08_store_at(void *element, size_t bytes, int64_t value);

#endif
