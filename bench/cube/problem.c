#include "cube/problem.h"

#include "plans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

cube_frame cube_beyond(const cube_problem *p, surface joined, int panel, int side) {
    cube_frame frame = {panel, {0, 0}, {{1, 0}, {0, 1}}};
    if (side == INSIDE) return frame;
    const int64_t n = p->n;
    const int axis = side / 2, way = side % 2 ? 1 : -1;
    frame.origin[axis] = -way * n;
    if (joined == TORUS) {
        const int column = panel % TORUS_COLUMNS;
        frame.panel = axis == X ? panel - column + (column + way + TORUS_COLUMNS) % TORUS_COLUMNS
                                : (panel + TORUS_COLUMNS) % PANELS;
        return frame;
    }
    const bool turns = (side == WEST || side == NORTH) == (panel % 2 == 0);
    frame.panel = (panel + (turns ? 2 : 1) * way + PANELS) % PANELS;
    if (!turns) return frame;
    return axis == X ? (cube_frame){frame.panel, {n - 1, -way * n}, {{0, 1}, {-1, 0}}}
                     : (cube_frame){frame.panel, {-way * n, n - 1}, {{0, -1}, {1, 0}}};
}

void cube_map(const cube_frame *frame, const int64_t cell[2], int64_t image[2]) {
    for (int axis = X; axis <= Y; axis++)
        image[axis] = frame->origin[axis] + cell[X] * frame->step[X][axis] + cell[Y] * frame->step[Y][axis];
}

rectangle cube_ghosts(const cube_problem *p, const rectangle *cells, int side) {
    rectangle ghosts = *cells;
    ghosts.first[side / 2] += side % 2 ? cells->count[side / 2] : -p->width;
    ghosts.count[side / 2] = p->width;
    return ghosts;
}

int64_t cube_offset(const cube_problem *p, int block, const int64_t cell[2]) {
    const int64_t *first = p->own->blocks[block].cells.first, *stride = p->views[block].stride;
    return (cell[X] - first[X] + p->width) * stride[X] + (cell[Y] - first[Y] + p->width) * stride[Y];
}

static void read_shape(cube_problem *p, const shape_flags *flags) {
    int cells[AXES] = {96, 96, 80}, width[2];
    if (flags->grid.count) cli_by_axis("grid", &flags->grid, AXES, cells);
    cli_by_axis("width", &flags->width, 2, width);
    if (cells[X] != cells[Y])
        cli_refuse("--grid gives panels of %d x %d cells; they must be square", cells[X], cells[Y]);
    p->n = (int64_t)fmax(1, round(cells[X] * flags->scale));
    p->levels = (int64_t)fmax(1, round(cells[LEVEL] * flags->scale));
    if (width[X] != width[Y] || width[X] < 1 || width[X] > p->n)
        cli_refuse("--mode cube needs one --width, from 1 to the %lld cells of an edge", (long long)p->n);
    p->width = width[X];
    const double padded = (double)p->n + 2 * p->width;
    job_require_memory(PANELS * padded * padded * (double)p->levels * p->fields * p->type->bytes / job.size);
    static const int orders[][AXES] = {{X, Y, LEVEL}, {LEVEL, X, Y}};
    memcpy(p->order, orders[flags->levels], sizeof p->order);
}

static void split(cube_problem *p) {
    cube_share own = {0};
    cli_check(halo_grid_create_cube(p->context, p->n, &p->cube));
    cli_check(halo_grid_block_count(p->cube, &own.count));
    for (int b = 0; b < own.count; b++) {
        cli_check(halo_grid_block_patch(p->cube, b, &own.blocks[b].panel));
        cli_check(halo_grid_block(p->cube, b, own.blocks[b].cells.first, own.blocks[b].cells.count));
    }
    if (job_sum(own.count == 0)) cli_refuse("a cube with an edge of %lld leaves some ranks no cell", (long long)p->n);
    p->shares = job_alloc(job.size, sizeof own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, p->shares, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
    p->own = &p->shares[job.rank];
}

static halo_view make_array(const cube_problem *p, const rectangle *cells) {
    halo_view view = {.type = p->type->type,
                      .ndim = AXES,
                      .extent = {cells->count[X] + 2 * p->width, cells->count[Y] + 2 * p->width, p->levels}};
    int64_t bytes = p->type->bytes;
    for (int i = 0; i < AXES; i++) {
        view.stride[p->order[i]] = bytes;
        bytes *= view.extent[p->order[i]];
    }
    view.data = plans_alloc(NULL, bytes);
    return view;
}

void *cube_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts) {
    (void)rules;
    cube_problem *p = job_alloc(1, sizeof *p);
    *p = (cube_problem){context, .type = &element_types[flags->type], .fields = flags->fields,
                        .work = {{p, CUBE}, {p, TORUS}}};
    read_shape(p, flags);
    split(p);
    p->views = job_alloc((int64_t)p->fields * p->own->count, sizeof *p->views);
    int64_t ghosts = 0;
    for (int i = 0; i < p->fields * p->own->count; i++) {
        const rectangle *cells = &p->own->blocks[i % p->own->count].cells;
        p->views[i] = make_array(p, cells);
        ghosts += 2 * (cells->count[X] + cells->count[Y]) * p->width * p->levels;
    }
    facts->elements = (int64_t)job_max((double)ghosts);
    facts->bytes = facts->elements * p->type->bytes;
    text_add(facts->shape, "--grid %lldx%lldx%lld --width %d --fields %d --type %s --levels %s", (long long)p->n,
             (long long)p->n, (long long)p->levels, p->width, p->fields, p->type->name,
             p->order[0] == LEVEL ? "fastest" : "slowest");
    return p;
}

void cube_close(void *problem) {
    cube_problem *p = problem;
    for (int i = 0; i < p->fields * p->own->count; i++) plans_free(NULL, p->views[i].data);
    cli_check(halo_grid_destroy(p->cube));
    free(p->views);
    free(p->shares);
    free(p);
}
