// The frame of a specialised kernel. Its arguments end with the directory of GROUPS groups, so that the number of
// copies of each shape is no part of the source. With BASES_IN_TABLE they do not start with the bases.

INLINE u64 directory(const arguments &args, u32 group, u32 word) {
    return args.words[WORDS - HALO_GROUP_WORDS * (GROUPS - group) + word];
}

INLINE u32 first_block(const arguments &args, u32 group) {
    return low(directory(args, group, 0));
}

// The place of one end of the copy whose places start at `places`. A value follows the last source.
INLINE unit place(const arguments &args, u32 places, u32 end) {
    return HALO_LOAD(unit, args.header.table + (u64)(places + HALO_PLACE_WORDS * end) * 8);
}

INLINE char *start(const arguments &args, u32 places, u32 end) {
    const unit at = place(args, places, end);
    const u32 base = low(at.x);
    const u64 word = BASES_IN_TABLE ? HALO_LOAD(u64, args.header.bases + (u64)base * 8) : args.words[base];
    return (char *)(resolve(word) + at.y);
}

// The position of the places of one copy of a group.
template <class Shape>
INLINE u32 places_of(const arguments &args, u32 group, u32 copy) {
    return high(directory(args, group, 1)) + copy * Shape::places * HALO_PLACE_WORDS;
}

// One block's share of a group. Neighbouring threads take neighbouring units, and read all before they write any.
template <class Shape>
INLINE void run(const arguments &args, u32 group) {
    const share own =
        share_of(blockIdx.x - first_block(args, group), Shape::units, Shape::batch, Shape::ways, Shape::blocks);
    if (Shape::blocks ? own.first >= Shape::units : own.copy >= low(directory(args, group, 1))) return;
    const Shape copy(args, places_of<Shape>(args, group, own.copy));
    unit values[Shape::batch];
    char *targets[Shape::batch];
    UNROLLED for (u32 k = 0; k < Shape::batch; k++) {
        targets[k] = copy.read(args, unit_to_read(own.first, k, Shape::ways, Shape::units), values[k]);
    }
    UNROLLED for (u32 k = 0; k < Shape::batch; k++) {
        if (batch_unit(own.first, k, Shape::ways) < Shape::units)
            store(targets[k], Shape::width, Shape::access, values[k]);
    }
}

// The same for a group that is turned in tiles, of which each block has one.
template <class Shape>
INLINE void turn(const arguments &args, u32 group) {
    const u32 block = blockIdx.x - first_block(args, group);
    const u32 places = places_of<Shape>(args, group, block / Shape::blocks);
    turn_tile<Shape::batch>(Shape(), block % Shape::blocks, start(args, places, 0), start(args, places, 1));
}
