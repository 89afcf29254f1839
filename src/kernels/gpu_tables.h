/* What a program keeps in device memory: its table, and the bases if they are too many to be arguments. */
#ifndef HALO_KERNELS_GPU_TABLES_H
#define HALO_KERNELS_GPU_TABLES_H

#include "device/device.h"
#include "kernels/gpu_layout.h"

/* Swapped arrays and ring slots make the bases alternate among a few sets. So many stay on the device. */
enum { HALO_GPU_BASE_SETS = 16 };

typedef struct {
    halo_device *device;
    char *resident; /* on the device: the table, then the sets */
    char *staging;  /* pinned: the sets, as they are on the device once their uploads have run */
    size_t table_bytes, set_bytes;
    uint64_t clock;
    struct {
        halo_event *uploaded;
        uint64_t used; /* by the clock; 0 if it holds nothing */
    } sets[HALO_GPU_BASE_SETS];
} halo_gpu_tables;

/* Uploads the table, and waits for that. Clear it after a failure too. */
halo_status halo_gpu_tables_init(halo_gpu_tables *tables, halo_device *device, const halo_gpu_layout *layout,
                                 bool with_bases, void *stream);

/*
 * Where work that is next put on `stream` finds these addresses. A set that is not on the device is uploaded in
 * stream order. The host waits only if the set that it replaces, the longest unused, has yet to be uploaded.
 */
halo_status halo_gpu_tables_place_bases(halo_gpu_tables *tables, const uint64_t addresses[], void *stream,
                                        const char **bases);

/* It may wait for the whole device. A zeroed one is allowed. */
void halo_gpu_tables_clear(halo_gpu_tables *tables);

#endif
