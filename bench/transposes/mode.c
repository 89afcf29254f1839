/* The transpose mode: a whole array goes from one split to another. */
#include "plans.h"
#include "transposes/problem.h"

#include <string.h>

static const suite_case suite[] = {{"kept-32", "--grid 32 --type c128"},
                                   {"kept-128", "--grid 128 --type c128"},
                                   {"kept-256", "--grid 256 --type c128"},
                                   {"changed-32", "--grid 32 --type c128 --order changed"},
                                   {"changed-128", "--grid 128 --type c128 --order changed"},
                                   {"changed-256", "--grid 256 --type c128 --order changed"},
                                   {"changed-odd", "--grid 250x243x201 --order changed"},
                                   {0}};

static halo_field *add_slab(const transpose_problem *p, halo_plan *plan, int axis, char *data, const int64_t stride[]) {
    const slab own = transposes_slab(p, axis, job.rank);
    const int none[AXES] = {0};
    int64_t first[AXES] = {0};
    halo_view view = {.data = data, .type = p->type->type, .ndim = AXES};
    memcpy(view.extent, p->cells, sizeof p->cells);
    memcpy(view.stride, stride, sizeof p->from);
    first[axis] = own.first;
    view.extent[axis] = own.count;
    halo_grid *grid;
    halo_field *field;
    cli_check(halo_grid_create_blocks(p->context, AXES, p->cells, none, 1, first, view.extent, &grid));
    cli_check(halo_plan_add_field(plan, grid, &view, none, NULL, HALO_STENCIL_BOX, &field));
    cli_check(halo_grid_destroy(grid));
    return field;
}

static const char *by_halo(void *problem, int from_halo, const char *options, runner *made) {
    transpose_problem *p = problem;
    transpose_arrays *arrays = transposes_arrays(p, from_halo);
    halo_plan *plan;
    cli_check(halo_plan_create(p->context, &plan));
    halo_field *source = add_slab(p, plan, Z, arrays->from, p->from);
    cli_check(halo_field_set_source(add_slab(p, plan, Y, arrays->to, p->to), source));
    made->work = transposes_workload(arrays);
    return plans_commit(plan, options, NULL, made);
}

static void copy(void *state) {
    const transpose_arrays *a = state;
    memcpy(a->to, a->from, (size_t)(a->problem->z.count * a->problem->from[Z]));
}

static void keep(void *state) {
    (void)state;
}

static const char *by_copying(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    transpose_arrays *arrays = transposes_arrays(problem, false);
    *made = (runner){transposes_copy_workload(arrays), arrays, NULL, copy, keep, 0};
    return NULL;
}

static const contestant contestants[] = {
    {"alltoallw", "MPI_Alltoallw with datatypes", ROLE_BASELINE, transposes_by_datatypes, 0, NULL, NEEDS_NOTHING},
    {"packed", "packed by hand, in tiles, around MPI_Alltoallv", ROLE_BASELINE, transposes_by_hand, 0, NULL,
     NEEDS_NOTHING},
#ifdef BENCH_WITH_FFTW
    {"fftw", "FFTW's MPI transpose", ROLE_BASELINE, transposes_by_fftw, 0, NULL, NEEDS_NOTHING},
#endif
    {"copy", "memcpy of as many bytes, within each rank", ROLE_LIMIT, by_copying, 0, NULL, NEEDS_NOTHING},
    {"halo", "halo, on arrays from malloc", ROLE_HALO, by_halo, false, "", NEEDS_NOTHING},
    {"halo-memory", "halo, on arrays from halo_memory_alloc", ROLE_HALO, by_halo, true, "", NEEDS_OWN_ARRAYS},
    {0}};

const mode transpose_mode = {"transpose",     " grid type order ", suite, contestants, TIMES_EXCHANGE,
                             transposes_open, transposes_close,    NULL};
