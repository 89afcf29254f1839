/* One MPI_Alltoallw, with a datatype for each peer at each end. */
#include "transposes/problem.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const transpose_arrays *arrays;
    int *ones, *zeros;
    MPI_Datatype *sent, *received;
} exchange;

static MPI_Datatype box_type(const element_type *type, const int64_t count[], const int64_t stride[], MPI_Aint offset) {
    MPI_Datatype inner = elements_mpi_type(type), outer;
    for (int axis = 0; axis < AXES; axis++, inner = outer) {
        if (axis == X && stride[X] == type->bytes)
            MPI_Type_contiguous((int)count[X], inner, &outer);
        else
            MPI_Type_create_hvector((int)count[axis], 1, stride[axis], inner, &outer);
        if (axis > 0) MPI_Type_free(&inner);
    }
    MPI_Type_create_hindexed_block(1, 1, &offset, inner, &outer);
    MPI_Type_free(&inner);
    MPI_Type_commit(&outer);
    return outer;
}

static void run(void *state) {
    const exchange *e = state;
    MPI_Alltoallw(e->arrays->from, e->ones, e->zeros, e->sent, e->arrays->to, e->ones, e->zeros, e->received,
                  MPI_COMM_WORLD);
}

static void destroy(void *state) {
    exchange *e = state;
    for (int peer = 0; peer < job.size; peer++) {
        MPI_Type_free(&e->sent[peer]);
        MPI_Type_free(&e->received[peer]);
    }
    free(e->ones);
    free(e->zeros);
    free((void *)e->sent);
    free((void *)e->received);
    free(e);
}

const char *transposes_by_datatypes(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    transpose_problem *p = problem;
    transpose_arrays *arrays = transposes_arrays(p, false);
    exchange *e = job_alloc(1, sizeof *e);
    *e = (exchange){arrays, job_alloc(job.size, sizeof(int)), job_alloc(job.size, sizeof(int)),
                    (MPI_Datatype *)job_alloc(job.size, sizeof(MPI_Datatype)),
                    (MPI_Datatype *)job_alloc(job.size, sizeof(MPI_Datatype))};
    for (int peer = 0; peer < job.size; peer++) {
        const slab y = transposes_slab(p, Y, peer), z = transposes_slab(p, Z, peer);
        const int64_t sent[] = {p->cells[X], y.count, p->z.count}, received[] = {p->cells[X], p->y.count, z.count};
        e->ones[peer] = 1;
        e->sent[peer] = box_type(p->type, sent, p->from, y.first * p->from[Y]);
        e->received[peer] = box_type(p->type, received, p->to, z.first * p->to[Z]);
    }
    *made = (runner){transposes_workload(arrays), e, NULL, run, destroy, NAN};
    return NULL;
}
