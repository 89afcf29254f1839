#include <halo_fortran_binding.h>

int arrives(const CFI_cdesc_t *array, const void *first, int stride, const CFI_cdesc_t *absent,
            const CFI_cdesc_t *text) {
    return array->base_addr == first && array->type == CFI_type_double && array->rank == 2 &&
           array->dim[0].sm == stride && array->dim[1].extent == 2 && !absent && text->elem_len == 7;
}
