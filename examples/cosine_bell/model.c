/*
 * Each stage of a step needs one update. A ghost beyond an edge of the cube is the other panel's cell as it is, so both
 * panels work out the flux through that edge from the same cells, and what leaves one enters the other.
 */
#include "model.h"

#include "cli.h"

#include <stdlib.h>

static halo_view view_of(const block *b, double *array, int ghosts) {
    const int64_t size = sizeof *array;
    return (halo_view){.data = array - ghosts * (b->row + 1),
                       .type = HALO_TYPE_F64,
                       .ndim = 2,
                       .extent = {b->count[0] + 2 * ghosts, b->count[1] + 2 * ghosts},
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
    static const int width[] = {WIDTH, WIDTH};
    *m = (model){.n = n, .axis = sphere_axis(tilt)};
    cli_check(halo_grid_create_cube(context, n, &m->grid));
    cli_check(halo_grid_add_pattern(m->grid, NULL, width, NULL, HALO_STENCIL_STAR, &m->like_height));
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
        m->heights[k] = view_of(b, b->height, WIDTH);
        m->masses[k] = view_of(b, b->mass, 0);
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
        for (const block *b = m->blocks; b < m->blocks + m->nblocks; b++) {
            for (int axis = 0; axis < 2; axis++) find_fluxes(b, axis);
            apply_fluxes(b, dt / (3 - stage), stage);
        }
    }
}

void model_destroy(model *m) {
    cli_check(halo_grid_destroy(m->grid));
    for (int k = 0; k < m->nviews; k++) free(m->blocks[k].memory);
}
