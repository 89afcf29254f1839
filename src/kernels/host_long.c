/* Loops that move rows longer than a cache line. */
#include "kernels/host_loop.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNED_ROW = 512,  /* from this size on, one more move is cheaper than stores that lie across two lines */
    LIBRARY_ROW = 4096, /* from this size on, the C library's memcpy beats a loop of vector moves */
    STREAM_BYTES = 8192 /* with no gap of over a line: enough for the hardware's prefetcher to take over */
};

static void move_by_library(const halo_sweep *sweep, char *const base[]) {
    char *to_first = halo_sweep_end(sweep, base, 0);
    const char *from_first = halo_sweep_end(sweep, base, 1);
    for (int64_t j = 0; j < sweep->count[0]; j++)
        for (int64_t i = 0; i < sweep->count[1]; i++)
            memcpy(to_first + j * sweep->stride[0][0] + i * sweep->stride[0][1],
                   from_first + j * sweep->stride[1][0] + i * sweep->stride[1][1], (size_t)sweep->row);
}

typedef char half_line __attribute__((vector_size(32), aligned(1), may_alias));
typedef char whole_line __attribute__((vector_size(64), aligned(1), may_alias));

HALO_INLINE void move_line(char *to, const char *from, bool at_once) {
    if (at_once) {
        *(whole_line *)to = *(const whole_line *)from;
        return;
    }
    const half_line low = *(const half_line *)from, high = *(const half_line *)(from + sizeof(half_line));
    *(half_line *)to = low;
    *(half_line *)(to + sizeof(half_line)) = high;
}

typedef enum { NEITHER, DESTINATION, BOTH } prefetching;

HALO_INLINE void sweep_long(const halo_sweep *sweep, char *const base[], prefetching ends, bool at_once) {
    const bool fetches_to = ends != NEITHER, fetches_from = ends == BOTH;
    char *to_plane = halo_sweep_end(sweep, base, 0);
    const char *from_plane = halo_sweep_end(sweep, base, 1);
    const int64_t last = sweep->row - HALO_CACHE_LINE, to_ahead = sweep->ahead[0], from_ahead = sweep->ahead[1];
    const int64_t to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    for (int64_t j = sweep->count[0]; j > 0; j--, to_plane += sweep->stride[0][0], from_plane += sweep->stride[1][0]) {
        char *to = to_plane;
        const char *from = from_plane;
        for (int64_t left = sweep->count[1]; left > 0; left--, to += to_step, from += from_step) {
            int64_t done = 0;
            if (last >= ALIGNED_ROW - HALO_CACHE_LINE) {
                if (fetches_to) halo_prefetch_write(to + to_ahead);
                if (fetches_from) halo_prefetch_read(from + from_ahead);
                move_line(to, from, at_once);
                done = HALO_CACHE_LINE - (int64_t)((uintptr_t)to % HALO_CACHE_LINE);
            }
            do {
                if (fetches_to) halo_prefetch_write(to + to_ahead + done);
                if (fetches_from) halo_prefetch_read(from + from_ahead + done);
                move_line(to + done, from + done, at_once);
            } while ((done += HALO_CACHE_LINE) < last);
            if (fetches_to) halo_prefetch_write(to + to_ahead + last + HALO_CACHE_LINE - 1);
            if (fetches_from) halo_prefetch_read(from + from_ahead + last + HALO_CACHE_LINE - 1);
            move_line(to + last, from + last, at_once);
        }
    }
}

#define DEFINE_LOOP(name, attributes, at_once, ends)                                                                   \
    attributes static void name##_##ends(const halo_sweep *sweep, char *const base[]) {                                \
        sweep_long(sweep, base, ends, at_once);                                                                        \
    }
#define DEFINE_LOOPS(name, attributes, at_once)                                                                        \
    DEFINE_LOOP(name, attributes, at_once, NEITHER)                                                                    \
    DEFINE_LOOP(name, attributes, at_once, DESTINATION)                                                                \
    DEFINE_LOOP(name, attributes, at_once, BOTH)                                                                       \
    static halo_loop *const name[] = {name##_NEITHER, name##_DESTINATION, name##_BOTH};

DEFINE_LOOPS(portable, , false)
#ifdef __x86_64__
DEFINE_LOOPS(avx2, __attribute__((target("avx2"))), false)
DEFINE_LOOPS(avx512, __attribute__((target("avx512f"))), true)
#endif

/* The hardware's prefetcher follows a long run of rows, but not the jump from one run to the next. */
static bool jumps(const halo_sweep *sweep, int end) {
    const int64_t step = llabs(sweep->stride[end][1]), run = step * sweep->count[1];
    if (step > sweep->row + HALO_CACHE_LINE) return true;
    return run < STREAM_BYTES && llabs(sweep->stride[end][0]) > run + HALO_CACHE_LINE;
}

static prefetching choose_prefetching(const halo_sweep *sweep) {
    if (sweep->ahead[0] == 0) return NEITHER;
    if (sweep->uncached && (jumps(sweep, 0) || jumps(sweep, 1))) return BOTH;
    /* A dense destination is a buffer that another core read last. Only a prefetch for writing takes its lines early.
     */
    return sweep->stride[0][1] == sweep->row ? DESTINATION : NEITHER;
}

halo_loop *halo_loop_for_long_rows(const halo_sweep *sweep) {
    if (sweep->row >= LIBRARY_ROW) return move_by_library;
#ifdef __x86_64__
    /* Processors older than VBMI2 lower their clock for such wide moves. */
    if (__builtin_cpu_supports("avx512vbmi2")) return avx512[choose_prefetching(sweep)];
    if (__builtin_cpu_supports("avx2")) return avx2[choose_prefetching(sweep)];
#endif
    return portable[choose_prefetching(sweep)];
}
