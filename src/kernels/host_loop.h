/* The tuned inner loops. Each sweeps a two-dimensional array of rows, where a row is contiguous at every end. */
#ifndef HALO_KERNELS_HOST_LOOP_H
#define HALO_KERNELS_HOST_LOOP_H

#include "core/copy.h"
#include "core/prefetch.h"

#define HALO_INLINE static inline __attribute__((always_inline))

enum {
    HALO_LOOP_ENDS = 4,
    HALO_SHORT_ROW = 64 /* bytes. Such rows wait on memory, and can run in pairs */
};

/* Where each end begins: at base[slot] + offset. */
typedef struct {
    int slot[HALO_LOOP_ENDS];
    int64_t offset[HALO_LOOP_ENDS];
} halo_origins;

typedef struct {
    halo_origins origins;
    int64_t row;      /* bytes */
    int64_t count[2]; /* outer, inner */
    int64_t stride[HALO_LOOP_ENDS][2];
    int64_t ahead[HALO_LOOP_ENDS];        /* from a row to the one that it prefetches */
    const int64_t *index[HALO_LOOP_ENDS]; /* on the inner axis */
    bool uncached;         /* the arrays outgrow the cache, so that prefetches repay their instructions */
    unsigned char negated; /* for a turn: the type whose sign it changes, or 0 */
} halo_sweep;

/* The ends are (to, from) for a move, (to, from, to, from) for a pair of moves, and (to, a, b) for arithmetic. */
typedef void halo_loop(const halo_sweep *sweep, char *const base[]);

HALO_INLINE char *halo_sweep_end(const halo_sweep *sweep, char *const base[], int end) {
    return base[sweep->origins.slot[end]] + sweep->origins.offset[end];
}

/* Moves with no index. In a pair, the two destinations have the same strides, and so have the two sources. */
halo_loop *halo_loop_for_short_rows(const halo_sweep *sweep, bool pair);
halo_loop *halo_loop_for_long_rows(const halo_sweep *sweep);

/* A move with an index at either end, or at both. */
halo_loop *halo_loop_for_index(const halo_sweep *sweep);

/* A move that bypasses the caches, to an address that is a multiple of 8; NULL if the sweep is not fit for one. */
halo_loop *halo_loop_for_streaming(const halo_sweep *sweep);

/* A move of long rows into an array, whose whole lines bypass the caches; NULL if the sweep is not fit for one. */
halo_loop *halo_loop_for_bypass(const halo_sweep *sweep);

/* to += from, with the ends of a move or of a pair of moves, and no index; NULL for a type that has no such loop. */
halo_loop *halo_loop_for_add(halo_datatype type, bool pair);

/* The same for one copy of such a type, in a sweep whose outer axis is the source's fastest. */
halo_loop *halo_loop_for_turned_add(halo_datatype type);

/* Sums all sources of a copy with no index, in one pass. NULL for a type that has no such loop. */
typedef void halo_copy_fn(const halo_copy *copy, char *const base[]);
halo_copy_fn *halo_loop_for_sum(halo_datatype type);

/* to = op(a, b), where `to` may be either; NULL if only the plain twin can. */
halo_loop *halo_loop_for_combine(halo_datatype type, halo_op op);

/* to = -a */
halo_loop *halo_loop_for_negate(halo_datatype type);

#endif
