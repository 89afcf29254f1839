// The frame of a specialised kernel. Its arguments end with the directory of GROUPS groups, so that the number of
// copies of each shape is no part of the source. With BASES_IN_TABLE they do not start with the bases.

INLINE u64 directory(const arguments &args, u32 group, u32 word) {
    return args.words[WORDS - HALO_GROUP_WORDS * (GROUPS - group) + word];
}

INLINE u32 first_block(const arguments &args, u32 group) {
    return low(directory(args, group, 0));
}

// The place of one end of the copy whose places start at `places`. Of a fill, end 1 is the value.
INLINE unit place(const arguments &args, u32 places, u32 end) {
    return HALO_LOAD(unit, args.header.table + (u64)(places + HALO_PLACE_WORDS * end) * 8);
}

INLINE char *start(const arguments &args, u32 places, u32 end) {
    const unit at = place(args, places, end);
    const u32 base = low(at.x);
    return (char *)((BASES_IN_TABLE ? HALO_LOAD(u64, args.header.bases + (u64)base * 8) : args.words[base]) + at.y);
}

// One block's share of a group. Neighbouring threads take neighbouring units, and read all before they write any.
template <class Shape>
INLINE void run(const arguments &args, u32 group) {
    const u32 items = low(directory(args, group, 1)), places = high(directory(args, group, 1));
    const u32 first = (blockIdx.x - first_block(args, group)) * (HALO_GPU_THREADS * Shape::batch) + threadIdx.x;
    if (first >= items) return;
    unit values[Shape::batch];
    char *targets[Shape::batch];
    UNROLLED for (u32 k = 0; k < Shape::batch; k++) {
        const u32 item = batch_item(first, k, items), copy = item / Shape::units;
        targets[k] =
            Shape::read(args, places + copy * Shape::places * HALO_PLACE_WORDS, item % Shape::units, values[k]);
    }
    UNROLLED for (u32 k = 0; k < Shape::batch; k++) {
        if (first + k * HALO_GPU_THREADS < items) store(targets[k], Shape::width, Shape::access, values[k]);
    }
}
