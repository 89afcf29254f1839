// The table-driven kernel: it reads shapes as it runs, and takes the width of each access from its address.

INLINE u64 table(const arguments &args, u32 position) {
    if (args.header.table) return HALO_LOAD(u64, args.header.table + (u64)position * 8);
    return args.words[args.header.table_at + position];
}

INLINE u64 base(const arguments &args, u32 number) {
    return resolve(args.header.bases ? HALO_LOAD(u64, args.header.bases + (u64)number * 8) : args.words[number]);
}

INLINE u32 widest_access(const char *address, u32 width) {
    const u32 bits = low((u64)address) | width;
    return bits & (0 - bits);
}

// What a thread needs to know of its block's group.
struct task {
    u32 shape, places; // positions in the table; the places are those of the thread's copy
    u32 nfrom, nplaces, units, width, ways;
    u32 first; // the thread's first unit
};

INLINE u32 find_group(const arguments &args) {
    u32 group = 0;
    ROLLED for (u32 beyond = args.header.ngroups; beyond - group > 1;) {
        const u32 middle = (group + beyond) / 2;
        if (low(table(args, HALO_GROUP_WORDS * middle)) <= blockIdx.x)
            group = middle;
        else
            beyond = middle;
    }
    return group;
}

INLINE u32 end_position(const task &job, u32 end) {
    return job.shape + HALO_SHAPE_ENDS + HALO_END_WORDS * end;
}

INLINE u32 shape_word(const arguments &args, const task &job, u32 word) {
    return low(table(args, job.shape + word));
}

INLINE char *start(const arguments &args, const task &job, u32 end) {
    const u32 place = job.places + HALO_PLACE_WORDS * end;
    return (char *)(base(args, low(table(args, place))) + table(args, place + 1));
}

// The addresses of a thread's units at `Ends` ends from `end`, which share the divisions.
template <u32 Ends, u32 Batch>
INLINE void locate(const arguments &args, const task &job, u32 end, char *(&at)[Ends][Batch]) {
    u32 rest[Batch], index[Ends];
    int index_axis[Ends];
    UNROLLED for (u32 k = 0; k < Batch; k++) rest[k] = unit_to_read(job.first, k, job.ways, job.units);
    UNROLLED for (u32 e = 0; e < Ends; e++) {
        char *const first = start(args, job, end + e);
        UNROLLED for (u32 k = 0; k < Batch; k++) at[e][k] = first;
        index[e] = high(table(args, job.places + HALO_PLACE_WORDS * (end + e)));
        index_axis[e] = (int)table(args, end_position(job, end + e) + HALO_END_INDEX_AXIS);
    }
    ROLLED for (int axis = (int)shape_word(args, job, HALO_SHAPE_NDIM) - 1; axis >= 0; axis--) {
        const u32 extent = shape_word(args, job, HALO_SHAPE_EXTENT + axis);
        u32 i[Batch];
        UNROLLED for (u32 k = 0; k < Batch; k++) {
            i[k] = rest[k] % extent;
            rest[k] /= extent;
        }
        UNROLLED for (u32 e = 0; e < Ends; e++) {
            const i64 stride = (i64)table(args, end_position(job, end + e) + HALO_END_STRIDE + axis);
            UNROLLED for (u32 k = 0; k < Batch; k++) {
                at[e][k] += (i64)(axis == index_axis[e] ? table(args, index[e] + i[k]) : i[k]) * stride;
            }
        }
    }
}

INLINE unit load_any(const char *from, u32 width) {
    return load(from, width, widest_access(from, width));
}

INLINE void store_any(char *to, u32 width, unit value) {
    store(to, width, widest_access(to, width), value);
}

INLINE void move_batch(const arguments &args, const task &job) {
    char *at[2][HALO_GPU_BATCH];
    unit values[HALO_GPU_BATCH];
    locate(args, job, 0, at);
    UNROLLED for (u32 k = 0; k < HALO_GPU_BATCH; k++) values[k] = load_any(at[1][k], job.width);
    UNROLLED for (u32 k = 0; k < HALO_GPU_BATCH; k++) {
        if (batch_unit(job.first, k, job.ways) < job.units) store_any(at[0][k], job.width, values[k]);
    }
}

// A source's unit, or after the last source the copy's value.
INLINE unit term(const arguments &args, const task &job, u32 end, u32 number, u32 bits) {
    const u32 place = job.places + HALO_PLACE_WORDS * end;
    if (end > job.nfrom) return unit_of(table(args, place), table(args, place + 1));
    char *at[1][1];
    locate(args, job, end, at);
    const unit value = load_any(at[0][0], job.width);
    return table(args, end_position(job, end) + HALO_END_NEGATE) ? negate(number, bits, value) : value;
}

INLINE void write_unit(const arguments &args, const task &job) {
    const u32 step = shape_word(args, job, HALO_SHAPE_STEP), number = shape_word(args, job, HALO_SHAPE_NUMBER);
    const u32 bits = shape_word(args, job, HALO_SHAPE_BITS);
    unit value = unit_of(0, 0);
    ROLLED for (u32 end = 1; end < job.nplaces; end++) {
        const unit next = term(args, job, end, number, bits);
        value = end == 1 ? next : combine(args.header.mode, step, number, bits, job.width, value, next);
    }
    char *at[1][1];
    locate(args, job, 0, at);
    store_any(at[0][0], job.width, value);
}

// A shape as turn_tile() wants it. With one source, it has bits only if that is negated.
struct tiled_shape {
    const arguments &args;
    const task &job;
    u32 tile_units, ndim, width, number, bits;

    METHOD tile_axis axis(int n, u32 end) const {
        return {shape_word(args, job, HALO_SHAPE_EXTENT + n), table(args, job.shape + HALO_SHAPE_TILE + n),
                (i64)table(args, end_position(job, end) + HALO_END_STRIDE + n)};
    }
    METHOD unit fetch(const char *from) const { return load_any(from, width); }
    METHOD void deliver(char *to, unit value) const {
        store_any(to, width, bits ? negate(number, bits, value) : value);
    }
};

INLINE void turn(const arguments &args, const task &job, u32 tile) {
    const tiled_shape shape = {args,
                               job,
                               shape_word(args, job, HALO_SHAPE_TILE_UNITS),
                               shape_word(args, job, HALO_SHAPE_NDIM),
                               job.width,
                               shape_word(args, job, HALO_SHAPE_NUMBER),
                               shape_word(args, job, HALO_SHAPE_BITS)};
    turn_tile<HALO_GPU_BATCH>(shape, tile, start(args, job, 0), start(args, job, 1));
}

extern "C" __global__ void BOUNDS halo_copy_table(const arguments args) {
    const u32 group = find_group(args);
    const u64 where = table(args, HALO_GROUP_WORDS * group), what = table(args, HALO_GROUP_WORDS * group + 1);
    task job;
    job.shape = high(where);
    job.nfrom = shape_word(args, job, HALO_SHAPE_NFROM);
    job.nplaces = 1 + job.nfrom + shape_word(args, job, HALO_SHAPE_HAS_VALUE);
    job.units = shape_word(args, job, HALO_SHAPE_UNITS);
    job.width = shape_word(args, job, HALO_SHAPE_WIDTH);
    job.ways = shape_word(args, job, HALO_SHAPE_WAYS);
    const u32 block = blockIdx.x - low(where);
    const u32 batch = shape_word(args, job, HALO_SHAPE_BATCH), blocks = shape_word(args, job, HALO_SHAPE_BLOCKS);
    const share own = share_of(block, job.units, batch, job.ways, blocks);
    job.first = own.first;
    job.places = high(what) + own.copy * job.nplaces * HALO_PLACE_WORDS;
    if (shape_word(args, job, HALO_SHAPE_TILE_UNITS)) return turn(args, job, block % blocks);
    if (own.first >= job.units || own.copy >= low(what)) return;
    if (batch == 1)
        write_unit(args, job);
    else
        move_batch(args, job);
}
