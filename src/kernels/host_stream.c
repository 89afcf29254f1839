/* The loops that move long rows with stores that bypass the caches. */
#include "kernels/host_loop.h"

#ifdef __x86_64__
#include <emmintrin.h>
#include <string.h>

HALO_INLINE void stream_word(char *to, const char *from) {
    long long word;
    memcpy(&word, from, sizeof word);
    _mm_stream_si64((long long *)to, word);
}

HALO_INLINE void stream_vector(char *to, const char *from) {
    _mm_stream_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
}

HALO_INLINE void stream_row(char *to, const char *from, int64_t row, int64_t ahead) {
    int64_t done = (int64_t)((uintptr_t)to & 8);
    if (done != 0) stream_word(to, from);
    for (; done + HALO_CACHE_LINE <= row; done += HALO_CACHE_LINE) {
        halo_prefetch_read(from + done + ahead);
        for (int part = 0; part < HALO_CACHE_LINE; part += 16) stream_vector(to + done + part, from + done + part);
    }
    halo_prefetch_read(from + row - 1 + ahead);
    for (; done + 16 <= row; done += 16) stream_vector(to + done, from + done);
    if (done < row) stream_word(to + done, from + done);
}

static void stream_rows(const halo_sweep *sweep, char *const base[]) {
    char *to_first = halo_sweep_end(sweep, base, 0);
    const char *from_first = halo_sweep_end(sweep, base, 1);
    const int64_t row = sweep->row, count = sweep->count[1], from_step = sweep->stride[1][1], ahead = sweep->ahead[1];
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = to_first + j * sweep->stride[0][0];
        const char *from = from_first + j * sweep->stride[1][0];
        for (int64_t i = 0; i < count; i++) stream_row(to + i * row, from + i * from_step, row, ahead);
    }
    /* A release store does not order these. */
    _mm_sfence();
}

halo_loop *halo_loop_for_streaming(const halo_sweep *sweep) {
    const bool dense = sweep->count[1] == 1 || sweep->stride[0][1] == sweep->row;
    const bool words = sweep->row % 8 == 0 && sweep->stride[0][0] % 8 == 0;
    return sweep->row > HALO_SHORT_ROW && dense && words && !sweep->index[0] && !sweep->index[1] ? stream_rows : NULL;
}

/* Part of a line would cost memory a read as well, so the ends of each row go through the cache. */
HALO_INLINE void bypass_row(char *to, const char *from, int64_t row, int64_t ahead) {
    int64_t done = (int64_t)(-(uintptr_t)to % HALO_CACHE_LINE);
    if (done != 0) memcpy(to, from, (size_t)done);
    for (; done + HALO_CACHE_LINE <= row; done += HALO_CACHE_LINE) {
        halo_prefetch_read(from + done + ahead);
        for (int part = 0; part < HALO_CACHE_LINE; part += 16) stream_vector(to + done + part, from + done + part);
    }
    if (done < row) memcpy(to + done, from + done, (size_t)(row - done));
}

static void bypass_rows(const halo_sweep *sweep, char *const base[]) {
    enum { LONGEST_AHEAD = 4096 };
    const int64_t row = sweep->row, to_step = sweep->stride[0][1], from_step = sweep->stride[1][1];
    const int64_t ahead = row <= LONGEST_AHEAD ? sweep->ahead[1] : LONGEST_AHEAD / 4;
    for (int64_t j = 0; j < sweep->count[0]; j++) {
        char *to = halo_sweep_end(sweep, base, 0) + j * sweep->stride[0][0];
        const char *from = halo_sweep_end(sweep, base, 1) + j * sweep->stride[1][0];
        for (int64_t i = 0; i < sweep->count[1]; i++, to += to_step, from += from_step) {
            if ((uintptr_t)(to + to_step) % HALO_CACHE_LINE != 0) halo_prefetch_write(to + to_step);
            if ((uintptr_t)(to + row) % HALO_CACHE_LINE != 0) halo_prefetch_write(to + row);
            bypass_row(to, from, row, ahead);
        }
    }
    _mm_sfence();
}

halo_loop *halo_loop_for_bypass(const halo_sweep *sweep) {
    return sweep->row >= 4 * HALO_CACHE_LINE && !sweep->index[0] && !sweep->index[1] ? bypass_rows : NULL;
}
#else
halo_loop *halo_loop_for_bypass(const halo_sweep *sweep) {
    (void)sweep;
    return NULL;
}

halo_loop *halo_loop_for_streaming(const halo_sweep *sweep) {
    (void)sweep;
    return NULL;
}
#endif
