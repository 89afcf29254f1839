#include "gemm.h"

#include "failure.h"
#include "generate.h"
#include "gpu.h"
#include "gpu_blas.h"
#include "host.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_IF_SPARSE = 2048 };

/* A, B and C lie one after the other. */
typedef struct {
    cannon_gemm gemm;
    cannon_element one;
    char *values;
    size_t b, c, bytes;
} trial;

static int side_of(const cannon_problem *problem, int extent, int parts) {
    const int side = extent / parts + (extent % parts > 0);
    return side < 1 ? 1 : problem->block && side > LONGEST_IF_SPARSE ? LONGEST_IF_SPARSE : side;
}

/* The values are random, because a chip that is limited by its power multiplies zeros faster. */
static bool prepare(const cannon_problem *problem, trial *t) {
    const size_t size = halo_datatype_size(problem->type);
    t->gemm = (cannon_gemm){problem->type,
                            side_of(problem, problem->m, problem->grid[0]),
                            side_of(problem, problem->n, problem->grid[1]),
                            side_of(problem, problem->k, 1),
                            false,
                            &t->one,
                            &t->one};
    cannon_set(problem->type, &t->one, 0, (cannon_scalar){1, 0});
    t->b = (size * t->gemm.m * t->gemm.k + 255) / 256 * 256;
    t->c = t->b + (size * t->gemm.k * t->gemm.n + 255) / 256 * 256;
    t->bytes = t->c + size * t->gemm.m * t->gemm.n;
    if ((double)t->bytes > problem->most_bytes / 2 || !(t->values = malloc(t->bytes)))
        return cannon_fail("--gemm needs another %.3g GB of memory on each rank", 1e-9 * (double)t->bytes);
    for (size_t i = 0; i < t->bytes / size; i++) {
        const double x = 2 * generate_random(0, (int64_t)i, 0) - 1;
        cannon_set(problem->type, t->values, (int64_t)i, (cannon_scalar){x, -x});
    }
    return true;
}

static bool time_on_host(const trial *t, double *seconds) {
    const cannon_gemm *g = &t->gemm;
    MPI_Barrier(MPI_COMM_WORLD);
    *seconds = -MPI_Wtime();
    cannon_host_gemm(g->type, g->m, g->n, g->k, &t->one, t->values, t->values + t->b, g->k, t->values + t->c);
    *seconds += MPI_Wtime();
    return true;
}

/* The first call lets the library choose and load its kernel, and the second is timed. */
static bool time_on_gpu(const trial *t, double *seconds) {
    void *stream = NULL, *blas = NULL, *start = NULL, *stop = NULL, *values = NULL;
    bool ok = gpu_stream_create(&stream) && cannon_blas_create(stream, &blas) && gpu_event_create(&start) &&
              gpu_event_create(&stop) && gpu_alloc(t->bytes, &values) &&
              gpu_copy(GPU_UPLOAD, values, t->values, t->bytes, stream);
    for (int call = 0; call < 2; call++) {
        MPI_Barrier(MPI_COMM_WORLD);
        ok = ok && gpu_event_record(start, stream) &&
             cannon_blas_gemm(blas, &t->gemm, values, (char *)values + t->b, (char *)values + t->c) &&
             gpu_event_record(stop, stream) && gpu_event_seconds(start, stop, seconds);
    }
    if (!ok) cannon_fail("--gemm: %s", gpu_error());
    if (stream) gpu_stream_wait(stream);
    gpu_free(values);
    gpu_event_destroy(start);
    gpu_event_destroy(stop);
    cannon_blas_destroy(blas);
    gpu_stream_destroy(stream);
    return ok;
}

bool gemm_run(const cannon_problem *problem, gemm_result *best) {
    trial t = {0};
    double seconds = 0;
    const bool ok = cannon_agree(MPI_COMM_WORLD, prepare(problem, &t)) &&
                    cannon_agree(MPI_COMM_WORLD, (problem->on_gpu ? time_on_gpu : time_on_host)(&t, &seconds));
    free(t.values);
    if (!ok) return false;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    best->seconds = best->flops > 0 ? fmin(best->seconds, seconds) : seconds;
    best->flops = (cannon_is_complex(problem->type) ? 8.0 : 2.0) * t.gemm.m * t.gemm.n * t.gemm.k * problem->grid[0] *
                  problem->grid[1];
    return true;
}
