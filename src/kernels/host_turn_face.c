/*
 * The transposing copy of a thin face, as across a join that turns the axes. One end is a few long rows, and the other
 * as many columns, with a cache line or two for each short row:
 *
 *     rows                          columns
 *     a0 a1 a2 a3 ...               a0 b0 c0
 *     b0 b1 b2 b3 ...      <->      a1 b1 c1
 *     c0 c1 c2 c3 ...               a2 b2 c2
 *
 * The time goes in fetching those lines, so the loop runs along the face once, takes all layers as it goes, and asks
 * for lines well ahead, into the next level of the array.
 */
#include "kernels/host_turn.h"
#include "kernels/host_turn_line.h"

#include <stdlib.h>

enum {
    MOST_LAYERS = 4,
    AHEAD = 32 /* places along the face */
};

/* In bytes. */
typedef struct {
    int64_t along, across, next_level;
} strides;

/* What a loop knows when it is compiled. */
typedef struct {
    int size, layers;
    bool to_rows, negates;
} variant;

HALO_INLINE void prefetch(const char *at, bool writes) {
    writes ? halo_prefetch_write(at) : halo_prefetch_read(at);
}

/* For as many places as one line of a row has. A buffer's lines are in another core's cache, however small it is. */
HALO_INLINE void prefetch_group(const char *at, strides s, bool is_rows, bool uncached, variant v) {
    const bool writes = is_rows == v.to_rows;
    if (is_rows || llabs(s.along) == v.layers * v.size) {
        const int64_t step = is_rows ? s.across : s.along < 0 ? -HALO_CACHE_LINE : HALO_CACHE_LINE;
        _Pragma("GCC unroll 4") for (int k = 0; k < v.layers; k++) prefetch(at + k * step, writes);
    } else if (uncached) {
        for (int k = 0; k < HALO_CACHE_LINE / v.size; k++, at += s.along) {
            prefetch(at, writes);
            prefetch(at + (v.layers - 1) * s.across, writes);
        }
    }
}

/* `count` elements to consecutive places. */
HALO_INLINE void move_run(halo_sign sign, char *to, const char *from, int64_t step, int count, int size) {
    const int lanes = VECTOR / size, in_vectors = count / lanes * lanes;
    _Pragma("GCC unroll 4") for (int k = 0; k < in_vectors; k += lanes) {
        const vector values = gather(sign, from + k * step, step, size);
        memcpy(to + k * size, &values, VECTOR);
    }
    _Pragma("GCC unroll 4") for (int k = in_vectors; k < count; k++)
        move_element(sign, to + k * size, from + k * step, size);
}

/* `count` places. Rows are written a vector at a time, and columns a place at a time. */
HALO_INLINE void move_places(halo_sign sign, char *to, strides out, const char *from, strides in, int64_t count,
                             variant v) {
    const int lanes = VECTOR / v.size;
    for (; v.to_rows && count >= lanes; count -= lanes, to += VECTOR, from += lanes * in.along)
        _Pragma("GCC unroll 4") for (int k = 0; k < v.layers; k++)
            move_run(sign, to + k * out.across, from + k * in.across, in.along, lanes, v.size);
    for (; v.to_rows && count > 0; count--, to += v.size, from += in.along)
        for (int k = 0; k < v.layers; k++) move_element(sign, to + k * out.across, from + k * in.across, v.size);
    _Pragma("GCC unroll 2") for (; count > 0; count--, to += out.along, from += in.along)
        move_run(sign, to, from, in.across, v.layers, v.size);
}

HALO_INLINE void turn_face(const halo_sweep *sweep, char *const base[], variant v) {
    const int along = v.to_rows;
    const strides out = {sweep->stride[0][along], sweep->stride[0][!along], sweep->ahead[0]},
                  in = {sweep->stride[1][along], sweep->stride[1][!along], sweep->ahead[1]};
    const halo_sign sign = sign_of(v.negates ? sweep->negated : 0);
    const int64_t length = sweep->count[along], group = HALO_CACHE_LINE / v.size;
    const int64_t ahead = length < AHEAD ? length : AHEAD;
    const bool uncached = sweep->uncached;
    char *to = halo_sweep_end(sweep, base, 0);
    const char *from = halo_sweep_end(sweep, base, 1);
    for (int64_t left = length; left > 0; left -= group, to += group * out.along, from += group * in.along) {
        const bool wraps = left <= ahead;
        const int64_t places = wraps ? ahead - length : ahead;
        prefetch_group(to + places * out.along + (wraps ? out.next_level : 0), out, v.to_rows, uncached, v);
        prefetch_group(from + places * in.along + (wraps ? in.next_level : 0), in, !v.to_rows, uncached, v);
        move_places(sign, to, out, from, in, left < group ? left : group, v);
    }
}

/* X(size, layers, to_rows, negates), in the order of the table's indices. */
#define FOR_SIGNS(X, ...) X(__VA_ARGS__, 0) X(__VA_ARGS__, 1)
#define FOR_WAYS(X, ...) FOR_SIGNS(X, __VA_ARGS__, 0) FOR_SIGNS(X, __VA_ARGS__, 1)
#define FOR_LAYERS(X, size) FOR_WAYS(X, size, 2) FOR_WAYS(X, size, 3) FOR_WAYS(X, size, 4)

#define DEFINE_LOOP(size, layers, to_rows, negates)                                                                    \
    static void face_##size##_##layers##_##to_rows##_##negates(const halo_sweep *sweep, char *const base[]) {          \
        turn_face(sweep, base, (variant){size, layers, to_rows, negates});                                             \
    }
#define LIST_LOOP(size, layers, to_rows, negates) face_##size##_##layers##_##to_rows##_##negates,
FOR_LAYERS(DEFINE_LOOP, 4)
FOR_LAYERS(DEFINE_LOOP, 8)

halo_loop *halo_loop_for_face(const halo_sweep *sweep) {
    static halo_loop *const loops[][(MOST_LAYERS - 1) * 4] = {{FOR_LAYERS(LIST_LOOP, 4)}, {FOR_LAYERS(LIST_LOOP, 8)}};
    const bool to_rows = sweep->count[0] < sweep->count[1];
    const int64_t layers = sweep->count[!to_rows];
    if ((sweep->row != 4 && sweep->row != 8) || layers < 2 || layers > MOST_LAYERS) return NULL;
    return loops[sweep->row == 8][((layers - 2) * 2 + to_rows) * 2 + (sweep->negated != 0)];
}
