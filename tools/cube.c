#include "cube.h"

#include "cli.h"
#include "drawing.h"
#include "split.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PANELS = 6, NET_COLUMNS = 4, NET_ROWS = 3, CAPTION = 22 };

halo_status cube_compute(cube_split *self) {
    int64_t cells[2 * PANELS];
    for (int i = 0; i < 2 * PANELS; i++) cells[i] = self->n;
    self->blocks = calloc((size_t)self->ranks * PANELS, sizeof *self->blocks);
    if (!self->blocks) cli_abort("no memory for the blocks of %d ranks", self->ranks);
    for (int rank = 0; rank < self->ranks; rank++) {
        int nblocks, panel[PANELS];
        int64_t first[2 * PANELS], count[2 * PANELS], load = 0;
        const halo_status status =
            halo_grid_preview_patches(2, PANELS, cells, self->ranks, rank, &nblocks, panel, first, count);
        if (status != HALO_OK) return status;
        for (int64_t b = 0; b < nblocks; b++) {
            const int64_t *at = &first[2 * b], *size = &count[2 * b];
            self->blocks[self->nblocks++] = (cube_block){rank, panel[b], {at[0], at[1]}, {size[0], size[1]}};
            load += size[0] * size[1];
        }
        if (rank == 0 || load < self->least) self->least = load;
        if (load > self->most) self->most = load;
    }
    return HALO_OK;
}

static void write_heading(const cube_split *self, char text[SPLIT_TEXT_BYTES]) {
    sprintf(text, "6 panels of %" PRId64 " x %" PRId64 " cells on %d rank%s, as %d blocks", self->n, self->n,
            self->ranks, self->ranks == 1 ? "" : "s", self->nblocks);
}

void cube_print(const cube_split *self) {
    char heading[SPLIT_TEXT_BYTES];
    write_heading(self, heading);
    split_print_loads(heading, self->least, self->most);
    puts("  rank  node  panel  cells");
    const cube_block *block = self->blocks, *end = block + self->nblocks;
    for (int rank = 0; rank < self->ranks && rank < SPLIT_LISTED_RANKS; rank++) {
        const int node = rank / self->ranks_per_node;
        if (block == end || block->rank != rank) printf("%6d %5d   none\n", rank, node);
        for (; block < end && block->rank == rank; block++) {
            printf("%6d %5d %6d ", rank, node, block->panel);
            for (int axis = 0; axis < 2; axis++)
                printf(" [%" PRId64 ", %" PRId64 ")", block->first[axis], block->first[axis] + block->count[axis]);
            putchar('\n');
        }
    }
    split_print_unlisted(self->ranks);
}

/* The cube unfolds into a staircase in which no panel is turned. */
static drawing_box panel_box(int panel, int top) {
    const double side = (DRAWING_PAGE - 2.0 * DRAWING_MARGIN) / NET_COLUMNS;
    const int column = (panel + 1) / 2, row = NET_ROWS - 1 - panel / 2;
    return (drawing_box){DRAWING_MARGIN + column * side, top + CAPTION + row * side, side, side};
}

/* Its name stands on the side that is free: above an even panel and below an odd one. */
static void draw_panel(FILE *file, int panel, drawing_box box) {
    fprintf(file, "<path d=\"M%.1f %.1fh%.1fv%.1fh%.1fz\" fill=\"none\" stroke=\"black\" stroke-width=\"2.5\"/>\n",
            box.x, box.y, box.width, box.height, -box.width);
    char name[16];
    sprintf(name, "panel %d", panel);
    drawing_text(file, box.x + 6, panel % 2 ? box.y + box.height + 16 : box.y - 7, 13, box.width, name);
}

void cube_draw(const cube_split *self, const char *title, const char *path) {
    char heading[SPLIT_TEXT_BYTES];
    write_heading(self, heading);
    const int top = drawing_top(title);
    FILE *file = drawing_open(path, title, heading, "In each panel, axis 0 runs across and axis 1 up.",
                              NET_ROWS * panel_box(0, top).height + 2 * CAPTION);
    for (const cube_block *block = self->blocks; block < self->blocks + self->nblocks; block++) {
        const drawing_box panel = panel_box(block->panel, top);
        const double cell = panel.width / (double)self->n;
        const drawing_box box = {panel.x + cell * (double)block->first[0],
                                 panel.y + cell * (double)(self->n - block->first[1] - block->count[1]),
                                 cell * (double)block->count[0], cell * (double)block->count[1]};
        drawing_block(file, box, block->rank, block->rank / self->ranks_per_node, self->ranks);
    }
    for (int panel = 0; panel < PANELS; panel++) draw_panel(file, panel, panel_box(panel, top));
    drawing_close(file, path);
}
