/*
 * The transposing copy. Each row of the destination is a column of the source, so a plain loop uses one element of
 * every line that it fetches. This one works in strips, two to four cache lines of the destination wide:
 *
 *     source                        destination
 *     a0 a1 a2 a3 ...               a0 b0 c0 d0 | e0 f0 ...
 *     b0 b1 b2 b3 ...               a1 b1 c1 d1 | e1 f1 ...
 *     c0 c1 c2 c3 ...               a2 b2 c2 d2 | e2 f2 ...
 *     d0 d1 d2 d3 ...               a3 b3 c3 d3 | e3 f3 ...
 *
 * A strip reads a few rows of the source (a to d) from end to end, and writes whole lines, which can therefore bypass
 * the caches. With one line to a strip, memory takes half as long again; with many, the rows evict one another.
 * Below, "row" and "column" are the destination's.
 */
#include "kernels/host_turn.h"

#include "kernels/host_turn_line.h"

#include <stdlib.h>

enum {
    STRIP_BYTES = 2 * HALO_CACHE_LINE,
    BLOCK_ROWS = 512,     /* their pages stay in the TLB from one strip to the next */
    CROWDED_PITCH = 4096, /* rows that are a multiple of this apart share a few sets of each cache */
    FEW_COLUMNS = 4,
    ROWS_AHEAD = 8
};

int halo_turn_axis(const halo_copy *copy, int naxes, int64_t row) {
    if (copy->adds || naxes < 2 || row >= HALO_CACHE_LINE || halo_copy_is_indexed(copy)) return -1;
    const int64_t *stride = copy->from[copy->nfrom - 1].stride;
    int fastest = naxes - 1;
    for (int axis = 0; axis < naxes - 1; axis++)
        if (stride[axis] != 0 && copy->extent[axis] > 1 && llabs(stride[axis]) < llabs(stride[fastest])) fastest = axis;
    const bool share_lines = llabs(stride[fastest]) < HALO_CACHE_LINE && copy->to.stride[naxes - 1] < HALO_CACHE_LINE;
    return fastest < naxes - 1 && share_lines ? fastest : -1;
}

typedef struct {
    char *to;
    const char *from;
    int64_t rows, columns;
    int64_t to_row, from_row, from_column; /* strides */
    halo_sign sign;
} plane;

/* `count` columns of one row, which start a line unless they are fewer than fill one. */
HALO_INLINE void move_run(const plane *p, char *to, const char *from, int64_t step, int64_t count, int size,
                          bool streams) {
    const int64_t per_line = HALO_CACHE_LINE / size;
    for (; count >= per_line; count -= per_line, to += HALO_CACHE_LINE, from += per_line * step)
        move_line(p->sign, to, from, step, size, streams);
    for (; count > 0; count--, to += size, from += step) move_element(p->sign, to, from, size);
}

HALO_INLINE int64_t strip_width(int size) {
    return size == VECTOR ? 2 * STRIP_BYTES / size : STRIP_BYTES / size;
}

/* The columns of a row before its first whole line. Only streaming has to mind them. */
HALO_INLINE int64_t lead_of(const char *row, int size, bool streams) {
    return streams ? (int64_t)(-(uintptr_t)row % HALO_CACHE_LINE) / size : 0;
}

/*
 * The strip that starts `first` columns after each row's lead. `next`, unless it is NULL, is where the source of the
 * strip after it starts; each row asks for its share of that.
 */
HALO_INLINE void move_strip(const plane *p, int64_t first, const char *next, int size, bool streams) {
    const int64_t width = strip_width(size), per_line = HALO_CACHE_LINE / size;
    const int64_t share = p->rows < per_line ? (width + p->rows - 1) / p->rows : width / per_line;
    for (int64_t row = 0; row < p->rows; row++) {
        for (int64_t k = row % per_line * share, end = k + share; next && k < end; k++)
            halo_prefetch_read(next + k * p->from_column + (row - row % per_line) * p->from_row);
        char *to = p->to + row * p->to_row;
        const int64_t start = first + lead_of(to, size, streams), column = start < 0 ? 0 : start;
        const int64_t end = start + width < p->columns ? start + width : p->columns;
        /* Part of a line goes through the cache, and would hold up the stores behind it. */
        if (streams && end > column && (end - column) % per_line != 0)
            halo_prefetch_write(to + ROWS_AHEAD * p->to_row + (end - 1) * size);
        move_run(p, to + column * size, p->from + row * p->from_row + column * p->from_column, p->from_column,
                 end - column, size, streams);
    }
}

/* Columns of rows that have one lead. They go through a tile, so that no line of the source has to stay in cache. */
HALO_INLINE void move_crowded_strip(const plane *p, int64_t column, int64_t end, int size, bool streams) {
    const int64_t height = HALO_CACHE_LINE / size;
    _Alignas(HALO_CACHE_LINE) char tile[STRIP_BYTES][HALO_CACHE_LINE];
    for (int64_t row = 0; row < p->rows; row += height) {
        const char *from = p->from + row * size + column * p->from_column;
        for (int64_t k = 0; k < end - column; k++, from += p->from_column) {
            halo_prefetch_read(from + 2 * HALO_CACHE_LINE);
            memcpy(tile[k], from, HALO_CACHE_LINE);
        }
        char *to = p->to + row * p->to_row + column * size;
        for (int64_t k = 0; k < height; k++, to += p->to_row)
            move_run(p, to, (char *)tile + k * size, HALO_CACHE_LINE, end - column, size, streams);
    }
}

/* Rows of a few columns, as of a thin face, go column by column, so that the inner loop is the long one. */
HALO_INLINE void move_thin(const plane *p, bool prefetches, int size) {
    enum { ROWS = 32 };
    for (int64_t first = 0; first < p->rows; first += ROWS) {
        const int64_t rows = p->rows - first < ROWS ? p->rows - first : ROWS;
        for (int64_t row = first + ROWS; prefetches && row < first + ROWS + rows && row < p->rows; row++)
            halo_prefetch_write(p->to + row * p->to_row);
        for (int64_t column = 0; column < p->columns; column++) {
            char *to = p->to + first * p->to_row + column * size;
            const char *from = p->from + first * p->from_row + column * p->from_column;
            _Pragma("GCC unroll 4") for (int64_t row = 0; row < rows; row++)
                move_element(p->sign, to + row * p->to_row, from + row * p->from_row, size);
        }
    }
}

/* `after` is where the source of the next block starts, or NULL for no prefetching. */
HALO_INLINE void move_block(const plane *p, const char *after, int size, bool streams) {
    const int64_t width = strip_width(size), lead = lead_of(p->to, size, streams);
    /* Lines that are fetched early would only evict those in use. */
    const bool prefetches = after && p->from_column % (CROWDED_PITCH / 2) != 0;
    const bool crowded = size < VECTOR && p->from_column % CROWDED_PITCH == 0 && p->from_row == size &&
                         p->rows * size % HALO_CACHE_LINE == 0 && (!streams || p->to_row % HALO_CACHE_LINE == 0);
    for (int64_t first = streams ? -width : 0; first < p->columns; first += width) {
        const int64_t start = first + lead, end = start + width;
        if (crowded)
            move_crowded_strip(p, start < 0 ? 0 : start, end < p->columns ? end : p->columns, size, streams);
        else if (prefetches && first >= 0)
            move_strip(p, first, first + width < p->columns ? p->from + end * p->from_column : after, size, streams);
        else
            move_strip(p, first, NULL, size, streams);
    }
}

HALO_INLINE void turn(const halo_sweep *sweep, char *const base[], int size, bool streams) {
    char *to = halo_sweep_end(sweep, base, 0);
    const char *from = halo_sweep_end(sweep, base, 1);
    plane p = {to,
               from,
               0,
               sweep->count[1],
               sweep->stride[0][0],
               sweep->stride[1][0],
               sweep->stride[1][1],
               sign_of(sweep->negated)};
    for (int64_t left = sweep->count[0]; left > 0; left -= BLOCK_ROWS) {
        p.rows = left < BLOCK_ROWS ? left : BLOCK_ROWS;
        const char *after = left > BLOCK_ROWS ? p.from + BLOCK_ROWS * p.from_row : from + sweep->ahead[1];
        if (p.columns <= FEW_COLUMNS)
            move_thin(&p, sweep->uncached, size);
        else
            move_block(&p, sweep->uncached ? after : NULL, size, streams);
        p.to += p.rows * p.to_row, p.from += p.rows * p.from_row;
    }
}

#ifdef __x86_64__
/* An element that is aligned for less than its size may lie across two lines. A release store does not order these. */
#define STREAM(size)                                                                                                   \
    if (((uintptr_t)halo_sweep_end(sweep, base, 0) | (uintptr_t)sweep->stride[0][0]) % (size) == 0)                    \
        turn(sweep, base, size, true), _mm_sfence();                                                                   \
    else
#else
#define STREAM(size)
#endif

#define DEFINE_LOOPS(size)                                                                                             \
    static void turn_##size(const halo_sweep *sweep, char *const base[]) {                                             \
        turn(sweep, base, size, false);                                                                                \
    }                                                                                                                  \
    static void stream_##size(const halo_sweep *sweep, char *const base[]) {                                           \
        STREAM(size) turn_##size(sweep, base);                                                                         \
    }
DEFINE_LOOPS(1)
DEFINE_LOOPS(2)
DEFINE_LOOPS(4)
DEFINE_LOOPS(8)
DEFINE_LOOPS(16)

/* Elements of any other size, or with gaps between them: the ordinary loop, strip by strip. */
static void turn_rows(const halo_sweep *sweep, char *const base[]) {
    enum { COLUMNS = 16 };
    halo_sweep strip = *sweep;
    strip.uncached = false;
    strip.ahead[0] = strip.ahead[1] = 0;
    for (int64_t left = sweep->count[1]; left > 0; left -= COLUMNS) {
        strip.count[1] = left < COLUMNS ? left : COLUMNS;
        halo_loop_for_short_rows(&strip, false)(&strip, base);
        for (int end = 0; end < 2; end++) strip.origins.offset[end] += COLUMNS * sweep->stride[end][1];
    }
}

halo_loop *halo_loop_for_turn(const halo_sweep *sweep, bool streams) {
    static halo_loop *const loops[VECTOR + 1][2] = {[1] = {turn_1, stream_1},
                                                    [2] = {turn_2, stream_2},
                                                    [4] = {turn_4, stream_4},
                                                    [8] = {turn_8, stream_8},
                                                    [16] = {turn_16, stream_16}};
    const int64_t row = sweep->row;
    const bool tuned = row <= VECTOR && loops[row][0] && sweep->stride[0][1] == row;
    if (sweep->negated && (!tuned || halo_datatype_info((halo_datatype)sweep->negated)->size != row)) return NULL;
    if (!tuned) return turn_rows;
    streams = streams && sweep->count[1] * row >= 2 * STRIP_BYTES;
    halo_loop *face = streams ? NULL : halo_loop_for_face(sweep);
    return face ? face : loops[row][streams];
}
