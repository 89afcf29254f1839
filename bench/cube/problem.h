/*
 * Six square panels with levels, split as halo splits a cube. The same blocks can be joined in two ways, which fill as
 * many ghosts: as FV3's cubed sphere, or unturned, as a periodic grid of three panels by two. The stencil is a star.
 */
#ifndef BENCH_CUBE_PROBLEM_H
#define BENCH_CUBE_PROBLEM_H

#include "mode.h"

enum { X, Y, LEVEL, AXES };
enum { PANELS = 6, TORUS_COLUMNS = 3 };
enum { WEST, EAST, SOUTH, NORTH, SIDES, INSIDE = SIDES };
typedef enum { CUBE, TORUS, SURFACES } surface;

typedef struct {
    int64_t first[2], count[2];
} rectangle;

typedef struct {
    int panel;
    rectangle cells;
} cube_block;

typedef struct {
    int count;
    cube_block blocks[PANELS];
} cube_share;

/* Cell (x, y) of one panel is cell `origin + x * step[X] + y * step[Y]` of `panel`. */
typedef struct {
    int panel;
    int64_t origin[2];
    int step[2][2];
} cube_frame;

typedef struct cube_problem cube_problem;

typedef struct {
    cube_problem *problem;
    surface joined;
} cube_work;

struct cube_problem {
    halo_context *context;
    halo_grid *cube;
    const element_type *type;
    int64_t n, levels;
    int width, fields;
    int order[AXES];    /* of the axes in memory, the fastest first */
    cube_share *shares; /* by rank */
    const cube_share *own;
    halo_view *views; /* for each field, one for each own block */
    cube_work work[SURFACES];
    unsigned char stamp;
};

void *cube_open(const shape_flags *flags, const race_rules *rules, halo_context *context, case_facts *facts);
void cube_close(void *problem);

/* Where the cells beyond a side of a panel lie, or with INSIDE its own. */
cube_frame cube_beyond(const cube_problem *p, surface joined, int panel, int side);
void cube_map(const cube_frame *frame, const int64_t cell[2], int64_t image[2]);

/* The ghosts on one side of a block. */
rectangle cube_ghosts(const cube_problem *p, const rectangle *cells, int side);

/* Of a cell of a panel, at level 0, in the arrays of an own block. In bytes. */
int64_t cube_offset(const cube_problem *p, int block, const int64_t cell[2]);

workload cube_workload(cube_problem *p, surface joined);

creator cube_by_hand;

#endif
