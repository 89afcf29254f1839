#include "drawing.h"

#include "output.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { LINE = 26, LEGEND_BYTES = 256 };

void drawing_text(FILE *file, double x, double y, double font, double width, const char *text) {
    const double usual_letter = 0.55; /* its width over the font's size */
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.3g\">", x, y,
            fmin(font, width / (usual_letter * (double)strlen(text))));
    output_svg_text(file, text);
    fputs("</text>\n", file);
}

int drawing_top(const char *title) {
    return DRAWING_MARGIN + (title && *title ? 3 : 2) * LINE;
}

FILE *drawing_open(const char *path, const char *title, const char *heading, const char *legend, double height) {
    const int bottom = (int)(drawing_top(title) + height + DRAWING_MARGIN);
    FILE *file = output_open(path);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\">\n<path d=\"M0 0H%dV%dH0z\" fill=\"white\"/>\n",
            DRAWING_PAGE, bottom, DRAWING_PAGE, bottom, DRAWING_PAGE, bottom);
    const int width = DRAWING_PAGE - 2 * DRAWING_MARGIN, last = drawing_top(title) - LINE / 2;
    const bool has_title = title && *title;
    if (has_title) drawing_text(file, DRAWING_MARGIN, last - 2 * LINE, 20, width, title);
    drawing_text(file, DRAWING_MARGIN, last - LINE, has_title ? 15 : 18, width, heading);
    char text[LEGEND_BYTES];
    snprintf(text, sizeof text, "Numbers are ranks and colours are nodes. %s", legend);
    drawing_text(file, DRAWING_MARGIN, last, 13, width, text);
    return file;
}

void drawing_close(FILE *file, const char *path) {
    fputs("</svg>\n", file);
    output_close(file, path);
}

void drawing_block(FILE *file, drawing_box box, int rank, int node, int ranks) {
    static const char *const colours[] = {"#a6cee3", "#fdbf6f", "#b2df8a", "#fb9a99", "#cab2d6", "#ffed6f",
                                          "#8dd3c7", "#fccde5", "#d9d9d9", "#e5c494", "#80b1d3"};
    fprintf(file,
            "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\" stroke=\"#333\" "
            "stroke-width=\"%.2f\"><title>rank %d, node %d</title></rect>\n",
            box.x, box.y, box.width, box.height, colours[node % (int)(sizeof colours / sizeof colours[0])],
            fmin(1, fmin(box.width, box.height) / 16), rank, node);
    const double font = fmin(16, fmin(0.7 * box.height, 1.4 * box.width / snprintf(NULL, 0, "%d", ranks - 1)));
    if (font >= 6)
        fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.0f\" text-anchor=\"middle\">%d</text>\n",
                box.x + box.width / 2, box.y + box.height / 2 + 0.35 * font, font, rank);
}
