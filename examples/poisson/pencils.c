/*
 * The solver on pencils. FFTW transforms along one axis at a time, and halo moves the waves to the pencils of the next
 * axis, in a layout where that axis is the fastest:
 *
 *     f -> waves[z][y][x] -> [z][x][y] -> [y][x][z], divided there, and then the same way back to u
 */
#include "poisson.h"

#include <fftw3.h>
#include <stdlib.h>

enum { FORTH, BACK };

typedef struct {
    const problem *p;
    halo_grid *grids[AXES];
    halo_view waves[AXES];
    halo_plan *moves[2][2];        /* between the pencils of an axis and of the next, each way */
    fftw_plan transforms[AXES][2]; /* NULL for an empty pencil */
    double *eigenvalues;           /* along z */
} solver;

static halo_view pencil_view(const halo_grid *grid, int along) {
    static const int orders[AXES][AXES] = {{X, Y, Z}, {Y, X, Z}, {Z, X, Y}}; /* the fastest first */
    halo_view view = {.type = HALO_TYPE_C128, .ndim = AXES};
    cli_check(halo_grid_block(grid, 0, NULL, view.extent));
    int64_t stride = sizeof(double complex);
    for (const int *axis = orders[along]; axis < orders[along] + AXES; stride *= view.extent[*axis++])
        view.stride[*axis] = stride;
    return view;
}

static int64_t count_of(const halo_view *view) {
    return view->extent[X] * view->extent[Y] * view->extent[Z];
}

static halo_plan *plan_move(const solver *s, int from, int to) {
    const int no_ghosts[AXES] = {0};
    halo_plan *plan;
    halo_field *source, *field;
    cli_check(halo_plan_create(s->p->ctx, &plan));
    cli_check(halo_plan_add_field(plan, s->grids[from], &s->waves[from], no_ghosts, NULL, HALO_STENCIL_BOX, &source));
    cli_check(halo_plan_add_field(plan, s->grids[to], &s->waves[to], no_ghosts, NULL, HALO_STENCIL_BOX, &field));
    cli_check(halo_field_set_source(field, source));
    cli_check(halo_plan_commit(plan, NULL));
    return plan;
}

/* Between the cells of a real array, which has ghosts, and the waves along x. */
static fftw_plan plan_real_transform(const solver *s, int way) {
    const halo_view *cells = way == FORTH ? &s->p->f : &s->p->u, *waves = &s->waves[X];
    fftw_iodim64 axes[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        const ptrdiff_t real = cells->stride[axis] / (ptrdiff_t)sizeof(double);
        const ptrdiff_t wave = waves->stride[axis] / (ptrdiff_t)sizeof(double complex);
        axes[axis] = (fftw_iodim64){s->p->count[axis], way == FORTH ? real : wave, way == FORTH ? wave : real};
    }
    double *first = cell_of(cells, 0, 0, 0);
    return way == FORTH ? fftw_plan_guru64_dft_r2c(1, axes, 2, axes + 1, first, waves->data, FFTW_MEASURE)
                        : fftw_plan_guru64_dft_c2r(1, axes, 2, axes + 1, waves->data, first, FFTW_MEASURE);
}

static fftw_plan plan_transform(const solver *s, int axis, int way) {
    const halo_view *waves = &s->waves[axis];
    if (count_of(waves) == 0) return NULL;
    const ptrdiff_t n = waves->extent[axis];
    const fftw_iodim64 along = {n, 1, 1}, rows = {count_of(waves) / n, n, n};
    fftw_plan plan = axis == X ? plan_real_transform(s, way)
                               : fftw_plan_guru64_dft(1, &along, 1, &rows, waves->data, waves->data,
                                                      way == FORTH ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_MEASURE);
    if (!plan) cli_abort("FFTW has no plan for axis %d", axis);
    return plan;
}

static void *create(const problem *p) {
    solver *s = calloc(1, sizeof *s);
    if (!s) cli_abort("out of memory");
    s->p = p;
    s->eigenvalues = list_eigenvalues(p, Z);
    const int64_t waves[] = {p->cells[X] / 2 + 1, p->cells[Y], p->cells[Z]};
    cli_check(halo_grid_create_pencils(p->ctx, waves, (const int[AXES]){0}, p->ranks, s->grids));
    for (int axis = 0; axis < AXES; axis++) s->waves[axis] = pencil_view(s->grids[axis], axis);
    /* The pencils along x and along z are never in use together. */
    const int64_t in_x = count_of(&s->waves[X]), in_z = count_of(&s->waves[Z]);
    s->waves[X].data = s->waves[Z].data = allocate(p, in_x > in_z ? in_x : in_z, sizeof(double complex));
    s->waves[Y].data = allocate(p, count_of(&s->waves[Y]), sizeof(double complex));
    for (int axis = 0; axis < AXES; axis++)
        for (int way = FORTH; way <= BACK; way++) s->transforms[axis][way] = plan_transform(s, axis, way);
    for (int axis = X; axis < Z; axis++) {
        s->moves[axis][FORTH] = plan_move(s, axis, axis + 1);
        s->moves[axis][BACK] = plan_move(s, axis + 1, axis);
    }
    return s;
}

static void divide(const solver *s) {
    const int64_t *n = s->p->cells, *count = s->waves[Z].extent;
    int64_t first[AXES];
    cli_check(halo_grid_block(s->grids[Z], 0, first, NULL));
    double complex *row = s->waves[Z].data;
    for (int64_t y = first[Y]; y < first[Y] + count[Y]; y++)
        for (int64_t x = first[X]; x < first[X] + count[X]; x++, row += n[Z])
            divide_row(row, n[Z], s->eigenvalues, eigenvalue(x, n[X]) + eigenvalue(y, n[Y]),
                       (double)(n[X] * n[Y] * n[Z]));
}

static void solve(void *state) {
    const solver *s = state;
    for (int axis = X; axis <= Z; axis++) {
        if (s->transforms[axis][FORTH]) fftw_execute(s->transforms[axis][FORTH]);
        if (axis < Z) cli_check(halo_plan_exchange(s->moves[axis][FORTH], NULL));
    }
    divide(s);
    for (int axis = Z; axis >= X; axis--) {
        if (axis < Z) cli_check(halo_plan_exchange(s->moves[axis][BACK], NULL));
        if (s->transforms[axis][BACK]) fftw_execute(s->transforms[axis][BACK]);
    }
}

static void destroy(void *state) {
    solver *s = state;
    for (int axis = 0; axis < AXES; axis++) {
        for (int way = FORTH; way <= BACK; way++) {
            if (s->transforms[axis][way]) fftw_destroy_plan(s->transforms[axis][way]);
            if (axis < Z) cli_check(halo_plan_destroy(s->moves[axis][way]));
        }
        cli_check(halo_grid_destroy(s->grids[axis]));
    }
    void *arrays[] = {s->waves[X].data, s->waves[Y].data, s->eigenvalues};
    for (int i = 0; i < 3; i++) cli_check(halo_memory_free(s->p->ctx, arrays[i]));
    free(s);
}

const method on_pencils = {"halo, on pencils", create, NULL, solve, NULL, destroy};
