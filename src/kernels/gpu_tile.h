/* Which copies are turned in tiles in shared memory, and in tiles of what extents. */
#ifndef HALO_KERNELS_GPU_TILE_H
#define HALO_KERNELS_GPU_TILE_H

#include <stdint.h>

/* Writes a shape's tile, batch and blocks if its two ends have different fastest axes. Otherwise it changes nothing. */
void halo_gpu_shape_tile(int64_t *shape);

#endif
