#include "gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool gzip_is_named(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && strcasecmp(suffix, ".gz") == 0;
}

static int open_descriptor(const char *path, double *bytes) {
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    struct stat status;
    const bool has_size =
        descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    *bytes = has_size ? (double)status.st_size : INFINITY;
    return descriptor;
}

#ifdef CANNON_WITH_ZLIB

#include <zlib.h>

/* Deflate shrinks nothing by more than MOST_RATIO. */
enum { MOST_RATIO = 1032 };

const bool gzip_is_built = true;

static int error_of(gzFile archive) {
    int error = Z_OK;
    gzerror(archive, &error);
    return error;
}

/* gzread takes a cut archive for one that is still being written, and just ends. */
static ssize_t read_text(void *archive, char *text, size_t bytes) {
    const int count = gzread(archive, text, bytes < INT_MAX ? (unsigned)bytes : INT_MAX);
    return count == 0 && error_of(archive) != Z_OK ? -1 : count;
}

static ssize_t write_text(void *archive, const char *text, size_t bytes) {
    return (ssize_t)gzfwrite(text, 1, bytes, archive);
}

static int close_archive(void *archive) {
    return gzclose(archive) == Z_OK ? 0 : EOF;
}

static FILE *stream_of(gzFile archive, const char *mode) {
    const cookie_io_functions_t calls = {.read = read_text, .write = write_text, .close = close_archive};
    return archive ? fopencookie(archive, mode, calls) : NULL;
}

bool gzip_open(const char *path, gzip_input *input) {
    const int descriptor = open_descriptor(path, &input->most_bytes);
    input->archive = descriptor < 0 ? NULL : gzdopen(descriptor, "r");
    if (!input->archive) return false;
    if (!gzdirect(input->archive)) input->most_bytes *= MOST_RATIO;
    if (error_of(input->archive) == Z_ERRNO) return false;
    input->text = stream_of(input->archive, "r");
    return input->text != NULL;
}

const char *gzip_fault(gzip_input *input) {
    char text[BUFSIZ];
    while (!gzdirect(input->archive) && gzread(input->archive, text, sizeof text) > 0) continue;
    switch (error_of(input->archive)) {
    case Z_BUF_ERROR: return "the gzip archive is cut short";
    case Z_DATA_ERROR: return "the gzip archive is damaged";
    default: return NULL;
    }
}

/* Level 1, because harder work gains little on digits. */
FILE *gzip_compress_into(FILE *file) {
    const int descriptor = dup(fileno(file));
    return descriptor < 0 ? NULL : stream_of(gzdopen(descriptor, "w1"), "w");
}

#else

const bool gzip_is_built = false;

bool gzip_open(const char *path, gzip_input *input) {
    const int descriptor = open_descriptor(path, &input->most_bytes);
    input->text = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    return input->text != NULL;
}

const char *gzip_fault(gzip_input *input) {
    (void)input;
    return NULL;
}

FILE *gzip_compress_into(FILE *file) {
    (void)file;
    errno = ENOTSUP;
    return NULL;
}

#endif
