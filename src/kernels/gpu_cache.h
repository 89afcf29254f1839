/* The kernels that the process has built, by device and source. Any thread may ask. */
#ifndef HALO_KERNELS_GPU_CACHE_H
#define HALO_KERNELS_GPU_CACHE_H

#include "device/device.h"
#include "kernels/gpu_layout.h"

/*
 * The specialised kernel for `layout`, or the table-driven one for NULL. It compiles only what is new to the device.
 * Unless `dump` is empty, the source is written to that folder either way.
 */
halo_status halo_gpu_kernel_get(halo_device *device, const halo_gpu_layout *layout, const char *dump,
                                halo_kernel **kernel);

#endif
