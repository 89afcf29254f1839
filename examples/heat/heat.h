/* The part of the example that depends on where it runs: cpu.c or gpu.cu. None of it calls halo. */
#ifndef HEAT_H
#define HEAT_H

#include <halo/types.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define HEAT_INLINE static inline __host__ __device__
#else
#define HEAT_INLINE static inline
#endif

/* The time step, in units of the squared cell size. The scheme is stable up to 1/6. */
#define HEAT_DT 0.125

/* One time step of a box of cells. Indices count the ghosts. */
typedef struct {
    const double *u;
    double *next;
    int64_t extent[3], first[3], count[3];
} heat_box;

/* Advances cell (i, j, k) of the box. */
HEAT_INLINE void heat_cell(const heat_box *box, int64_t i, int64_t j, int64_t k) {
    const int64_t row = box->extent[2], plane = box->extent[1] * row;
    const int64_t at = (box->first[0] + i) * plane + (box->first[1] + j) * row + box->first[2] + k;
    const double *u = box->u + at;
    box->next[at] = u[0] + HEAT_DT * (u[-plane] + u[plane] + u[-row] + u[row] + u[-1] + u[1] - 6 * u[0]);
}

/* What GPU thread number `thread` does. */
HEAT_INLINE void heat_thread(const heat_box *box, int64_t thread) {
    const int64_t row = thread / box->count[2], i = row / box->count[1];
    if (i < box->count[0]) heat_cell(box, i, row % box->count[1], thread % box->count[2]);
}

#ifdef __cplusplus
extern "C" {
#endif

/* Says which kind of memory to compute in, and on which stream. */
halo_memory heat_open(int rank_on_node, void **stream);

/* These two wait for the stream. */
void heat_upload(double *to, const double *host, size_t bytes, void *stream);
void heat_download(double *host, const double *from, size_t bytes, void *stream);

/* The box is not empty. */
void heat_advance(heat_box box, void *stream);

/* Runs what `enqueue` puts on the stream so many times, and waits for it. A GPU calls it once, to capture a graph. */
void heat_repeat(void (*enqueue)(void *state), void *state, int times, void *stream);

#ifdef __cplusplus
}
#endif

#endif
