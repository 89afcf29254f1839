/* Loops that move rows, specialised by row size. */
#include "kernels/host_loop.h"

#include <string.h>

/* From this size on, the C library's memcpy beats a loop of vector moves. */
enum { LIBRARY_ROW = 4096 };

enum { ENTRIES_AHEAD = 32 }; /* of an index list, for prefetching */

/* A row of exactly `unit` bytes, or else of between one and two units, as two moves that overlap. */
HALO_INLINE void move_short(char *to, const char *from, int64_t row, size_t unit, bool exact) {
    memcpy(to, from, unit);
    if (!exact) memcpy(to + row - unit, from + row - unit, unit);
}

HALO_INLINE void prefetch_ends(const char *to, const char *from) {
    halo_prefetch_write(to);
    halo_prefetch_read(from);
}

HALO_INLINE void sweep_short(const halo_sweep *sweep, char *const at[], size_t unit, bool exact, bool pair) {
    const int64_t row = exact ? (int64_t)unit : sweep->row, count = sweep->count[1];
    const int64_t to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    const ptrdiff_t to_second = pair ? at[2] - at[0] : 0, from_second = pair ? at[3] - at[1] : 0;
    /*
     * A row may lie across two cache lines, so both its ends are asked for. The high face of one row and the low
     * face of the next lie close together, so a pair asks only for the outer ends of the two.
     */
    const int64_t to_last = pair && to_second > 0 ? row - 1 : 0, from_last = pair && from_second > 0 ? row - 1 : 0;
    const int64_t to_ahead = sweep->ahead[0] + to_last, from_ahead = sweep->ahead[1] + from_last;
    const int64_t to_second_ahead = sweep->ahead[0] + to_second + row - 1 - to_last;
    const int64_t from_second_ahead = sweep->ahead[1] + from_second + row - 1 - from_last;
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = at[0] + j * sweep->stride[0][0];
        const char *from = at[1] + j * sweep->stride[1][0];
        for (int64_t i = 0; i < count; i++, to += to_step, from += from_step) {
            prefetch_ends(to + to_ahead, from + from_ahead);
            if (pair || row > (int64_t)sizeof(double)) prefetch_ends(to + to_second_ahead, from + from_second_ahead);
            move_short(to, from, row, unit, exact);
            if (pair) move_short(to + to_second, from + from_second, row, unit, exact);
        }
    }
}

/* A `unit` of 0 stands for a long row. */
HALO_INLINE void sweep_indexed(const halo_sweep *sweep, char *const at[], size_t unit, bool exact, bool scatter,
                               bool gather) {
    const int64_t row = sweep->row, count = sweep->count[1];
    const int64_t to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    const int64_t to_ahead = sweep->ahead[0], from_ahead = sweep->ahead[1];
    const int64_t *to_index = sweep->index[0], *from_index = sweep->index[1];
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = at[0] + j * sweep->stride[0][0];
        const char *from = at[1] + j * sweep->stride[1][0];
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++) {
            const int64_t later = i + ENTRIES_AHEAD < count ? i + ENTRIES_AHEAD : i;
            prefetch_ends(to + (scatter ? to_index[later] * to_step : i * to_step + to_ahead),
                          from + (gather ? from_index[later] * from_step : i * from_step + from_ahead));
            move_short(to + (scatter ? to_index[i] : i) * to_step, from + (gather ? from_index[i] : i) * from_step, row,
                       unit ? unit : (size_t)row, exact);
        }
    }
}

HALO_INLINE void sweep_any_index(const halo_sweep *sweep, char *const at[], size_t unit, bool exact) {
    if (!sweep->index[0])
        sweep_indexed(sweep, at, unit, exact, false, true);
    else if (!sweep->index[1])
        sweep_indexed(sweep, at, unit, exact, true, false);
    else
        sweep_indexed(sweep, at, unit, exact, true, true);
}

/* The sizes with loops of their own come first; the rest fall to the largest unit that fits. */
#define SHORT_ROWS(X)                                                                                                  \
    X(1, 1) X(2, 1) X(4, 1) X(8, 1) X(12, 1) X(16, 1) X(24, 1) X(32, 1) X(32, 0) X(16, 0) X(8, 0) X(4, 0) X(2, 0)

#define DEFINE_LOOPS(unit, exact)                                                                                      \
    static void single_##unit##_##exact(const halo_sweep *sweep, char *const at[]) {                                   \
        sweep_short(sweep, at, unit, exact, false);                                                                    \
    }                                                                                                                  \
    static void pair_##unit##_##exact(const halo_sweep *sweep, char *const at[]) {                                     \
        sweep_short(sweep, at, unit, exact, true);                                                                     \
    }                                                                                                                  \
    static void indexed_##unit##_##exact(const halo_sweep *sweep, char *const at[]) {                                  \
        sweep_any_index(sweep, at, unit, exact);                                                                       \
    }
SHORT_ROWS(DEFINE_LOOPS)

typedef struct {
    int unit;
    bool exact;
    halo_loop *single, *pair, *indexed;
} short_loops;

#define LIST_LOOPS(unit, exact) {unit, exact, single_##unit##_##exact, pair_##unit##_##exact, indexed_##unit##_##exact},

static const short_loops *loops_for(int64_t row) {
    static const short_loops table[] = {SHORT_ROWS(LIST_LOOPS)};
    const short_loops *entry = table;
    while (entry->exact ? row != entry->unit : row <= entry->unit) entry++;
    return entry;
}

static void long_indexed(const halo_sweep *sweep, char *const at[]) {
    sweep_any_index(sweep, at, 0, true);
}

static void long_library(const halo_sweep *sweep, char *const at[]) {
    for (int64_t j = 0; j < sweep->count[0]; j++)
        for (int64_t i = 0; i < sweep->count[1]; i++)
            memcpy(at[0] + j * sweep->stride[0][0] + i * sweep->stride[0][1],
                   at[1] + j * sweep->stride[1][0] + i * sweep->stride[1][1], (size_t)sweep->row);
}

typedef char vector __attribute__((vector_size(32), aligned(1), may_alias));

HALO_INLINE void move_line(char *to, const char *from) {
    const vector low = *(const vector *)from, high = *(const vector *)(from + sizeof(vector));
    *(vector *)to = low;
    *(vector *)(to + sizeof(vector)) = high;
}

/* The hardware's prefetcher does not follow the jump between rows, so each row asks for a later one. */
HALO_INLINE void sweep_long(const halo_sweep *sweep, char *const at[]) {
    const int64_t last = sweep->row - HALO_CACHE_LINE, count = sweep->count[1];
    const int64_t to_next = sweep->ahead[0], from_next = sweep->ahead[1];
    const int64_t to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = at[0] + j * sweep->stride[0][0];
        const char *from = at[1] + j * sweep->stride[1][0];
        for (int64_t i = 0; i < count; i++, to += to_step, from += from_step) {
            for (int64_t done = 0; done < last; done += HALO_CACHE_LINE) {
                prefetch_ends(to + to_next + done, from + from_next + done);
                move_line(to + done, from + done);
            }
            prefetch_ends(to + to_next + last + HALO_CACHE_LINE - 1, from + from_next + last + HALO_CACHE_LINE - 1);
            move_line(to + last, from + last);
        }
    }
}

static void long_portable(const halo_sweep *sweep, char *const at[]) {
    sweep_long(sweep, at);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void long_avx2(const halo_sweep *sweep, char *const at[]) {
    sweep_long(sweep, at);
}
#endif

halo_loop *halo_loop_for_move(const halo_sweep *sweep) {
    const bool indexed = sweep->index[0] || sweep->index[1];
    if (sweep->row <= HALO_SHORT_ROW) return indexed ? loops_for(sweep->row)->indexed : loops_for(sweep->row)->single;
    if (indexed) return long_indexed;
    if (sweep->row >= LIBRARY_ROW) return long_library;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return long_avx2;
#endif
    return long_portable;
}

halo_loop *halo_loop_for_pair(const halo_sweep *sweep) {
    return loops_for(sweep->row)->pair;
}
