/* Loops that move rows by index lists. */
#include "kernels/host_loop.h"
#include "kernels/host_row.h"

enum {
    ENTRIES_AHEAD = 32,
    GROUP = 4,
    LONGEST_CHEAP_ROW = 16 /* bytes. Up to this, a prefetch of what is in cache costs as much as the move */
};

/* What a loop knows when it is compiled. A `unit` of 0 stands for a long row. */
typedef struct {
    size_t unit;
    bool exact, scatters, gathers;
} variant;

HALO_INLINE void sweep_indexed(const halo_sweep *sweep, char *const base[], variant v) {
    char *to_first = halo_sweep_end(sweep, base, 0);
    const char *from_first = halo_sweep_end(sweep, base, 1);
    const int64_t row = v.exact && v.unit ? (int64_t)v.unit : sweep->row, count = sweep->count[1];
    const int64_t to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    const int64_t to_ahead = sweep->ahead[0], from_ahead = sweep->ahead[1];
    const int64_t *to_index = sweep->index[0], *from_index = sweep->index[1];
    const int64_t prefetching = sweep->uncached || row > LONGEST_CHEAP_ROW ? count - ENTRIES_AHEAD : 0;
    const size_t unit = v.unit ? v.unit : (size_t)row;
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = to_first + j * sweep->stride[0][0];
        const char *from = from_first + j * sweep->stride[1][0];
#define TO(i) (to + (v.scatters ? to_index[i] : (i)) * to_step)
#define FROM(i) (from + (v.gathers ? from_index[i] : (i)) * from_step)
        int64_t i = 0;
#pragma GCC unroll 2
        for (; i < prefetching; i++) {
            halo_prefetch_write(v.scatters ? TO(i + ENTRIES_AHEAD) : TO(i) + to_ahead);
            halo_prefetch_read(v.gathers ? FROM(i + ENTRIES_AHEAD) : FROM(i) + from_ahead);
            halo_move_row(TO(i), FROM(i), row, unit, v.exact);
        }
        /* A buffer's lines were last read by another core, so they are asked for even when the array is in cache. */
        for (; i + GROUP <= count; i += GROUP) {
            for (int64_t done = 0; !v.scatters && done < GROUP * (int64_t)v.unit; done += HALO_CACHE_LINE)
                halo_prefetch_write(TO(i) + to_ahead + done);
            for (int k = 0; k < GROUP; k++) halo_move_row(TO(i + k), FROM(i + k), row, unit, v.exact);
        }
        for (; i < count; i++) halo_move_row(TO(i), FROM(i), row, unit, v.exact);
#undef TO
#undef FROM
    }
}

#define DEFINE_LOOP(unit, exact)                                                                                       \
    static void move_##unit##_##exact(const halo_sweep *sweep, char *const base[]) {                                   \
        if (!sweep->index[0])                                                                                          \
            sweep_indexed(sweep, base, (variant){unit, exact, false, true});                                           \
        else if (!sweep->index[1])                                                                                     \
            sweep_indexed(sweep, base, (variant){unit, exact, true, false});                                           \
        else                                                                                                           \
            sweep_indexed(sweep, base, (variant){unit, exact, true, true});                                            \
    }
HALO_SHORT_ROWS(DEFINE_LOOP)
DEFINE_LOOP(0, 1)

#define LIST_LOOP(unit, exact) move_##unit##_##exact,

halo_loop *halo_loop_for_index(const halo_sweep *sweep) {
    static halo_loop *const loops[] = {HALO_SHORT_ROWS(LIST_LOOP)};
    return sweep->row > HALO_SHORT_ROW ? move_0_1 : loops[halo_short_row_kind(sweep->row)];
}
