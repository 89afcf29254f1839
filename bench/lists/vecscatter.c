/* PETSc's VecScatter, set up as its sparse matrices set it up: by blocks, into a vector of the ghosts alone. */
#include "lists/problem.h"
#include "petsc_session.h"

#include <petscvec.h>

typedef struct {
    Vec owned, ghosts;
    VecScatter scatter;
} scatterer;

static void start(void *state) {
    const scatterer *s = state;
    petsc_check(VecScatterBegin(s->scatter, s->owned, s->ghosts, INSERT_VALUES, SCATTER_FORWARD));
}

static void finish(void *state) {
    const scatterer *s = state;
    petsc_check(VecScatterEnd(s->scatter, s->owned, s->ghosts, INSERT_VALUES, SCATTER_FORWARD));
}

static void destroy(void *state) {
    scatterer *s = state;
    petsc_check(VecScatterDestroy(&s->scatter));
    petsc_check(VecDestroy(&s->owned));
    petsc_check(VecDestroy(&s->ghosts));
    free(s);
}

const char *vecscatter_create(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    list_problem *p = problem;
    const PetscInt block = p->components;
    if (p->type->type != HALO_TYPE_F64) return "PETSc's vectors hold f64";
    if ((double)p->entries * p->components * job.size > (double)PETSC_MAX_INT)
        return "the entries overflow PETSc's indices";
    scatterer *s = job_alloc(1, sizeof *s);
    petsc_check(VecCreateMPIWithArray(MPI_COMM_WORLD, block, block * p->entries, PETSC_DECIDE, (PetscScalar *)p->array,
                                      &s->owned));
    petsc_check(VecCreateSeqWithArray(PETSC_COMM_SELF, block, block * p->ghosts,
                                      (PetscScalar *)lists_entry(p, p->entries), &s->ghosts));
    PetscInt *numbers = job_alloc(p->ghosts, sizeof *numbers);
    for (int32_t i = 0; i < p->ghosts; i++) numbers[i] = (PetscInt)p->number[p->entries + i];
    IS from, to;
    petsc_check(ISCreateBlock(PETSC_COMM_SELF, block, p->ghosts, numbers, PETSC_USE_POINTER, &from));
    petsc_check(ISCreateStride(PETSC_COMM_SELF, block * p->ghosts, 0, 1, &to));
    petsc_check(VecScatterCreate(s->owned, from, s->ghosts, to, &s->scatter));
    petsc_check(VecScatterSetUp(s->scatter));
    petsc_check(ISDestroy(&from));
    petsc_check(ISDestroy(&to));
    free(numbers);
    *made = (runner){lists_workload(p), s, start, finish, destroy, NAN};
    return NULL;
}
