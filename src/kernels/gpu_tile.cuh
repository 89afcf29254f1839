// Turns a tile in shared memory. The block's threads number its units in the source's order of axes to read them, and
// in the destination's to write them, so neighbouring threads touch neighbouring bytes at both ends. For a tile of
// 32 x 32, thread 1 reads unit (0, 1) and writes unit (1, 0). gpu_tile.c chooses the tiles.

#ifndef HALO_SHARED
#define HALO_SHARED(type, array, at, store) (*(type *)((char *)(array) + (at)))
#endif

typedef unit tile_memory[HALO_GPU_TILE_BYTES / sizeof(unit)];

// All the shapes of a kernel use this one. A kernel with no tiles has none.
INLINE tile_memory &shared_tile() {
    __shared__ tile_memory memory;
    return memory;
}

INLINE void put(u32 cell, u32 width, unit value) {
    if (width == 16) HALO_SHARED(unit, shared_tile(), cell * 16, true) = value;
    if (width == 8) HALO_SHARED(u64, shared_tile(), cell * 8, true) = value.x;
    if (width == 4) HALO_SHARED(u32, shared_tile(), cell * 4, true) = (u32)value.x;
    if (width == 2) HALO_SHARED(u16, shared_tile(), cell * 2, true) = (u16)value.x;
    if (width == 1) HALO_SHARED(u8, shared_tile(), cell, true) = (u8)value.x;
}

INLINE unit take(u32 cell, u32 width) {
    if (width == 16) return HALO_SHARED(unit, shared_tile(), cell * 16, false);
    if (width == 8) return unit_of(HALO_SHARED(u64, shared_tile(), cell * 8, false), 0);
    if (width == 4) return unit_of(HALO_SHARED(u32, shared_tile(), cell * 4, false), 0);
    if (width == 2) return unit_of(HALO_SHARED(u16, shared_tile(), cell * 2, false), 0);
    return unit_of(HALO_SHARED(u8, shared_tile(), cell, false), 0);
}

struct tile_axis {
    u32 extent; // of the copy
    u64 fields;
    i64 stride; // at one end
};

INLINE u32 field(const tile_axis &axis, u32 number) {
    return (u16)(axis.fields >> 16 * number);
}

// Where a thread's units of a tile are, at one end and in shared memory. Tiles at the copy's edges lack some.
template <u32 Batch>
struct tile_part {
    i64 offset[Batch];
    u32 cell[Batch];
    bool exists[Batch];
};

template <u32 Batch, class Shape>
INLINE tile_part<Batch> locate_in_tile(const Shape &shape, u32 tile, u32 end) {
    tile_part<Batch> part = {};
    UNROLLED for (u32 k = 0; k < Batch; k++) part.exists[k] = batch_unit(threadIdx.x, k, 1) < shape.tile_units;
    i64 corner = 0;
    EACH_PART for (int n = (int)shape.ndim - 1; n >= 0; n--) {
        const tile_axis axis = shape.axis(n, end);
        const u32 extent = field(axis, HALO_TILE_EXTENT), tiles = (axis.extent + extent - 1) / extent;
        const u32 first = tile % tiles * extent;
        tile /= tiles;
        corner += first * axis.stride;
        if (extent == 1) continue;
        UNROLLED for (u32 k = 0; k < Batch; k++) {
            const u32 i = batch_unit(threadIdx.x, k, 1) / field(axis, HALO_TILE_STEP + end) % extent;
            part.exists[k] &= first + i < axis.extent;
            part.offset[k] += i * axis.stride;
            part.cell[k] += i * field(axis, HALO_TILE_PITCH);
        }
    }
    UNROLLED for (u32 k = 0; k < Batch; k++) part.offset[k] = corner + (part.exists[k] ? part.offset[k] : 0);
    return part;
}

// Every thread of the block calls it. A shape has `tile_units`, `ndim`, `width`, axis(), fetch() and deliver().
template <u32 Batch, class Shape>
INLINE void turn_tile(const Shape &shape, u32 tile, char *to, const char *from) {
    const tile_part<Batch> in = locate_in_tile<Batch>(shape, tile, 1);
    unit values[Batch];
    UNROLLED for (u32 k = 0; k < Batch; k++) values[k] = shape.fetch(from + in.offset[k]);
    UNROLLED for (u32 k = 0; k < Batch; k++) {
        if (in.exists[k]) put(in.cell[k], shape.width, values[k]);
    }
    const tile_part<Batch> out = locate_in_tile<Batch>(shape, tile, 0);
    __syncthreads();
    UNROLLED for (u32 k = 0; k < Batch; k++) {
        if (out.exists[k]) shape.deliver(to + out.offset[k], take(out.cell[k], shape.width));
    }
}
