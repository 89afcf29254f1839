#include "picture.h"

#include "cli.h"
#include "output.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { LEAST_PIXELS = 384, COLOURS = 256 };

void picture_write(const char *path, const double *values, int side) {
    unsigned char palette[3 * COLOURS]; /* red, green and blue rise in turn */
    for (int colour = 0; colour < COLOURS; colour++)
        for (int channel = 0; channel < 3; channel++)
            palette[3 * colour + channel] = (unsigned char)fmin(255, fmax(0, 3 * colour - 255 * channel));

    double largest = 1e-300;
    for (int i = 0; i < side * side; i++) largest = fmax(largest, values[i]);
    const int zoom = (LEAST_PIXELS + side - 1) / side, width = zoom * side;
    unsigned char *pixels = malloc((size_t)width * (size_t)width);
    if (!pixels) cli_abort("no memory for the picture");
    for (int y = 0; y < width; y++)
        for (int x = 0; x < width; x++)
            pixels[y * width + x] =
                (unsigned char)((COLOURS - 1) * fmax(0, values[y / zoom * side + x / zoom] / largest));

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = width,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = COLOURS};
    FILE *file = output_open(path);
    const bool written = png_image_write_to_stdio(&image, file, 0, pixels, 0, palette);
    output_close(file, path);
    if (!written) cli_abort("cannot write %s: %s", path, image.message);
    free(pixels);
}
