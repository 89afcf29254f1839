/* The modes on host grids: filling ghosts, and summing them into their owners. */
#include "grid/problem.h"
#include "plans.h"

static const suite_case suite[] = {{"tiny", "--cells 16x16x16 --cut 2"},
                                   {"plane", "--cells 256x256 --cut 0"},
                                   {"cube", "--cells 64x64x64 --width 2 --cut 2"},
                                   {"strided", "--cells 64x64x64 --cut 0 --periodic 1,0,0"},
                                   {"slab", "--cells 128x128x128 --width 2 --cut 2 --periodic 0,0,1"},
                                   {"weather", "--cells 48x48x60 --width 3,3,0 --fields 16 --cut 1 --periodic 1,1,0"},
                                   {"big", "--cells 192x192x192 --width 3 --fields 4 --cut 2"},
                                   {0}};

enum { ON_MALLOC, ON_HALO_MEMORY, REVERSED };

static const char *halo_create(void *problem, int variant, const char *options, runner *made) {
    const grid_problem *p = problem;
    grid_arrays *arrays = variant == ON_HALO_MEMORY ? p->shared : p->plain;
    halo_plan *plan = grid_plan(p, arrays->field, HALO_MEMORY_HOST);
    if (variant == REVERSED) cli_check(halo_plan_set_reverse(plan, HALO_OP_SUM));
    made->work = arrays_workload(arrays, variant == REVERSED ? EFFECT_SUM : EFFECT_FILL);
    return plans_commit(plan, options, NULL, made);
}

static const contestant fillers[] = {
    {"halo", "halo, on arrays from malloc", ROLE_HALO, halo_create, ON_MALLOC, "", NEEDS_NOTHING},
    {"halo-alloc", "halo, on arrays from halo_memory_alloc", ROLE_HALO, halo_create, ON_HALO_MEMORY, "",
     NEEDS_OWN_ARRAYS},
    {"expert", "as packed, with both ends of axis 0 in one sweep, and prefetches", ROLE_BASELINE, packed_create,
     PACKED_TUNED, NULL, NEEDS_NOTHING},
    {"packed", "a persistent message per peer, loops by row length, own images copied directly", ROLE_BASELINE,
     packed_create, PACKED_FACE_BY_FACE, NULL, NEEDS_NOTHING},
    {"datatypes", "subarray datatypes, a persistent message per face", ROLE_BASELINE, datatypes_create,
     DATATYPES_PER_FACE, NULL, NEEDS_NOTHING},
    {"neighbor", "MPI_Neighbor_alltoallw, a datatype per peer", ROLE_BASELINE, datatypes_create, DATATYPES_NEIGHBOR,
     NULL, NEEDS_NOTHING},
#ifdef BENCH_WITH_PETSC
    {"dmda", "PETSc's DMLocalToLocal, in place", ROLE_BASELINE, dmda_create, 0, NULL, NEEDS_PETSC},
    {"petscsf", "a PetscSF over the ghosts alone, all fields in flight together", ROLE_BASELINE, petscsf_create, 0,
     NULL, NEEDS_PETSC},
#endif
    {"window", "packs through a double buffer in an MPI-3 shared window, with one flag", ROLE_WINDOW, window_create,
     WINDOW_PACKED, NULL, NEEDS_NOTHING},
    {"window-direct", "arrays in an MPI-3 shared window, copied straight from the neighbours'", ROLE_WINDOW,
     window_create, WINDOW_DIRECT, NULL, NEEDS_OWN_ARRAYS},
    {"limit", "the expert's loops fill the same ghosts from the rank's own array", ROLE_LIMIT, packed_create,
     PACKED_ALONE, NULL, NEEDS_NOTHING},
    {0}};

static const contestant summers[] = {
    {"reverse", "halo sums the ghosts into their owners", ROLE_HALO, halo_create, REVERSED, "", NEEDS_NOTHING},
    {"forward", "halo fills the ghosts", ROLE_BASELINE, halo_create, ON_MALLOC, "", NEEDS_NOTHING},
    {0}};

static void *open_problem(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    const bool needs_shared = race_has(rules, halo_create, ON_HALO_MEMORY);
    const bool needs_window = race_has(rules, window_create, WINDOW_DIRECT);
    grid_problem *p = grid_open(flags, context, 1 + needs_shared + needs_window, facts);
    if (needs_shared) p->shared = arrays_create(&p->block, context);
    if (needs_window) p->in_window = arrays_create_in_window(&p->block);
    return p;
}

const mode grid_mode = {"grid", GRID_FLAGS, suite, fillers, TIMES_EXCHANGE, open_problem, grid_close, NULL};
const mode reverse_mode = {"reverse", GRID_FLAGS, suite, summers, TIMES_EXCHANGE, open_problem, grid_close, NULL};
