/* FFTW's MPI transpose, planned with FFTW_MEASURE. */
#include "transposes/problem.h"

#include <fftw3-mpi.h>
#include <math.h>

static void run(void *plan) {
    fftw_execute(plan);
}

static void destroy(void *plan) {
    fftw_destroy_plan(plan);
}

/* The matrix is z by y, of rows of x, whose result stays in that order; or z by y and x together, of elements. */
const char *transposes_by_fftw(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    transpose_problem *p = problem;
    const ptrdiff_t doubles = p->type->bytes / (int)sizeof(double), joined = p->turned ? p->cells[X] : 1;
    if (doubles == 0) return "it moves doubles";
    fftw_mpi_init();
    transpose_arrays *arrays = transposes_arrays(p, false);
    fftw_plan plan = fftw_mpi_plan_many_transpose(p->cells[Z], p->cells[Y] * joined, doubles * p->cells[X] / joined,
                                                  transposes_slab_size(p, Z), transposes_slab_size(p, Y) * joined,
                                                  (double *)arrays->from, (double *)arrays->to, MPI_COMM_WORLD,
                                                  FFTW_MEASURE | (p->turned ? 0 : FFTW_MPI_TRANSPOSED_OUT));
    if (!plan) return "it has no plan for this shape";
    *made = (runner){transposes_workload(arrays), plan, NULL, run, destroy, NAN};
    return NULL;
}
