/* The cube mode: the ghosts of a cubed sphere. */
#include "cube/problem.h"
#include "plans.h"

static const suite_case suite[] = {{"planes-96", "--grid 96x96x80 --width 3 --fields 8 --levels slowest"},
                                   {"columns-96", "--grid 96x96x80 --width 3 --fields 8 --levels fastest"},
                                   {"planes-24", "--grid 24x24x32 --width 2 --fields 2 --levels slowest"},
                                   {"columns-24", "--grid 24x24x32 --width 2 --fields 2 --levels fastest"},
                                   {"planes-f32", "--grid 192x192x30 --width 4 --fields 3 --type f32"},
                                   {"surface", "--grid 384x384x1 --width 3 --fields 4"},
                                   {0}};

static halo_grid *make_torus(const cube_problem *p) {
    int64_t first[PANELS][2], count[PANELS][2];
    for (int b = 0; b < p->own->count; b++) {
        const cube_block *block = &p->own->blocks[b];
        const int place[] = {block->panel % TORUS_COLUMNS, block->panel / TORUS_COLUMNS};
        for (int axis = X; axis <= Y; axis++) {
            first[b][axis] = place[axis] * p->n + block->cells.first[axis];
            count[b][axis] = block->cells.count[axis];
        }
    }
    const int64_t cells[] = {TORUS_COLUMNS * p->n, PANELS / TORUS_COLUMNS * p->n};
    halo_grid *grid;
    cli_check(halo_grid_create_blocks(p->context, 2, cells, (int[]){1, 1}, p->own->count, *first, *count, &grid));
    return grid;
}

static const char *by_halo(void *problem, int joined, const char *options, runner *made) {
    cube_problem *p = problem;
    halo_grid *grid = joined == CUBE ? p->cube : make_torus(p);
    const int width[] = {p->width, p->width};
    halo_plan *plan;
    cli_check(halo_plan_create(p->context, &plan));
    for (int64_t field = 0; field < p->fields; field++)
        cli_check(
            halo_plan_add_field(plan, grid, &p->views[field * p->own->count], width, NULL, HALO_STENCIL_STAR, NULL));
    if (grid != p->cube) cli_check(halo_grid_destroy(grid));
    made->work = cube_workload(p, joined);
    return plans_commit(plan, options, NULL, made);
}

static const contestant contestants[] = {
    {"packed", "packed by hand, level by level, with one message for each peer", ROLE_BASELINE, cube_by_hand, 0, NULL,
     NEEDS_NOTHING},
    {"unturned", "halo, on the same blocks joined as a periodic grid", ROLE_LIMIT, by_halo, TORUS, "", NEEDS_NOTHING},
    {"halo", "halo, on the cube", ROLE_HALO, by_halo, CUBE, "", NEEDS_NOTHING},
    {0}};

const mode cube_mode = {
    "cube", " grid width fields type levels ", suite, contestants, TIMES_EXCHANGE, cube_open, cube_close, NULL};
