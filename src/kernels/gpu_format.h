/* The table that describes a list of copies to a kernel. The host includes this file; kernels start with it. */
#ifndef HALO_KERNELS_GPU_FORMAT_H
#define HALO_KERNELS_GPU_FORMAT_H

/*
 * A unit is 1, 2, 4, 8 or 16 consecutive bytes that one thread writes. A shape is all that a copy is, apart from where
 * its ends start. A group is the copies of one shape.
 *
 * The table holds 64-bit words, and a position counts words from its start. "a, b" is a low and a high half.
 *   directory, for each group:  first block, position of its shape;  number of copies, position of its places
 *   places, for each end of each copy, destination first:  base, position of its index or 0;  offset
 *   shapes and indices
 * A copy with a value has one more place, which holds that value, repeated to 16 bytes.
 */
enum { HALO_GROUP_WORDS = 2, HALO_PLACE_WORDS = 2 };

/* The words of a shape. The last axis is the fastest, and counts units. */
enum {
    HALO_SHAPE_NFROM,
    HALO_SHAPE_HAS_VALUE,  /* a fill's, or one that is added to the sources' result */
    HALO_SHAPE_UNITS,      /* of one copy */
    HALO_SHAPE_WIDTH,      /* bytes in a unit */
    HALO_SHAPE_BATCH,      /* units for each thread: 1, or up to HALO_GPU_BATCH for a long move or a tile */
    HALO_SHAPE_WAYS,       /* 1, or 2 if the copies come in pairs, whose units go to threads alternately */
    HALO_SHAPE_BLOCKS,     /* that each copy or pair has to itself; 0 if copies share blocks */
    HALO_SHAPE_TILE_UNITS, /* 0 if it is not turned in tiles */
    HALO_SHAPE_NUMBER,
    HALO_SHAPE_BITS, /* of one number; 0 for a move or a fill */
    HALO_SHAPE_STEP,
    HALO_SHAPE_NDIM,
    HALO_SHAPE_EXTENT,
    HALO_SHAPE_TILE = HALO_SHAPE_EXTENT + 8, /* a word for each axis */
    HALO_SHAPE_ENDS = HALO_SHAPE_TILE + 8    /* HALO_END_WORDS for each, destination first */
};

/* The 16-bit fields of a tile's word for one axis, from the low end. */
enum {
    HALO_TILE_EXTENT,
    HALO_TILE_PITCH, /* the stride in shared memory, in units */
    HALO_TILE_STEP   /* for the destination, then the source: the stride in that end's numbering of the tile's units */
};

enum {
    HALO_END_NEGATE,
    HALO_END_ACCESS,     /* bytes in the widest access that a base aligned to 16 bytes allows */
    HALO_END_INDEX_AXIS, /* -1 for none */
    HALO_END_STRIDE,
    HALO_END_WORDS = HALO_END_STRIDE + 8
};

enum { HALO_NUMBER_UNSIGNED, HALO_NUMBER_SIGNED, HALO_NUMBER_REAL };
enum { HALO_STEP_SUM, HALO_STEP_MIN, HALO_STEP_MAX };

/* The bits of a halo_float_mode. With both directions, a sum rounds to zero. */
enum { HALO_MODE_DOWN = 1, HALO_MODE_UP = 2, HALO_MODE_FLUSH_RESULTS = 4, HALO_MODE_FLUSH_TERMS = 8 };

enum {
    HALO_GPU_THREADS = 256, /* in a block */
    HALO_GPU_BATCH = 4,
    HALO_GPU_TILE_BYTES = 9216, /* of shared memory: 8 KiB of units, and an eighth more for padding */
    HALO_GPU_WORDS = 509        /* what fits in 4,096 bytes of arguments, after the header */
};

/* How the arguments of every kernel start. Words follow: first the bases, unless `bases` points to them. */
struct halo_gpu_header {
    const char *table; /* or null, if it is among the words */
    const char *bases;
    unsigned short table_at; /* the word at which the table then starts */
    unsigned short mode;     /* of sums */
    unsigned ngroups;
};

#endif
