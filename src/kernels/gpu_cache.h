/* The kernels that the process has built, by device and source. Any thread may ask. */
#ifndef HALO_KERNELS_GPU_CACHE_H
#define HALO_KERNELS_GPU_CACHE_H

#include "device/device.h"
#include "kernels/gpu_layout.h"

/* A kernel that a program needs. It starts zeroed. */
typedef struct {
    halo_device *device;
    bool specialised;
    halo_kernel *loaded; /* or NULL */
    char *source;        /* only until it is loaded */
} halo_gpu_kernel;

/*
 * Asks for the specialised kernel of `layout`, or the table-driven one for NULL. It is loaded at once if the device
 * has it. Unless `dump` is empty, the source is written to that folder either way. Clear it after a failure too.
 */
halo_status halo_gpu_kernel_init(halo_gpu_kernel *kernel, halo_device *device, const halo_gpu_layout *layout,
                                 const char *dump);

/* Loads it, unless the device has it by now: from `code`, which is left as it is, or for NULL from its source. */
halo_status halo_gpu_kernel_load(halo_gpu_kernel *kernel, const halo_code *code);

void halo_gpu_kernel_clear(halo_gpu_kernel *kernel);

#endif
