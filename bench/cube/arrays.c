/* What the arrays of a cube hold before and after an exchange. */
#include "cube/problem.h"

#include <stdlib.h>

static bool lies_within(int64_t at, int64_t first, int64_t count) {
    return at >= first && at < first + count;
}

/* The number of the cell that a column of an array holds, or -1 for a ghost that has not been filled. */
static int64_t cell_number(const cube_work *work, const cube_block *block, const int64_t cell[2], bool exchanged) {
    const int64_t n = work->problem->n;
    int side = INSIDE, outside = 0;
    for (int axis = X; axis <= Y; axis++) {
        outside += !lies_within(cell[axis], block->cells.first[axis], block->cells.count[axis]);
        if (!lies_within(cell[axis], 0, n)) side = 2 * axis + (cell[axis] >= n);
    }
    if (outside > (int)exchanged) return -1;
    const cube_frame frame = cube_beyond(work->problem, work->joined, block->panel, side);
    int64_t image[2];
    cube_map(&frame, cell, image);
    return (frame.panel * n + image[Y]) * n + image[X];
}

static int64_t *number_columns(const cube_work *work, int array, bool exchanged) {
    const cube_problem *p = work->problem;
    const cube_block *block = &p->own->blocks[array % p->own->count];
    const int64_t *extent = p->views[array].extent, *first = block->cells.first;
    int64_t *numbers = job_alloc(extent[X] * extent[Y], sizeof *numbers);
    for (int64_t i = 0; i < extent[X] * extent[Y]; i++) {
        const int64_t cell[] = {first[X] - p->width + i % extent[X], first[Y] - p->width + i / extent[X]};
        numbers[i] = cell_number(work, block, cell, exchanged);
    }
    return numbers;
}

/* Writes an array as it is before an exchange, or counts the elements that are not as they should be after one. */
static int64_t visit(const cube_work *work, int array, bool exchanged) {
    const cube_problem *p = work->problem;
    const halo_view *view = &p->views[array];
    const int64_t length = view->extent[p->order[0]], rows = view->extent[p->order[1]];
    const int field = array / p->own->count;
    int64_t *numbers = number_columns(work, array, exchanged), wrong = 0;
    int32_t *values = job_alloc(length, sizeof *values);
    void *scratch = job_alloc(length, p->type->bytes);
    for (int64_t row = 0; row < rows * view->extent[p->order[2]]; row++) {
        const bool is_column = p->order[0] == LEVEL;
        for (int64_t i = 0; i < length; i++) {
            const int64_t number = numbers[is_column ? row : row % rows * length + i],
                          level = is_column ? i : row / rows;
            values[i] = number < 0 ? 0 : elements_value((number * p->levels + level) * p->fields + field);
        }
        char *data = (char *)view->data + row * view->stride[p->order[1]];
        if (exchanged)
            wrong += elements_count_wrong(p->type, data, values, length, scratch);
        else
            p->type->store(data, values, length);
    }
    free(scratch);
    free(values);
    free(numbers);
    return wrong;
}

static int array_count(const cube_problem *p) {
    return p->fields * p->own->count;
}

static void fill(void *data) {
    const cube_work *work = data;
    for (int array = 0; array < array_count(work->problem); array++) (void)visit(work, array, false);
}

static int64_t count_wrong(void *data) {
    const cube_work *work = data;
    int64_t wrong = 0;
    for (int array = 0; array < array_count(work->problem); array++) wrong += visit(work, array, true);
    return wrong;
}

static strip strip_of(const cube_problem *p, int block, const rectangle *cells) {
    const int64_t count[] = {cells->count[X], cells->count[Y], p->levels}, *stride = p->views[block].stride;
    const int *order = p->order;
    return (strip){cube_offset(p, block, cells->first),
                   count[order[0]] * p->type->bytes,
                   {count[order[1]], count[order[2]]},
                   {stride[order[1]], stride[order[2]]}};
}

static void rewrite(void *data) {
    cube_problem *p = ((cube_work *)data)->problem;
    p->stamp = elements_next_stamp(p->stamp);
    for (int array = 0; array < array_count(p); array++)
        for (int side = 0, block = array % p->own->count; side < SIDES; side++) {
            rectangle rim = p->own->blocks[block].cells;
            const int64_t spare = rim.count[side / 2] > p->width ? rim.count[side / 2] - p->width : 0;
            rim.first[side / 2] += side % 2 * spare;
            rim.count[side / 2] -= spare;
            const strip sent = strip_of(p, block, &rim);
            elements_stamp(p->views[array].data, &sent, p->stamp);
        }
}

static int64_t count_stale(void *data) {
    const cube_problem *p = ((cube_work *)data)->problem;
    int64_t stale = 0;
    for (int array = 0; array < array_count(p); array++)
        for (int side = 0, block = array % p->own->count; side < SIDES; side++) {
            const rectangle ghosts = cube_ghosts(p, &p->own->blocks[block].cells, side);
            const strip received = strip_of(p, block, &ghosts);
            stale += elements_count_unstamped(p->views[array].data, &received, p->stamp);
        }
    return stale;
}

workload cube_workload(cube_problem *p, surface joined) {
    return (workload){&p->work[joined], fill, count_wrong, rewrite, count_stale, NULL, NULL};
}
