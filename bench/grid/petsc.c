/* PETSc's two ways to fill the ghosts of an array in place. Both run on the arrays that the others use. */
#include "grid/problem.h"
#include "petsc_session.h"

#include <petscdmda.h>
#include <petscsf.h>

typedef struct {
    MPI_Comm comm;
    DM dm;
    Vec *vectors;
    int fields;
} dmda;

/* A DMDA has one scatter, which serves one vector at a time. */
static void dmda_start(void *state) {
    const dmda *d = state;
    petsc_check(DMLocalToLocalBegin(d->dm, d->vectors[0], INSERT_VALUES, d->vectors[0]));
}

static void dmda_finish(void *state) {
    const dmda *d = state;
    for (int i = 0; i < d->fields; i++) {
        if (i > 0) petsc_check(DMLocalToLocalBegin(d->dm, d->vectors[i], INSERT_VALUES, d->vectors[i]));
        petsc_check(DMLocalToLocalEnd(d->dm, d->vectors[i], INSERT_VALUES, d->vectors[i]));
    }
}

static void dmda_destroy(void *state) {
    dmda *d = state;
    for (int i = 0; i < d->fields; i++) petsc_check(VecDestroy(&d->vectors[i]));
    petsc_check(DMDestroy(&d->dm));
    MPI_Comm_free(&d->comm);
    free(d->vectors);
    free(d);
}

static int widest(const grid_shape *shape) {
    int width = 0;
    for (int axis = 0; axis < shape->ndim; axis++) width = PetscMax(width, shape->width[axis]);
    return width;
}

static bool overflows(const grid_shape *shape) {
    double cells = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        cells *= (double)shape->cells[axis] + 2.0 * shape->width[axis] * shape->ranks[axis];
    return cells > (double)PETSC_MAX_INT;
}

static const char *dmda_objection(const grid_shape *shape) {
    if (shape->type->type != HALO_TYPE_F64) return "PETSc's vectors hold f64";
    if (shape->ndim > 3) return "a DMDA has at most 3 axes";
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (shape->width[axis] == 0 && shape->ranks[axis] == 1) continue;
        if (shape->width[axis] != widest(shape)) return "a DMDA has one width for all axes";
        if (shape->width[axis] > shape->cells[axis] / shape->ranks[axis])
            return "a DMDA's ghosts are no wider than a block";
    }
    return overflows(shape) ? "the grid overflows PETSc's indices" : NULL;
}

static void set_up(dmda *d, const layout *block) {
    const grid_shape *shape = &block->shape;
    DMBoundaryType ends[3] = {DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE};
    PetscInt cells[3] = {1, 1, 1}, ranks[3] = {1, 1, 1};
    int order = 0; /* PETSc numbers its ranks with axis 0 fastest */
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        if (shape->width[axis]) ends[axis] = shape->periodic[axis] ? DM_BOUNDARY_PERIODIC : DM_BOUNDARY_GHOSTED;
        cells[axis] = (PetscInt)shape->cells[axis];
        ranks[axis] = shape->ranks[axis];
        order = order * shape->ranks[axis] + block->place[axis];
    }
    MPI_Comm_split(MPI_COMM_WORLD, 0, order, &d->comm);
    petsc_check(DMDACreate(d->comm, &d->dm));
    petsc_check(DMSetDimension(d->dm, shape->ndim));
    petsc_check(DMDASetSizes(d->dm, cells[0], cells[1], cells[2]));
    petsc_check(DMDASetNumProcs(d->dm, ranks[0], ranks[1], ranks[2]));
    petsc_check(DMDASetBoundaryType(d->dm, ends[0], ends[1], ends[2]));
    petsc_check(DMDASetDof(d->dm, 1));
    petsc_check(DMDASetStencilType(d->dm, shape->stencil == HALO_STENCIL_BOX ? DMDA_STENCIL_BOX : DMDA_STENCIL_STAR));
    petsc_check(DMDASetStencilWidth(d->dm, widest(shape)));
    petsc_check(DMSetUp(d->dm));
}

const char *dmda_create(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    const grid_problem *p = problem;
    const char *objection = dmda_objection(&p->block.shape);
    if (objection) return objection;
    dmda *d = job_alloc(1, sizeof *d);
    set_up(d, &p->block);
    d->fields = p->block.shape.fields;
    d->vectors = job_alloc(d->fields, sizeof(Vec));
    for (int i = 0; i < d->fields; i++)
        petsc_check(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, (PetscInt)(p->block.bytes / sizeof(PetscScalar)),
                                          (PetscScalar *)p->plain->field[i], &d->vectors[i]));
    *made = (runner){arrays_workload(p->plain, EFFECT_FILL), d, dmda_start, dmda_finish, dmda_destroy, NAN};
    return NULL;
}

typedef struct {
    PetscSF sf;
    MPI_Datatype unit;
    char **field;
    int fields;
} forest;

static void forest_start(void *state) {
    const forest *f = state;
    for (int i = 0; i < f->fields; i++)
        petsc_check(PetscSFBcastBegin(f->sf, f->unit, f->field[i], f->field[i], MPI_REPLACE));
}

static void forest_finish(void *state) {
    const forest *f = state;
    for (int i = 0; i < f->fields; i++)
        petsc_check(PetscSFBcastEnd(f->sf, f->unit, f->field[i], f->field[i], MPI_REPLACE));
}

static void forest_destroy(void *state) {
    forest *f = state;
    petsc_check(PetscSFDestroy(&f->sf));
    free(f);
}

/* Of cell number `cell` of a box. */
static PetscInt element_index(const layout *block, const int64_t corner[], const int64_t count[], int64_t cell) {
    int64_t offset = 0;
    for (int axis = 0; axis < block->shape.ndim; cell /= count[axis++])
        offset += (corner[axis] + cell % count[axis]) * block->stride[axis];
    return (PetscInt)(offset / block->stride[0]);
}

static void link_ghosts(PetscSF sf, const layout *block) {
    const pieces list = layout_pieces(block, PIECES_RECEIVED);
    const int64_t count = layout_cells(block, &list);
    PetscInt *ghosts = job_alloc(count, sizeof *ghosts), at = 0;
    PetscSFNode *owners = job_alloc(count, sizeof *owners);
    for (const piece *p = list.at; p < list.at + list.count; p++) {
        const layout owner = layout_create(&block->shape, p->peer);
        for (int64_t cell = 0, cells = layout_cells(block, &(pieces){(piece *)p, 1}); cell < cells; cell++, at++) {
            ghosts[at] = element_index(block, p->to, p->count, cell);
            owners[at] = (PetscSFNode){p->peer, element_index(&owner, p->from, p->count, cell)};
        }
    }
    petsc_check(PetscSFSetGraph(sf, (PetscInt)(block->bytes / block->stride[0]), at, ghosts, PETSC_COPY_VALUES, owners,
                                PETSC_COPY_VALUES));
    free(ghosts);
    free(owners);
    free(list.at);
}

const char *petscsf_create(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    const grid_problem *p = problem;
    if (job_max((double)p->block.bytes / (double)p->block.stride[0]) > (double)PETSC_MAX_INT)
        return "a block overflows PETSc's indices";
    forest *f = job_alloc(1, sizeof *f);
    *f = (forest){NULL, elements_mpi_type(p->block.shape.type), p->plain->field, p->block.shape.fields};
    petsc_check(PetscSFCreate(MPI_COMM_WORLD, &f->sf));
    link_ghosts(f->sf, &p->block);
    petsc_check(PetscSFSetUp(f->sf));
    *made = (runner){arrays_workload(p->plain, EFFECT_FILL), f, forest_start, forest_finish, forest_destroy, NAN};
    return NULL;
}
