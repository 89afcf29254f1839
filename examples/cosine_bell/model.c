/*
 * Each stage of a step makes two updates. The first fills the ghosts of the height. The second gives both panels at an
 * edge of the cube the same flux: each has worked it out along its own grid lines, which meet at an angle, and mass is
 * conserved only if they agree. The fluxes are a vector on a C grid, so halo turns them with the panels.
 */
#include "model.h"

#include "cli.h"

#include <stdlib.h>

/* Of `points` more points than cells on each axis, and `ghosts` layers around them. */
static halo_view view_of(const block *b, double *array, const int points[2], int ghosts) {
    const int64_t size = sizeof *array;
    return (halo_view){.data = array - ghosts * (b->row + 1),
                       .type = HALO_TYPE_F64,
                       .ndim = 2,
                       .extent = {b->count[0] + points[0] + 2 * ghosts, b->count[1] + points[1] + 2 * ghosts},
                       .stride = {size, size * b->row}};
}

static void allocate(block *b) {
    double **const arrays[] = {&b->height,  &b->before,  &b->area,    &b->mass,
                               &b->flow[0], &b->flow[1], &b->flux[0], &b->flux[1]};
    const size_t count = sizeof arrays / sizeof *arrays;
    b->row = b->count[0] + 2 * WIDTH;
    const size_t size = (size_t)(b->row * (b->count[1] + 2 * WIDTH));
    b->memory = calloc(count * size, sizeof *b->memory);
    if (!b->memory) cli_abort("no memory for a block of %zu cells", size);
    for (size_t k = 0; k < count; k++) *arrays[k] = b->memory + k * size + WIDTH * (b->row + 1);
}

double model_exact(const model *m, const block *b, int64_t i, int64_t j, double time) {
    const point centre = sphere_point(m->n, b->panel, (double)(b->first[0] + i) + 0.5, (double)(b->first[1] + j) + 0.5);
    return sphere_bell(m->axis, centre, time);
}

static void start(const model *m, block *b) {
    for (int64_t j = 0; j <= b->count[1]; j++)
        for (int64_t i = 0; i <= b->count[0]; i++) {
            const int64_t at = j * b->row + i;
            const double x = (double)(b->first[0] + i), y = (double)(b->first[1] + j);
            const point corner = sphere_point(m->n, b->panel, x, y);
            if (j < b->count[1]) b->flow[0][at] = sphere_flow(m->axis, corner, sphere_point(m->n, b->panel, x, y + 1));
            if (i < b->count[0]) b->flow[1][at] = sphere_flow(m->axis, sphere_point(m->n, b->panel, x + 1, y), corner);
            if (i == b->count[0] || j == b->count[1]) continue;
            b->area[at] = sphere_cell_area(m->n, b->first[0] + i, b->first[1] + j);
            b->height[at] = model_exact(m, b, i, j, 0);
        }
}

void model_create(halo_context *context, int64_t n, double tilt, model *m) {
    static const int width[] = {WIDTH, WIDTH}, none[] = {0, 0};
    static const int sides[2][2] = {{HALO_POINTS_BOTH, HALO_POINTS_CENTER}, {HALO_POINTS_CENTER, HALO_POINTS_BOTH}};
    *m = (model){.n = n, .axis = sphere_axis(tilt)};
    cli_check(halo_grid_create_cube(context, n, &m->grid));
    cli_check(halo_grid_add_pattern(m->grid, NULL, width, NULL, HALO_STENCIL_STAR, &m->like_height));
    for (int axis = 0; axis < 2; axis++) {
        cli_check(halo_grid_add_pattern(m->grid, sides[axis], none, NULL, HALO_STENCIL_STAR, &m->like_flux[axis]));
        cli_check(halo_field_set_component(m->like_flux[axis], axis));
        cli_check(halo_field_set_shared(m->like_flux[axis], HALO_SHARED_OWNER));
    }
    cli_check(halo_grid_block_count(m->grid, &m->nblocks));
    m->nviews = m->nblocks > 0 ? m->nblocks : 1;
    for (int k = 0; k < m->nviews; k++) {
        block *b = &m->blocks[k];
        if (k < m->nblocks) {
            cli_check(halo_grid_block_patch(m->grid, k, &b->panel));
            cli_check(halo_grid_block(m->grid, k, b->first, b->count));
        }
        allocate(b);
        start(m, b);
        m->heights[k] = view_of(b, b->height, none, WIDTH);
        m->masses[k] = view_of(b, b->mass, none, 0);
        for (int axis = 0; axis < 2; axis++)
            m->fluxes[axis * m->nviews + k] = view_of(b, b->flux[axis], sides[axis], 0);
    }
}

/* The height at the side by which the wind leaves cell `h`, to fifth order. `next` leads downwind. */
static double at_side(const double *h, int64_t next) {
    return (2 * h[-2 * next] - 13 * h[-next] + 47 * h[0] + 27 * h[next] - 3 * h[2 * next]) * (1.0 / 60);
}

static void find_fluxes(const block *b, int axis) {
    const int64_t next = axis == 0 ? 1 : b->row;
    for (int64_t j = 0; j < b->count[1] + (axis == 1); j++)
        for (int64_t at = j * b->row, end = at + b->count[0] + (axis == 0); at < end; at++) {
            const double flow = b->flow[axis][at], *h = &b->height[at];
            b->flux[axis][at] = flow * (flow > 0 ? at_side(h - next, next) : at_side(h, -next));
        }
}

static void apply_fluxes(const block *b, double dt, int stage) {
    for (int64_t j = 0; j < b->count[1]; j++)
        for (int64_t at = j * b->row, end = at + b->count[0]; at < end; at++) {
            const double out = b->flux[0][at + 1] - b->flux[0][at] + b->flux[1][at + b->row] - b->flux[1][at];
            if (stage == 0) b->before[at] = b->height[at];
            b->height[at] = b->before[at] - dt * out / b->area[at];
        }
}

/* Wicker and Skamarock's three stages go a third, a half and all of the way. */
void model_step(model *m, double dt) {
    for (int stage = 0; stage < 3; stage++) {
        cli_check(halo_grid_update_like(m->grid, 1, m->heights, &m->like_height, HALO_DEPTH_ALL, "height", NULL));
        for (int k = 0; k < m->nblocks; k++)
            for (int axis = 0; axis < 2; axis++) find_fluxes(&m->blocks[k], axis);
        cli_check(halo_grid_update_like(m->grid, 2, m->fluxes, m->like_flux, HALO_DEPTH_ALL, "fluxes", NULL));
        for (int k = 0; k < m->nblocks; k++) apply_fluxes(&m->blocks[k], dt / (3 - stage), stage);
    }
}

void model_destroy(model *m) {
    cli_check(halo_grid_destroy(m->grid));
    for (int k = 0; k < m->nviews; k++) free(m->blocks[k].memory);
}
