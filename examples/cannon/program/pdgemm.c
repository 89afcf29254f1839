#include "pdgemm.h"

#include "failure.h"

#ifdef CANNON_WITH_SCALAPACK

#include "machine.h"
#include "progress.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_BLOCK = 32, LARGEST_BLOCK = 1024 };

/* ScaLAPACK installs no header. */
typedef void pgemm(const char *op_a, const char *op_b, const int *m, const int *n, const int *k, const void *alpha,
                   const void *a, const int *ia, const int *ja, const int *a_layout, const void *b, const int *ib,
                   const int *jb, const int *b_layout, const void *beta, void *c, const int *ic, const int *jc,
                   const int *c_layout);
pgemm psgemm_, pdgemm_, pcgemm_, pzgemm_;
int numroc_(const int *extent, const int *block, const int *place, const int *first_place, const int *places);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridinfo(int context, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int context);

typedef struct {
    void *data;
    int layout[9];
} cyclic_matrix;

static bool create_matrix(int context, halo_datatype type, int rows, int columns, int block, cyclic_matrix *matrix) {
    const int zero = 0;
    int grid[2];
    int place[2];
    Cblacs_gridinfo(context, &grid[0], &grid[1], &place[0], &place[1]);
    const int own_rows = numroc_(&rows, &block, &place[0], &zero, &grid[0]);
    const int64_t count = (int64_t)own_rows * numroc_(&columns, &block, &place[1], &zero, &grid[1]);
    if (count > INT32_MAX) return cannon_fail("a rank's share has more elements than ScaLAPACK can index");
    *matrix = (cyclic_matrix){calloc(count + 1, halo_datatype_size(type)),
                              {1, context, rows, columns, block, block, 0, 0, own_rows > 1 ? own_rows : 1}};
    if (!matrix->data) return cannon_fail("no memory for ScaLAPACK's matrices");
    for (int64_t i = 0; i < count; i++) {
        const double x = 2 * generate_random(0, i, rows) - 1;
        cannon_set(type, matrix->data, i, (cannon_scalar){x, -x});
    }
    return true;
}

static double time_once(const cannon_problem *problem, const options *o, cyclic_matrix matrices[3]) {
    pgemm *const routines[2][2] = {{pdgemm_, psgemm_}, {pzgemm_, pcgemm_}};
    const int one = 1;
    cannon_element alpha;
    cannon_element beta;
    cannon_set(problem->type, &alpha, 0, o->alpha);
    cannon_set(problem->type, &beta, 0, o->beta);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    routines[cannon_is_complex(problem->type)][cannon_is_single(problem->type)](
        "N", "N", &problem->m, &problem->n, &problem->k, &alpha, matrices[0].data, &one, &one, matrices[0].layout,
        matrices[1].data, &one, &one, matrices[1].layout, &beta, matrices[2].data, &one, &one, matrices[2].layout);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Runs the block size and grid of `trial`, and keeps it if it is the fastest so far. */
static bool try_layout(const cannon_problem *problem, const options *o, pdgemm_result trial, pdgemm_result *best) {
    int context = 0;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridinit(&context, "Row", trial.grid[0], trial.grid[1]);
    cyclic_matrix matrices[3] = {{0}};
    const bool ok = cannon_agree(
        MPI_COMM_WORLD, create_matrix(context, problem->type, problem->m, problem->k, trial.block, &matrices[0]) &&
                            create_matrix(context, problem->type, problem->k, problem->n, trial.block, &matrices[1]) &&
                            create_matrix(context, problem->type, problem->m, problem->n, trial.block, &matrices[2]));
    progress_stage("ScaLAPACK, blocks of %d on %d by %d ranks", trial.block, trial.grid[0], trial.grid[1]);
    if (ok) {
        trial.seconds = time_once(problem, o, matrices);
        if (trial.seconds < best->seconds) *best = trial;
        progress_show(1, NULL);
    }
    for (int i = 0; i < 3; i++) free(matrices[i].data);
    Cblacs_gridexit(context);
    return ok;
}

bool pdgemm_choose(const cannon_problem *problem, const options *o, pdgemm_result *best) {
    const int *grid = problem->grid;
    const double elements = ((double)problem->m + problem->n) * problem->k + (double)problem->m * problem->n;
    const double share = elements * (double)halo_datatype_size(problem->type) / grid[0] / grid[1];
    const double occupancy[] = {o->recipe.occupancy, o->recipe.occupancy, 1};
    if (!machine_has_memory(share + cannon_estimate_bytes(problem, grid[0] * grid[1], occupancy), "the comparison"))
        return false;
    const double longest = fmax(problem->k, fmax(problem->m, problem->n));
    *best = (pdgemm_result){.seconds = INFINITY};
    for (int turned = 0; turned <= (grid[0] != grid[1]); turned++)
        for (int block = SMALLEST_BLOCK; block <= LARGEST_BLOCK && (block == SMALLEST_BLOCK || block < longest);
             block *= 2)
            if (!try_layout(problem, o, (pdgemm_result){0, block, {grid[turned], grid[!turned]}}, best)) return false;
    best->seconds = INFINITY;
    return true;
}

bool pdgemm_run(const cannon_problem *problem, const options *o, pdgemm_result *best) {
    return try_layout(problem, o, *best, best);
}

#else

bool pdgemm_choose(const cannon_problem *problem, const options *o, pdgemm_result *best) {
    (void)problem, (void)o, (void)best;
    return cannon_fail("this build has no ScaLAPACK");
}

bool pdgemm_run(const cannon_problem *problem, const options *o, pdgemm_result *best) {
    return pdgemm_choose(problem, o, best);
}

#endif
