/* Files through zlib, as ordinary streams. In a build without zlib, a file is read as it is. */
#ifndef CANNON_GZIP_H
#define CANNON_GZIP_H

#include <stdbool.h>
#include <stdio.h>

extern const bool gzip_is_built;

/* Whether a name ends in .gz. */
bool gzip_is_named(const char *path);

typedef struct {
    FILE *text;
    void *archive;
    double most_bytes; /* that the text can have, given the file's size; infinite for a pipe */
} gzip_input;

/* Opens a file, compressed or plain, or stdin for "-". On failure, errno says why. */
bool gzip_open(const char *path, gzip_input *input);

/* What is wrong with an archive, or NULL. Damage may show only in the checksum, so this reads to the end. */
const char *gzip_fault(gzip_input *input);

/* A stream that compresses into `file`, and must be closed before it. On failure NULL, and errno says why. */
FILE *gzip_compress_into(FILE *file);

#endif
