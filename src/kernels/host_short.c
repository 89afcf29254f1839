/* Loops that move short rows, alone or in pairs. */
#include "kernels/host_loop.h"
#include "kernels/host_row.h"

enum { GROUP = 8, LONGEST_GROUPED_ROW = 16 };

/* What a loop knows when it is compiled. */
typedef struct {
    size_t unit;
    bool exact, pair, packs, prefetches;
} variant;

/* From a row to the two bytes whose cache lines are asked for. */
typedef struct {
    int64_t first, second;
} lookahead;

/*
 * A row may lie across two cache lines, so both its ends are asked for. The high face of one row and the low face of
 * the next lie close together, so a pair asks only for the outer ends of the two.
 */
HALO_INLINE lookahead look_ahead(int64_t ahead, int64_t row, ptrdiff_t second) {
    const int64_t last = second > 0 ? row - 1 : 0;
    return (lookahead){ahead + last, ahead + second + row - 1 - last};
}

HALO_INLINE bool spans_two_lines(variant v) {
    return v.pair || v.unit > sizeof(double) || !v.exact;
}

HALO_INLINE void prefetch_source(const char *from, lookahead ahead, variant v) {
    if (v.prefetches) halo_prefetch_read(from + ahead.first);
    if (v.prefetches && spans_two_lines(v)) halo_prefetch_read(from + ahead.second);
}

HALO_INLINE void prefetch_destination(const char *to, lookahead ahead, variant v) {
    if (v.prefetches) halo_prefetch_write(to + ahead.first);
    if (v.prefetches && spans_two_lines(v)) halo_prefetch_write(to + ahead.second);
}

/* Keeps the compiler from giving each row of a group a register of its own, which it then has to spill. */
HALO_INLINE const char *opaque(const char *at) {
    __asm__("" : "+r"(at));
    return at;
}

/* Stores that keep to one cache line retire together, while those that alternate between two do not. */
HALO_INLINE void pack_group(char *to, const char *from, int64_t from_step, int64_t to_ahead, variant v) {
    typedef uint64_t two_words __attribute__((vector_size(16)));
    const size_t unit = v.unit;
    for (size_t done = 0; v.prefetches && done < GROUP * unit; done += HALO_CACHE_LINE)
        halo_prefetch_write(to + to_ahead + done);
    for (int i = 0; i < GROUP; i += 2, to += 2 * unit, from += 2 * from_step) {
        from = opaque(from);
        if (unit == sizeof(uint64_t)) {
            uint64_t low, high;
            memcpy(&low, from, sizeof low);
            memcpy(&high, from + from_step, sizeof high);
            memcpy(to, &(two_words){low, high}, sizeof(two_words));
        } else {
            memcpy(to, from, unit);
            memcpy(to + unit, from + from_step, unit);
        }
    }
}

HALO_INLINE void sweep_short(const halo_sweep *sweep, char *const base[], variant v) {
    char *to_plane = halo_sweep_end(sweep, base, 0);
    const char *from_plane = halo_sweep_end(sweep, base, 1);
    const int64_t row = v.exact ? (int64_t)v.unit : sweep->row;
    const int64_t to_step = v.packs ? row : sweep->stride[0][1], from_step = sweep->stride[1][1];
    const ptrdiff_t to_second = v.pair ? halo_sweep_end(sweep, base, 2) - to_plane : 0,
                    from_second = v.pair ? halo_sweep_end(sweep, base, 3) - from_plane : 0;
    const int64_t packed_ahead = sweep->ahead[0];
    const lookahead to_ahead = look_ahead(sweep->ahead[0], row, to_second);
    const lookahead from_ahead = look_ahead(sweep->ahead[1], row, from_second);
    for (int64_t j = sweep->count[0]; j > 0; j--, to_plane += sweep->stride[0][0], from_plane += sweep->stride[1][0]) {
        char *to = to_plane;
        const char *from = from_plane;
        int64_t left = sweep->count[1];
        for (; v.packs && left >= GROUP; left -= GROUP, to += GROUP * to_step, from += GROUP * from_step) {
            from = opaque(from);
            for (int i = 0; i < GROUP; i++) prefetch_source(from + i * from_step, from_ahead, v);
            pack_group(to, from, from_step, packed_ahead, v);
            if (v.pair) pack_group(to + to_second, from + from_second, from_step, packed_ahead, v);
        }
#pragma GCC unroll 4
        for (; left > 0; left--, to += to_step, from += from_step) {
            prefetch_destination(to, to_ahead, v);
            prefetch_source(from, from_ahead, v);
            halo_move_row(to, from, row, v.unit, v.exact);
            if (v.pair) halo_move_row(to + to_second, from + from_second, row, v.unit, v.exact);
        }
    }
}

#define WITH_AND_WITHOUT(X, ...) X(__VA_ARGS__, 0) X(__VA_ARGS__, 1)
#define FOUR_VARIANTS(X, ...) WITH_AND_WITHOUT(X, __VA_ARGS__, 0) WITH_AND_WITHOUT(X, __VA_ARGS__, 1)
#define VARIANTS(X, ...) FOUR_VARIANTS(X, __VA_ARGS__, 0) FOUR_VARIANTS(X, __VA_ARGS__, 1)

#define DEFINE_LOOP(unit, exact, pair, packs, prefetches)                                                              \
    static void move_##unit##_##exact##pair##packs##prefetches(const halo_sweep *sweep, char *const base[]) {          \
        sweep_short(sweep, base,                                                                                       \
                    (variant){unit, exact, pair, (packs) && (exact) && (unit) <= LONGEST_GROUPED_ROW, prefetches});    \
    }
#define DEFINE_LOOPS(unit, exact) VARIANTS(DEFINE_LOOP, unit, exact)
HALO_SHORT_ROWS(DEFINE_LOOPS)

#define LIST_LOOP(unit, exact, pair, packs, prefetches) move_##unit##_##exact##pair##packs##prefetches,
#define LIST_LOOPS(unit, exact) {VARIANTS(LIST_LOOP, unit, exact)},

halo_loop *halo_loop_for_short_rows(const halo_sweep *sweep, bool pair) {
    static halo_loop *const loops[][8] = {HALO_SHORT_ROWS(LIST_LOOPS)};
    const bool packs = sweep->stride[0][1] == sweep->row && sweep->count[1] >= GROUP;
    return loops[halo_short_row_kind(sweep->row)][4 * pair + 2 * packs + sweep->uncached];
}
