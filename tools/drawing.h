/* What the drawings of splits share: the page, its head, and a rank's block. */
#ifndef HALO_TOOLS_DRAWING_H
#define HALO_TOOLS_DRAWING_H

#include <stdio.h>

enum { DRAWING_PAGE = 800, DRAWING_MARGIN = 16 };

typedef struct {
    double x, y, width, height;
} drawing_box;

/* Where the head ends. `title` may be NULL or empty. */
int drawing_top(const char *title);

/* Starts a page with `height` below its head. `legend` ends the head's last line. */
FILE *drawing_open(const char *path, const char *title, const char *heading, const char *legend, double height);
void drawing_close(FILE *file, const char *path);

/* In a smaller font if it would not fit in `width`. */
void drawing_text(FILE *file, double x, double y, double font, double width, const char *text);

/* In its node's colour, and with the rank if there is room for the largest of `ranks`. */
void drawing_block(FILE *file, drawing_box box, int rank, int node, int ranks);

#endif
