/* Loops that move short rows, alone or in pairs. Rows go to or from a buffer in groups that fill its cache lines. */
#include "kernels/host_loop.h"
#include "kernels/host_row.h"

enum { GROUP = 8, LONGEST_GROUPED_ROW = 16, WORD = sizeof(uint64_t) };

/*
 * TOUCHING is a pair of one word each, where the second of a row lies just before the first of the next, as the ghosts
 * of the fastest axis do. One store then writes both.
 */
typedef enum { SINGLE, PAIR, TOUCHING } pairing;

/* The end that is dense. */
typedef enum { NO_BUFFER, TO_BUFFER, FROM_BUFFER, BUFFERINGS } buffering;

/* What a loop knows when it is compiled. */
typedef struct {
    size_t unit;
    bool exact;
    pairing pair;
    buffering buffer;
    bool uncached;
} variant;

/* One side of the moves, in bytes from a row. */
typedef struct {
    int64_t step, second;
    int64_t ahead, first_wanted, second_wanted;
} side;

/*
 * A row may lie across two cache lines, so both its ends are asked for. The high face of one row and the low face of
 * the next lie close together, so a pair asks only for the outer ends of the two.
 */
HALO_INLINE side make_side(int64_t row, int64_t step, int64_t second, int64_t ahead) {
    const int64_t last = second > 0 ? row - 1 : 0;
    return (side){step, second, ahead, ahead + last, ahead + second + row - 1 - last};
}

HALO_INLINE void prefetch(const char *at, bool writes) {
    writes ? halo_prefetch_write(at) : halo_prefetch_read(at);
}

HALO_INLINE void prefetch_row(const char *at, side s, bool writes, variant v) {
    if (!v.uncached) return;
    prefetch(at + s.first_wanted, writes);
    if (v.pair != SINGLE || v.unit > WORD || !v.exact) prefetch(at + s.second_wanted, writes);
}

/* A buffer's lines are in another core's cache, however small the arrays are. */
HALO_INLINE void prefetch_group(const char *at, side s, bool writes, variant v) {
    if (s.ahead == 0) return;
    for (size_t done = 0; done < GROUP * v.unit; done += HALO_CACHE_LINE) {
        prefetch(at + s.ahead + done, writes);
        if (v.pair != SINGLE) prefetch(at + s.second + s.ahead + done, writes);
    }
}

/* Keeps the compiler from giving each row of a group a register of its own, which it then has to spill. */
HALO_INLINE char *opaque(const char *at) {
    __asm__("" : "+r"(at));
    return (char *)at;
}

/* Two rows to consecutive places: with one store, if they are words. */
HALO_INLINE void move_two(char *to, const char *first, const char *second, size_t unit) {
    typedef uint64_t two_words __attribute__((vector_size(2 * WORD)));
    if (unit == WORD) {
        uint64_t low, high;
        memcpy(&low, first, WORD);
        memcpy(&high, second, WORD);
        memcpy(to, &(two_words){low, high}, sizeof(two_words));
    } else {
        memcpy(to, first, unit);
        memcpy(to + unit, second, unit);
    }
}

HALO_INLINE void move_rows(char *to, side out, const char *from, side in, int64_t row, variant v) {
    if (v.pair == TOUCHING) {
        move_two(to, from, from + in.second, WORD);
        return;
    }
    halo_move_row(to, from, row, v.unit, v.exact);
    if (v.pair == PAIR) halo_move_row(to + out.second, from + in.second, row, v.unit, v.exact);
}

/* Stores that keep to one cache line retire together, so the halves of a pair are packed one after the other. */
HALO_INLINE void pack_group(char *to, side out, const char *from, side in, variant v) {
    prefetch_group(to, out, true, v);
    for (int i = 0; i < GROUP; i++) prefetch_row(from + i * in.step, in, false, v);
    for (int half = 0; half <= (v.pair == PAIR); half++) {
        const char *at = opaque(from + half * in.second);
        for (int i = 0; i < GROUP; i += 2, at = opaque(at + 2 * in.step))
            move_two(to + half * out.second + i * v.unit, at, at + in.step, v.unit);
    }
}

HALO_INLINE void unpack_group(char *to, side out, const char *from, side in, variant v) {
    prefetch_group(from, in, false, v);
    for (int i = 0; i < GROUP; i++, to = opaque(to + out.step)) {
        prefetch_row(to, out, true, v);
        move_rows(to, out, from + i * v.unit, in, (int64_t)v.unit, v);
    }
}

HALO_INLINE void move_plane(char *to, side out, const char *from, side in, int64_t row, int64_t left, variant v) {
    for (; v.buffer != NO_BUFFER && left >= GROUP; left -= GROUP, to += GROUP * out.step, from += GROUP * in.step)
        v.buffer == TO_BUFFER ? pack_group(to, out, opaque(from), in, v) : unpack_group(opaque(to), out, from, in, v);
    for (; v.buffer != NO_BUFFER && left > 0; left--, to += out.step, from += in.step)
        move_rows(to, out, from, in, row, v);
#pragma GCC unroll 4
    for (; left > 0; left--, to += out.step, from += in.step) {
        prefetch_row(to, out, true, v);
        prefetch_row(from, in, false, v);
        move_rows(to, out, from, in, row, v);
    }
}

HALO_INLINE void sweep_short(const halo_sweep *sweep, char *const base[], variant v) {
    if (!v.exact || v.unit > LONGEST_GROUPED_ROW) v.buffer = NO_BUFFER;
    char *to = halo_sweep_end(sweep, base, 0);
    const char *from = halo_sweep_end(sweep, base, 1);
    const int64_t row = v.exact ? (int64_t)v.unit : sweep->row;
    const int64_t to_step = v.buffer == TO_BUFFER ? row : sweep->stride[0][1];
    const int64_t from_step = v.buffer == FROM_BUFFER ? row : sweep->stride[1][1];
    const int64_t to_second = v.pair == SINGLE ? 0 : halo_sweep_end(sweep, base, 2) - to;
    const int64_t from_second = v.pair == SINGLE ? 0 : halo_sweep_end(sweep, base, 3) - from;
    /* Those that touch are paired anew: each row's second with the next row's first. */
    const bool shifts = v.pair == TOUCHING;
    const side out = make_side(row, to_step, shifts ? WORD : to_second, sweep->ahead[0]);
    const side in = make_side(row, from_step, shifts ? from_step - from_second : from_second, sweep->ahead[1]);
    for (int64_t j = sweep->count[0]; j > 0; j--, to += sweep->stride[0][0], from += sweep->stride[1][0]) {
        if (shifts) {
            const int64_t last = sweep->count[1] - 1;
            memcpy(to, from, WORD);
            move_plane(to + to_second, out, from + from_second, in, row, last, v);
            memcpy(to + to_second + last * to_step, from + from_second + last * from_step, WORD);
        } else {
            move_plane(to, out, from, in, row, sweep->count[1], v);
        }
    }
}

/* X(unit, exact, pair, buffer, uncached), in the order of a table's indices. */
#define FOR_CACHES(X, ...) X(__VA_ARGS__, 0) X(__VA_ARGS__, 1)
#define FOR_BUFFERS(X, ...)                                                                                            \
    FOR_CACHES(X, __VA_ARGS__, NO_BUFFER) FOR_CACHES(X, __VA_ARGS__, TO_BUFFER) FOR_CACHES(X, __VA_ARGS__, FROM_BUFFER)
#define FOR_PAIRS(X, ...) FOR_BUFFERS(X, __VA_ARGS__, SINGLE) FOR_BUFFERS(X, __VA_ARGS__, PAIR)

#define DEFINE_LOOP(unit, exact, pair, buffer, uncached)                                                               \
    static void move_##unit##_##exact##_##pair##_##buffer##_##uncached(const halo_sweep *sweep, char *const base[]) {  \
        sweep_short(sweep, base, (variant){unit, exact, pair, buffer, uncached});                                      \
    }
#define DEFINE_LOOPS(unit, exact) FOR_PAIRS(DEFINE_LOOP, unit, exact)
HALO_SHORT_ROWS(DEFINE_LOOPS)
FOR_CACHES(DEFINE_LOOP, 8, 1, TOUCHING, NO_BUFFER)
FOR_CACHES(DEFINE_LOOP, 8, 1, TOUCHING, FROM_BUFFER)

#define LIST_LOOP(unit, exact, pair, buffer, uncached) move_##unit##_##exact##_##pair##_##buffer##_##uncached,
#define LIST_LOOPS(unit, exact) {FOR_PAIRS(LIST_LOOP, unit, exact)},

static bool words_touch(const halo_sweep *sweep) {
    const halo_origins *at = &sweep->origins;
    return sweep->row == WORD && at->slot[0] == at->slot[2] &&
           at->offset[2] + WORD == at->offset[0] + sweep->stride[0][1];
}

static buffering find_buffer(const halo_sweep *sweep) {
    if (sweep->count[1] < GROUP) return NO_BUFFER;
    return sweep->stride[0][1] == sweep->row ? TO_BUFFER : sweep->stride[1][1] == sweep->row ? FROM_BUFFER : NO_BUFFER;
}

halo_loop *halo_loop_for_short_rows(const halo_sweep *sweep, bool pair) {
    static halo_loop *const loops[][2 * BUFFERINGS * 2] = {HALO_SHORT_ROWS(LIST_LOOPS)};
    static halo_loop *const touching[2][2] = {{FOR_CACHES(LIST_LOOP, 8, 1, TOUCHING, NO_BUFFER)},
                                              {FOR_CACHES(LIST_LOOP, 8, 1, TOUCHING, FROM_BUFFER)}};
    const buffering buffer = find_buffer(sweep);
    if (pair && sweep->count[1] >= GROUP && words_touch(sweep)) return touching[buffer == FROM_BUFFER][sweep->uncached];
    return loops[halo_short_row_kind(sweep->row)][(pair * BUFFERINGS + buffer) * 2 + sweep->uncached];
}
