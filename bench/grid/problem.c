/* From the flags to a problem. */
#include "grid/problem.h"

#include <math.h>
#include <stdlib.h>

static void place_ranks(const shape_flags *flags, grid_shape *shape) {
    const int ndim = shape->ndim;
    if (flags->split.count && flags->cut >= 0) cli_refuse("give --split or --cut, not both");
    if (flags->cut >= ndim) cli_refuse("--cut is %d, but the grid's axes are 0 to %d", flags->cut, ndim - 1);
    int falling[HALO_MAX_DIMS] = {0};
    MPI_Dims_create(job.size, ndim, falling);
    for (int axis = 0; axis < ndim; axis++)
        shape->ranks[axis] = flags->cut < 0 ? falling[ndim - 1 - axis] : axis == flags->cut ? job.size : 1;
    if (flags->split.count) cli_by_axis("split", &flags->split, ndim, shape->ranks);
    double product = 1;
    for (int axis = 0; axis < ndim; axis++) product *= shape->ranks[axis];
    if (product != job.size) cli_refuse("--split multiplies to %.0f, but the number of ranks is %d", product, job.size);
}

static grid_shape read_shape(const shape_flags *flags, int copies_of_arrays) {
    static const cli_numbers usual = {3, {64, 64, 64}};
    if (flags->cells.count && flags->grid.count) cli_refuse("give --cells or --grid, not both");
    const cli_numbers *size = flags->grid.count ? &flags->grid : flags->cells.count ? &flags->cells : &usual;
    if (size->count > HALO_MAX_DIMS) cli_refuse("the grid has %d axes; the limit is %d", size->count, HALO_MAX_DIMS);
    grid_shape shape = {.ndim = size->count,
                        .fields = flags->fields,
                        .type = &element_types[flags->type],
                        .stencil = flags->stencil ? HALO_STENCIL_STAR : HALO_STENCIL_BOX};
    cli_by_axis("width", &flags->width, shape.ndim, shape.width);
    cli_by_axis("periodic", &flags->periodic, shape.ndim, shape.periodic);
    place_ranks(flags, &shape);
    double bytes = (double)copies_of_arrays * shape.fields * shape.type->bytes;
    bool has_ghosts = false;
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int ranks = shape.ranks[axis];
        const double cells = fmax(1, round((double)size->items[axis] * flags->scale)) * (flags->grid.count ? 1 : ranks);
        const double extent = ceil(cells / ranks) + 2 * shape.width[axis];
        if (cells < ranks) cli_refuse("axis %d has %.0f cells for %d ranks", axis, cells, ranks);
        if (extent > INT_MAX) cli_refuse("a block has %.0f cells on axis %d; the limit is %d", extent, axis, INT_MAX);
        shape.cells[axis] = (int64_t)cells;
        bytes *= extent;
        has_ghosts |= shape.width[axis] > 0;
    }
    if (!has_ghosts) cli_refuse("--width is 0 on every axis, which leaves nothing to exchange");
    job_require_memory(bytes);
    return shape;
}

static void describe_axes(char text[], const char *flag, const int values[], int ndim) {
    for (int axis = 0; axis < ndim; axis++) text_add(text, "%s%d", axis ? "," : flag, values[axis]);
}

static void describe(const grid_shape *shape, char text[]) {
    bool is_even = true;
    for (int axis = 0; axis < shape->ndim; axis++) is_even &= shape->cells[axis] % shape->ranks[axis] == 0;
    text_add(text, "%s", is_even ? "--cells " : "--grid ");
    for (int axis = 0; axis < shape->ndim; axis++)
        text_add(text, "%s%lld", axis ? "x" : "", (long long)(shape->cells[axis] / (is_even ? shape->ranks[axis] : 1)));
    describe_axes(text, " --split ", shape->ranks, shape->ndim);
    describe_axes(text, " --width ", shape->width, shape->ndim);
    describe_axes(text, " --periodic ", shape->periodic, shape->ndim);
    text_add(text, " --fields %d --type %s --stencil %s", shape->fields, shape->type->name,
             shape->stencil == HALO_STENCIL_BOX ? "box" : "star");
}

grid_problem *grid_open(const shape_flags *flags, halo_context *context, int copies_of_arrays, case_facts *facts) {
    const grid_shape shape = read_shape(flags, copies_of_arrays);
    grid_problem *p = job_alloc(1, sizeof *p);
    p->block = layout_create(&shape, job.rank);
    p->context = context;
    p->plain = arrays_create(&p->block, NULL);
    cli_check(halo_grid_create(context, shape.ndim, shape.cells, shape.periodic, shape.ranks, &p->grid));

    const pieces received = layout_pieces(&p->block, PIECES_RECEIVED);
    facts->elements = (int64_t)job_max((double)layout_cells(&p->block, &received)) * shape.fields;
    p->received_bytes = facts->bytes = facts->elements * shape.type->bytes;
    describe(&shape, facts->shape);
    free(received.at);
    return p;
}

void grid_close(void *problem) {
    grid_problem *p = problem;
    cli_check(halo_grid_destroy(p->grid));
    arrays_destroy(p->plain);
    arrays_destroy(p->shared);
    arrays_destroy(p->in_window);
    free(p);
}

halo_plan *grid_plan(const grid_problem *problem, char **field, halo_memory memory) {
    const grid_shape *shape = &problem->block.shape;
    halo_plan *plan;
    cli_check(halo_plan_create(problem->context, &plan));
    for (int i = 0; i < shape->fields; i++) {
        halo_view view =
            halo_view_dense(field[i], shape->type->type, shape->ndim, problem->block.extent, HALO_ORDER_FORTRAN);
        view.memory = memory;
        cli_check(halo_plan_add_field(plan, problem->grid, &view, shape->width, NULL, shape->stencil, NULL));
    }
    return plan;
}
