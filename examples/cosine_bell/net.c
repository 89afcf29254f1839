#include "net.h"

#include "cli.h"
#include "picture.h"

#include <math.h>
#include <stdlib.h>

enum { COLUMNS = 4, ROWS = 3, GAP = 1 };

net net_create(int64_t n) {
    if (!cli_is_root()) return (net){0};
    net picture = {.width = (int)(COLUMNS * (n + GAP) + GAP), .height = (int)(ROWS * (n + GAP) + GAP)};
    const int64_t pixels = (int64_t)picture.width * picture.height, size = sizeof(double);
    picture.latest = malloc((size_t)(2 * pixels * size));
    if (!picture.latest) cli_abort("no memory for the picture");
    picture.highest = picture.latest + pixels;
    for (int64_t i = 0; i < 2 * pixels; i++) picture.latest[i] = NAN;
    /* halo gathers straight into the picture. Its rows run down and a panel's up, hence the negative stride. */
    for (int panel = 0; panel < PANELS; panel++) {
        const int64_t left = (panel + 1) / 2 * (n + GAP) + GAP, bottom = (ROWS - panel / 2) * (n + GAP) - 1;
        picture.panels[panel] = (halo_view){.data = &picture.latest[bottom * picture.width + left],
                                            .type = HALO_TYPE_F64,
                                            .ndim = 2,
                                            .extent = {n, n},
                                            .stride = {size, -size * picture.width}};
    }
    return picture;
}

void net_expose(net *picture, const model *m) {
    cli_check(halo_grid_gather(m->grid, m->heights, (int[]){WIDTH, WIDTH}, NULL, picture->panels, 0, NULL));
    for (int64_t i = 0; i < (int64_t)picture->width * picture->height; i++)
        picture->highest[i] = fmax(picture->highest[i], picture->latest[i]);
}

void net_write_and_destroy(net *picture, const char *path) {
    if (cli_is_root()) picture_write(path, picture->highest, picture->width, picture->height);
    free(picture->latest);
}
