/* A split is drawn in the plane of its two most divided axes, with one panel for each layer of blocks. */
#include "split.h"

#include "output.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { PAGE = 800, MARGIN = 16, LINE = 26, CAPTION = 22, LARGEST_PANEL = 480, SMALLEST_PANEL = 120 };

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
    const int row = PAGE - MARGIN;
    page.columns = (int)fmin(ceil(sqrt(page.panels)), floor((double)row / (SMALLEST_PANEL + MARGIN)));
    const double side = fmin(LARGEST_PANEL, (double)row / page.columns - MARGIN);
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

/* In a smaller font if it would not fit in `width`. */
static void draw_text(FILE *file, double x, double y, double font, double width, const char *text) {
    const double usual_letter = 0.55; /* its width over the font's size */
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.3g\">", x, y,
            fmin(font, width / (usual_letter * (double)strlen(text))));
    output_svg_text(file, text);
    fputs("</text>\n", file);
}

static void draw_caption(FILE *file, const layout *page, const split_block *block, double x, double y) {
    char text[SPLIT_TEXT_BYTES], *at = text;
    for (int axis = 0; axis < page->grid->ndim; axis++)
        if (!in_plane(page, axis))
            at += sprintf(at, "%saxis %d: [%" PRId64 ", %" PRId64 ")", at > text ? ", " : "", axis, block->first[axis],
                          block->first[axis] + block->count[axis]);
    if (at > text) draw_text(file, x, y - 6, 12, page->width + MARGIN / 2.0, text);
}

/* Its last line stands just above the panels. */
static void draw_head(FILE *file, const layout *page, const char *title) {
    const int width = PAGE - 2 * MARGIN, last = page->top - LINE / 2;
    char text[SPLIT_TEXT_BYTES];
    if (title) draw_text(file, MARGIN, last - 2 * LINE, 20, width, title);
    split_heading(page->grid, text);
    draw_text(file, MARGIN, last - LINE, title ? 15 : 18, width, text);
    char *at = text + sprintf(text, "Numbers are ranks and colours are nodes. ");
    if (page->down >= 0) at += sprintf(at, "Axis %d runs down. ", page->down);
    sprintf(at, "Axis %d runs across.", page->across);
    draw_text(file, MARGIN, last, 13, width, text);
}

static void draw_block(FILE *file, const layout *page, int rank) {
    static const char *const colours[] = {"#a6cee3", "#fdbf6f", "#b2df8a", "#fb9a99", "#cab2d6", "#ffed6f",
                                          "#8dd3c7", "#fccde5", "#d9d9d9", "#e5c494", "#80b1d3"};
    const split *grid = page->grid;
    const split_block *block = &grid->blocks[rank];
    int panel = 0;
    for (int axis = 0; axis < grid->ndim; axis++)
        if (!in_plane(page, axis)) panel = panel * grid->pieces[axis] + piece_of(grid, block, axis);
    const int row = panel / page->columns, node = rank / grid->ranks_per_node;
    const double per_cell = page->width / (double)grid->cells[page->across];
    const double x =
        MARGIN + panel % page->columns * (page->width + MARGIN) + (double)block->first[page->across] * per_cell;
    const double width = (double)block->count[page->across] * per_cell;
    double y = page->top + CAPTION + row * (page->height + CAPTION), height = page->height;
    if (page->down >= 0) {
        y += page->height * (double)block->first[page->down] / (double)grid->cells[page->down];
        height *= (double)block->count[page->down] / (double)grid->cells[page->down];
    }
    if (block->first[page->across] == 0 && (page->down < 0 || block->first[page->down] == 0))
        draw_caption(file, page, block, x, y);

    fprintf(file,
            "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\" stroke=\"#333\" "
            "stroke-width=\"%.2f\"><title>rank %d, node %d</title></rect>\n",
            x, y, width, height, colours[node % (int)(sizeof colours / sizeof colours[0])],
            fmin(1, fmin(width, height) / 16), rank, node);
    const double font = fmin(16, fmin(0.7 * height, 1.4 * width / snprintf(NULL, 0, "%d", grid->ranks - 1)));
    if (font >= 6)
        fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.0f\" text-anchor=\"middle\">%d</text>\n",
                x + width / 2, y + height / 2 + 0.35 * font, font, rank);
}

void split_draw(const split *self, const char *title, const char *path) {
    if (title && !*title) title = NULL;
    const layout page = lay_out(self, MARGIN + (title ? 3 : 2) * LINE);
    const int rows = (page.panels + page.columns - 1) / page.columns;
    const int height = (int)(page.top + rows * (page.height + CAPTION) + MARGIN);
    FILE *file = output_open(path);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\">\n<path d=\"M0 0H%dV%dH0z\" fill=\"white\"/>\n",
            PAGE, height, PAGE, height, PAGE, height);
    draw_head(file, &page, title);
    for (int rank = 0; rank < self->ranks; rank++)
        if (split_volume(self, &self->blocks[rank]) > 0) draw_block(file, &page, rank);
    fputs("</svg>\n", file);
    output_close(file, path);
}
