#include "picture.h"

#include "cli.h"
#include "output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char no_png[] = "--picture needs a build with libpng (libpng-dev, HALO_WITH_PNG)";

#ifdef PICTURE_WITH_PNG
#include <png.h>

enum { HAS_PNG = 1, LEAST_PIXELS = 384, COLOURS = 256, BLANK = 0, BLACK = 1 };

static unsigned char colour_of(double share) {
    return isnan(share) ? BLANK : (unsigned char)fmax(BLACK, (COLOURS - 1) * share);
}

void picture_write(const char *path, const double *values, int width, int height) {
    unsigned char palette[3 * COLOURS] = {96, 125, 160}; /* after the blank, red, green and blue rise in turn */
    for (int colour = BLACK + 1; colour < COLOURS; colour++)
        for (int channel = 0; channel < 3; channel++)
            palette[3 * colour + channel] = (unsigned char)fmin(255, fmax(0, 3 * colour - 255 * channel));

    double largest = 1e-300;
    for (int64_t i = 0; i < (int64_t)width * height; i++) largest = fmax(largest, values[i]);
    const int64_t zoom = (LEAST_PIXELS + height - 1) / height, columns = zoom * width, rows = zoom * height;
    unsigned char *pixels = malloc((size_t)(columns * rows));
    if (!pixels) cli_abort("no memory for the picture");
    for (int64_t y = 0; y < rows; y++)
        for (int64_t x = 0; x < columns; x++)
            pixels[y * columns + x] = colour_of(values[y / zoom * width + x / zoom] / largest);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)columns,
                       .height = (png_uint_32)rows,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COLOURS};
    FILE *file = output_open(path);
    const bool written = png_image_write_to_stdio(&image, file, 0, pixels, 0, palette);
    output_close(file, path);
    if (!written) cli_abort("cannot write %s: %s", path, image.message);
    free(pixels);
}
#else
enum { HAS_PNG = 0 };

void picture_write(const char *path, const double *values, int width, int height) {
    (void)path, (void)values, (void)width, (void)height;
    cli_abort("%s", no_png);
}
#endif

void picture_require(const char *path) {
    if (!HAS_PNG) cli_refuse("%s", no_png);
    if (strcmp(path, "-") == 0) cli_refuse("--picture needs a file: the report goes to stdout");
    output_require(path);
}
