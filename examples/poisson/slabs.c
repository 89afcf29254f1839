/* The same solver on FFTW's own MPI transform, for comparison. halo brings the data to FFTW's slabs and back. */
#include "poisson.h"

#include <fftw3-mpi.h>
#include <stdlib.h>

typedef struct {
    const problem *p;
    ptrdiff_t first_y, count_y; /* of the waves, which lie as [y][z][x] */
    double *cells, *eigenvalues;
    double complex *waves;
    fftw_plan forth, back;
    halo_plan *load, *store;
} solver;

static halo_plan *plan_move(const problem *p, const halo_grid *slabs, const halo_view *slab, bool loads) {
    const int none[AXES] = {0}, one[AXES] = {1, 1, 1};
    halo_plan *plan;
    halo_field *pencil_field, *slab_field;
    cli_check(halo_plan_create(p->ctx, &plan));
    cli_check(halo_plan_add_field(plan, p->grid, loads ? &p->f : &p->u, one, NULL, HALO_STENCIL_STAR, &pencil_field));
    cli_check(halo_plan_add_field(plan, slabs, slab, none, NULL, HALO_STENCIL_STAR, &slab_field));
    cli_check(loads ? halo_field_set_source(slab_field, pencil_field)
                    : halo_field_set_source(pencil_field, slab_field));
    cli_check(halo_plan_commit(plan, NULL));
    return plan;
}

static void plan_moves(solver *s, ptrdiff_t first_z, ptrdiff_t count_z) {
    const problem *p = s->p;
    const int64_t first[] = {0, 0, count_z > 0 ? first_z : 0}, count[] = {p->cells[X], p->cells[Y], count_z};
    const int64_t padded[] = {2 * (p->cells[X] / 2 + 1), p->cells[Y], count_z};
    halo_view slab = halo_view_dense(s->cells, HALO_TYPE_F64, AXES, padded, HALO_ORDER_FORTRAN);
    slab.extent[X] = p->cells[X];
    halo_grid *slabs;
    cli_check(halo_grid_create_blocks(p->ctx, AXES, p->cells, (const int[AXES]){0}, 1, first, count, &slabs));
    s->load = plan_move(p, slabs, &slab, true);
    s->store = plan_move(p, slabs, &slab, false);
    cli_check(halo_grid_destroy(slabs));
}

static void *create(const problem *p) {
    solver *s = calloc(1, sizeof *s);
    if (!s) cli_abort("out of memory");
    fftw_mpi_init();
    const ptrdiff_t nx = p->cells[X], ny = p->cells[Y], nz = p->cells[Z];
    ptrdiff_t first_z, count_z;
    const ptrdiff_t size = fftw_mpi_local_size_3d_transposed(nz, ny, nx / 2 + 1, MPI_COMM_WORLD, &count_z, &first_z,
                                                             &s->count_y, &s->first_y);
    s->p = p;
    s->eigenvalues = list_eigenvalues(p, X);
    s->cells = allocate(p, 2 * size, sizeof *s->cells);
    s->waves = allocate(p, size, sizeof *s->waves);
    s->forth = fftw_mpi_plan_dft_r2c_3d(nz, ny, nx, s->cells, s->waves, MPI_COMM_WORLD,
                                        FFTW_MEASURE | FFTW_DESTROY_INPUT | FFTW_MPI_TRANSPOSED_OUT);
    s->back =
        fftw_mpi_plan_dft_c2r_3d(nz, ny, nx, s->waves, s->cells, MPI_COMM_WORLD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_IN);
    if (!s->forth || !s->back) cli_abort("FFTW has no plan for its MPI transform");
    plan_moves(s, first_z, count_z);
    return s;
}

static void load(void *state) {
    cli_check(halo_plan_exchange(((solver *)state)->load, NULL));
}

static void solve(void *state) {
    const solver *s = state;
    const int64_t *n = s->p->cells, length = n[X] / 2 + 1;
    fftw_execute(s->forth);
    double complex *row = s->waves;
    for (int64_t y = s->first_y; y < s->first_y + s->count_y; y++)
        for (int64_t z = 0; z < n[Z]; z++, row += length)
            divide_row(row, length, s->eigenvalues, eigenvalue(y, n[Y]) + eigenvalue(z, n[Z]),
                       (double)(n[X] * n[Y] * n[Z]));
    fftw_execute(s->back);
}

static void store(void *state) {
    cli_check(halo_plan_exchange(((solver *)state)->store, NULL));
}

static void destroy(void *state) {
    solver *s = state;
    fftw_destroy_plan(s->forth);
    fftw_destroy_plan(s->back);
    cli_check(halo_plan_destroy(s->load));
    cli_check(halo_plan_destroy(s->store));
    void *arrays[] = {s->cells, s->waves, s->eigenvalues};
    for (int i = 0; i < 3; i++) cli_check(halo_memory_free(s->p->ctx, arrays[i]));
    free(s);
}

const method on_slabs = {"FFTW's MPI transform", create, load, solve, store, destroy};
