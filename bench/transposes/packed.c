/*
 * Packing by hand around one MPI_Alltoallv. The rank's own part is copied directly, a changed order is turned in tiles,
 * and with the order kept the messages land in place.
 */
#include "transposes/problem.h"

#include <stdlib.h>
#include <string.h>

enum { TILE = 16, COUNTS = 0, STARTS, TABLES };

typedef struct {
    const transpose_arrays *arrays;
    char *out, *in;
    int *sent[TABLES], *received[TABLES]; /* in elements */
} exchange;

/* From rows of x, `pitch` apart, to rows of z. */
static inline __attribute__((always_inline)) void turn_plane(char *to, int64_t to_pitch, const char *from,
                                                             int64_t pitch, int64_t nx, int64_t nz, size_t bytes) {
    for (int64_t z0 = 0; z0 < nz; z0 += TILE)
        for (int64_t x0 = 0; x0 < nx; x0 += TILE) {
            const int64_t x1 = x0 + TILE < nx ? x0 + TILE : nx, z1 = z0 + TILE < nz ? z0 + TILE : nz;
            for (int64_t x = x0; x < x1; x++)
                for (int64_t z = z0; z < z1; z++)
                    memcpy(to + x * to_pitch + z * (int64_t)bytes, from + z * pitch + x * (int64_t)bytes, bytes);
        }
}

/* Puts planes of z, `pitch` apart, that hold this rank's rows, into the result. */
static void unpack(const transpose_arrays *a, slab z, const char *from, int64_t pitch) {
    const transpose_problem *p = a->problem;
    char *to = a->to + z.first * p->to[Z];
    for (int64_t k = 0; !p->turned && k < z.count; k++) memcpy(to + k * p->to[Z], from + k * pitch, (size_t)p->to[Z]);
#define TURN(bytes) turn_plane(to + y * p->to[Y], p->to[X], from + y * p->from[Y], pitch, p->cells[X], z.count, bytes)
    for (int64_t y = 0; p->turned && y < p->y.count; y++) SWITCH_ON_ROW_BYTES(p->type->bytes, TURN)
#undef TURN
}

static void run(void *state) {
    const exchange *e = state;
    const transpose_arrays *a = e->arrays;
    const transpose_problem *p = a->problem;
    const int64_t size = p->type->bytes;
    for (int peer = 0; peer < job.size; peer++) {
        const slab y = transposes_slab(p, Y, peer);
        const int64_t bytes = y.count * p->from[Y];
        for (int64_t z = 0; peer != job.rank && z < p->z.count; z++)
            memcpy(e->out + e->sent[STARTS][peer] * size + z * bytes, a->from + z * p->from[Z] + y.first * p->from[Y],
                   (size_t)bytes);
    }
    MPI_Datatype type = elements_mpi_type(p->type);
    MPI_Alltoallv(e->out, e->sent[COUNTS], e->sent[STARTS], type, p->turned ? e->in : a->to, e->received[COUNTS],
                  e->received[STARTS], type, MPI_COMM_WORLD);
    unpack(a, p->z, a->from + p->y.first * p->from[Y], p->from[Z]);
    for (int peer = 0; p->turned && peer < job.size; peer++)
        if (peer != job.rank)
            unpack(a, transposes_slab(p, Z, peer), e->in + e->received[STARTS][peer] * size, p->y.count * p->from[Y]);
}

static void destroy(void *state) {
    exchange *e = state;
    for (int table = 0; table < TABLES; table++) {
        free(e->sent[table]);
        free(e->received[table]);
    }
    free(e->out);
    free(e->in);
    free(e);
}

const char *transposes_by_hand(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    transpose_problem *p = problem;
    exchange *e = job_alloc(1, sizeof *e);
    transpose_arrays *arrays = transposes_arrays(p, false);
    e->arrays = arrays;
    for (int table = 0; table < TABLES; table++) {
        e->sent[table] = job_alloc(job.size, sizeof(int));
        e->received[table] = job_alloc(job.size, sizeof(int));
    }
    int sent = 0, received = 0;
    for (int peer = 0; peer < job.size; peer++) {
        if (peer == job.rank) continue;
        const slab y = transposes_slab(p, Y, peer), z = transposes_slab(p, Z, peer);
        e->sent[STARTS][peer] = sent;
        e->received[STARTS][peer] = p->turned ? received : (int)(z.first * p->y.count * p->cells[X]);
        sent += e->sent[COUNTS][peer] = (int)(p->cells[X] * y.count * p->z.count);
        e->received[COUNTS][peer] = (int)(p->cells[X] * p->y.count * z.count);
        if (p->turned) received += e->received[COUNTS][peer];
    }
    e->out = job_alloc(sent, (size_t)p->type->bytes);
    e->in = job_alloc(received, (size_t)p->type->bytes);
    *made = (runner){transposes_workload(arrays), e, NULL, run, destroy, ((double)sent + received) * p->type->bytes};
    return NULL;
}
