#include "picture.h"

#include "cli.h"
#include "output.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_PIXELS = 384, COLOURS = 256, ADLER_MODULUS = 65521 };

static unsigned char *put(unsigned char *at, uint32_t number) {
    for (int shift = 24; shift >= 0; shift -= 8) *at++ = (unsigned char)(number >> shift);
    return at;
}

static void write_chunk(FILE *file, const char *type, const unsigned char *data, size_t bytes) {
    unsigned char number[4];
    put(number, (uint32_t)bytes);
    fwrite(number, 1, 4, file);
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < 4 + bytes; i++) {
        const unsigned char byte = i < 4 ? (unsigned char)type[i] : data[i - 4];
        fputc(byte, file);
        crc ^= byte;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320U : 0);
    }
    put(number, ~crc);
    fwrite(number, 1, 4, file);
}

/* A zlib stream with no compression: each row is one stored block, and starts with PNG's byte for "no filter". */
static void write_pixels(FILE *file, const double *values, int side, int pixels) {
    double largest = 1e-300;
    for (int i = 0; i < side * side; i++) largest = fmax(largest, values[i]);
    const int length = pixels + 1;
    unsigned char *stream = malloc((size_t)pixels * (size_t)(length + 5) + 6), *at = stream;
    if (!stream) cli_abort("no memory for the picture");
    *at++ = 0x78, *at++ = 0x01;
    uint32_t low = 1, high = 0;
    for (int y = 0; y < pixels; y++) {
        const int header[] = {y == pixels - 1, length, length >> 8, ~length, ~length >> 8};
        for (int i = 0; i < 5; i++) *at++ = (unsigned char)header[i];
        const double *row = &values[y * side / pixels * side];
        for (int x = -1; x < pixels; x++) {
            *at = x < 0 ? 0 : (unsigned char)((COLOURS - 1) * fmax(0, row[x * side / pixels] / largest));
            low = (low + *at++) % ADLER_MODULUS;
            high = (high + low) % ADLER_MODULUS;
        }
    }
    at = put(at, high << 16 | low);
    write_chunk(file, "IDAT", stream, (size_t)(at - stream));
    free(stream);
}

void picture_write(const char *path, const double *values, int side) {
    const int pixels = (LEAST_PIXELS + side - 1) / side * side;
    unsigned char header[13] = {[8] = 8, [9] = 3}; /* 8 bits per pixel, from a palette */
    put(put(header, (uint32_t)pixels), (uint32_t)pixels);
    unsigned char palette[3 * COLOURS]; /* red, green and blue rise in turn */
    for (int colour = 0; colour < COLOURS; colour++)
        for (int channel = 0; channel < 3; channel++)
            palette[3 * colour + channel] = (unsigned char)fmin(255, fmax(0, 3 * colour - 255 * channel));

    FILE *file = output_open(path);
    fputs("\x89PNG\r\n\x1a\n", file);
    write_chunk(file, "IHDR", header, sizeof header);
    write_chunk(file, "PLTE", palette, sizeof palette);
    write_pixels(file, values, side, pixels);
    write_chunk(file, "IEND", NULL, 0);
    output_close(file, path);
}
