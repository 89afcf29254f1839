/* A split is drawn in the plane of its two most divided axes, with one panel for each layer of blocks. */
#include "split.h"

#include "drawing.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>

enum { CAPTION = 22, LARGEST_PANEL = 480, SMALLEST_PANEL = 120 };

typedef struct {
    const split *grid;
    int down, across; /* the axes of the plane; `down` is -1 for a grid of one axis */
    int panels, columns;
    double width, height; /* of a panel */
    int top;              /* of the first row of panels, with its captions */
} layout;

static int most_divided(const split *grid, int except) {
    int best = -1;
    for (int axis = 0; axis < grid->ndim; axis++)
        if (axis != except && (best < 0 || grid->pieces[axis] >= grid->pieces[best])) best = axis;
    return best;
}

static bool in_plane(const layout *page, int axis) {
    return axis == page->down || axis == page->across;
}

static layout lay_out(const split *grid, int top) {
    const int one = most_divided(grid, -1), other = most_divided(grid, one);
    layout page = {.grid = grid, .down = one < other ? one : other, .across = one < other ? other : one, .panels = 1};
    for (int axis = 0; axis < grid->ndim; axis++)
        if (!in_plane(&page, axis)) page.panels *= grid->pieces[axis];
    page.top = top;
    const int row = DRAWING_PAGE - DRAWING_MARGIN;
    page.columns = (int)fmin(ceil(sqrt(page.panels)), floor((double)row / (SMALLEST_PANEL + DRAWING_MARGIN)));
    const double side = fmin(LARGEST_PANEL, (double)row / page.columns - DRAWING_MARGIN);
    /* True to shape, up to four to one. */
    const double shape = page.down < 0 ? 0 : (double)grid->cells[page.down] / (double)grid->cells[page.across];
    page.width = side * fmin(1, fmax(0.25, 1 / shape));
    page.height = side * fmin(1, fmax(0.25, shape));
    return page;
}

/* The first blocks of an axis have one cell more than the rest. */
static int piece_of(const split *grid, const split_block *block, int axis) {
    const int64_t small = grid->cells[axis] / grid->pieces[axis], larger = grid->cells[axis] % grid->pieces[axis];
    return (int)(block->count[axis] > small ? block->first[axis] / (small + 1) : (block->first[axis] - larger) / small);
}

static void draw_caption(FILE *file, const layout *page, const split_block *block, double x, double y) {
    char text[SPLIT_TEXT_BYTES], *at = text;
    for (int axis = 0; axis < page->grid->ndim; axis++)
        if (!in_plane(page, axis))
            at += sprintf(at, "%saxis %d: [%" PRId64 ", %" PRId64 ")", at > text ? ", " : "", axis, block->first[axis],
                          block->first[axis] + block->count[axis]);
    if (at > text) drawing_text(file, x, y - 6, 12, page->width + DRAWING_MARGIN / 2.0, text);
}

static FILE *open_page(const layout *page, const char *title, const char *path) {
    char heading[SPLIT_TEXT_BYTES], axes[SPLIT_TEXT_BYTES], *at = axes;
    split_heading(page->grid, heading);
    if (page->down >= 0) at += sprintf(at, "Axis %d runs down. ", page->down);
    sprintf(at, "Axis %d runs across.", page->across);
    const int rows = (page->panels + page->columns - 1) / page->columns;
    return drawing_open(path, title, heading, axes, rows * (page->height + CAPTION));
}

static void draw_block(FILE *file, const layout *page, int rank) {
    const split *grid = page->grid;
    const split_block *block = &grid->blocks[rank];
    int panel = 0;
    for (int axis = 0; axis < grid->ndim; axis++)
        if (!in_plane(page, axis)) panel = panel * grid->pieces[axis] + piece_of(grid, block, axis);
    const int row = panel / page->columns, node = rank / grid->ranks_per_node;
    const double per_cell = page->width / (double)grid->cells[page->across];
    const double x = DRAWING_MARGIN + panel % page->columns * (page->width + DRAWING_MARGIN) +
                     (double)block->first[page->across] * per_cell;
    const double width = (double)block->count[page->across] * per_cell;
    double y = page->top + CAPTION + row * (page->height + CAPTION), height = page->height;
    if (page->down >= 0) {
        y += page->height * (double)block->first[page->down] / (double)grid->cells[page->down];
        height *= (double)block->count[page->down] / (double)grid->cells[page->down];
    }
    if (block->first[page->across] == 0 && (page->down < 0 || block->first[page->down] == 0))
        draw_caption(file, page, block, x, y);

    drawing_block(file, (drawing_box){x, y, width, height}, rank, node, grid->ranks);
}

void split_draw(const split *self, const char *title, const char *path) {
    const layout page = lay_out(self, drawing_top(title));
    FILE *file = open_page(&page, title, path);
    for (int rank = 0; rank < self->ranks; rank++)
        if (split_volume(self, &self->blocks[rank]) > 0) draw_block(file, &page, rank);
    drawing_close(file, path);
}
