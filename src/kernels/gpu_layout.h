/* From a list of copies to the table of gpu_format.h. It needs no device. */
#ifndef HALO_KERNELS_GPU_LAYOUT_H
#define HALO_KERNELS_GPU_LAYOUT_H

#include "kernels/gpu_shape.h"

/* A slot that the list uses. Kernels number only these, in the order of first use. */
typedef struct {
    int slot;
    int alignment; /* what a specialised kernel needs of its address */
} halo_gpu_base;

typedef struct {
    HALO_ARRAY(int64_t) table;
    HALO_ARRAY(halo_gpu_base) bases;
    uint32_t ngroups, blocks;
} halo_gpu_layout;

/* Groups are sorted by shape, so their order does not depend on that of the copies. Clear it after a failure too. */
halo_status halo_gpu_layout_init(halo_gpu_layout *layout, const halo_copy copies[], size_t count);
void halo_gpu_layout_clear(halo_gpu_layout *layout);

static inline const int64_t *halo_gpu_layout_shape(const halo_gpu_layout *layout, size_t group) {
    return layout->table.items + ((uint64_t)layout->table.items[HALO_GROUP_WORDS * group] >> 32);
}

#endif
