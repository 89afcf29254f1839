// The table-driven kernel: it reads shapes as it runs, and takes the width of each access from its address.

INLINE u64 table(const arguments &args, u32 position) {
    if (args.header.table) return HALO_LOAD(u64, args.header.table + (u64)position * 8);
    return args.words[args.header.table_at + position];
}

INLINE u64 base(const arguments &args, u32 number) {
    return args.header.bases ? HALO_LOAD(u64, args.header.bases + (u64)number * 8) : args.words[number];
}

INLINE u32 widest_access(const char *address, u32 width) {
    const u32 bits = low((u64)address) | width;
    return bits & (0 - bits);
}

// What a thread needs to know of its block's group.
struct task {
    u32 shape, places; // positions in the table
    u32 nfrom, units, width;
    u32 first, items; // the thread's first item, and the group's number of them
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

INLINE u32 place_position(const task &job, u32 copy, u32 end) {
    return job.places + HALO_PLACE_WORDS * (copy * (job.nfrom ? job.nfrom + 1 : 2) + end);
}

// The addresses of a thread's items at one end.
template <u32 Batch>
INLINE void locate(const arguments &args, const task &job, u32 end, char *(&at)[Batch]) {
    u32 rest[Batch], index[Batch];
    UNROLLED for (u32 k = 0; k < Batch; k++) {
        const u32 item = batch_item(job.first, k, job.items);
        const u32 place = place_position(job, item / job.units, end);
        const u64 word = table(args, place);
        at[k] = (char *)(base(args, low(word)) + table(args, place + 1));
        index[k] = high(word);
        rest[k] = item % job.units;
    }
    const int index_axis = (int)table(args, end_position(job, end) + HALO_END_INDEX_AXIS);
    ROLLED for (int axis = (int)table(args, job.shape + HALO_SHAPE_NDIM) - 1; axis >= 0; axis--) {
        const u32 extent = low(table(args, job.shape + HALO_SHAPE_EXTENT + axis));
        const i64 stride = (i64)table(args, end_position(job, end) + HALO_END_STRIDE + axis);
        UNROLLED for (u32 k = 0; k < Batch; k++) {
            const u32 i = rest[k] % extent;
            rest[k] /= extent;
            at[k] += (i64)(axis == index_axis ? table(args, index[k] + i) : i) * stride;
        }
    }
}

INLINE void move_batch(const arguments &args, const task &job) {
    char *to[HALO_GPU_BATCH], *from[HALO_GPU_BATCH];
    unit values[HALO_GPU_BATCH];
    locate(args, job, 0, to);
    locate(args, job, 1, from);
    UNROLLED for (u32 k = 0; k < HALO_GPU_BATCH; k++) {
        values[k] = load(from[k], job.width, widest_access(from[k], job.width));
    }
    UNROLLED for (u32 k = 0; k < HALO_GPU_BATCH; k++) {
        if (job.first + k * HALO_GPU_THREADS < job.items)
            store(to[k], job.width, widest_access(to[k], job.width), values[k]);
    }
}

INLINE unit fill_value(const arguments &args, const task &job) {
    const u32 place = place_position(job, job.first / job.units, 1);
    return unit_of(table(args, place), table(args, place + 1));
}

INLINE void write_unit(const arguments &args, const task &job) {
    const u32 step = low(table(args, job.shape + HALO_SHAPE_STEP));
    const u32 number = low(table(args, job.shape + HALO_SHAPE_NUMBER));
    const u32 bits = low(table(args, job.shape + HALO_SHAPE_BITS));
    unit value = job.nfrom ? unit_of(0, 0) : fill_value(args, job);
    char *at[1];
    ROLLED for (u32 end = 1; end <= job.nfrom; end++) {
        locate(args, job, end, at);
        unit next = load(at[0], job.width, widest_access(at[0], job.width));
        if (table(args, end_position(job, end) + HALO_END_NEGATE)) next = negate(number, bits, next);
        value = end == 1 ? next : combine(args.header.mode, step, number, bits, job.width, value, next);
    }
    locate(args, job, 0, at);
    store(at[0], job.width, widest_access(at[0], job.width), value);
}

extern "C" __global__ void BOUNDS halo_copy_table(const arguments args) {
    const u32 group = find_group(args);
    const u64 where = table(args, HALO_GROUP_WORDS * group), what = table(args, HALO_GROUP_WORDS * group + 1);
    task job;
    job.shape = high(where);
    job.places = high(what);
    job.items = low(what);
    const u32 batch = low(table(args, job.shape + HALO_SHAPE_BATCH));
    job.first = (blockIdx.x - low(where)) * HALO_GPU_THREADS * batch + threadIdx.x;
    if (job.first >= job.items) return;
    job.nfrom = low(table(args, job.shape + HALO_SHAPE_NFROM));
    job.units = low(table(args, job.shape + HALO_SHAPE_UNITS));
    job.width = low(table(args, job.shape + HALO_SHAPE_WIDTH));
    if (batch == 1)
        write_unit(args, job);
    else
        move_batch(args, job);
}
