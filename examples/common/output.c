#include "output.h"

#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char replacement_character[] = "\xef\xbf\xbd";

/* 0, or an errno. What exists is not opened, because closing a pipe would end its reader. */
static int obstacle_to(const char *path) {
    struct stat old;
    if (stat(path, &old) == 0) return S_ISDIR(old.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    const int trial = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (trial < 0) return errno == EEXIST ? 0 : errno; /* a link to a file that is yet to be */
    close(trial);
    unlink(path);
    return 0;
}

void output_require(const char *path) {
    int error = cli_is_root() && strcmp(path, "-") != 0 ? obstacle_to(path) : 0;
    MPI_Bcast(&error, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (error) cli_refuse("cannot write %s: %s", path, strerror(error));
}

void output_require_json(const char *flag) {
#ifdef OUTPUT_WITH_JANSSON
    (void)flag;
#else
    cli_refuse("%s needs a build with Jansson (libjansson-dev, HALO_WITH_JANSSON)", flag);
#endif
}

FILE *output_open(const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "wb");
    if (!file) cli_abort("cannot write %s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path) {
    if (fflush(file) != 0 || ferror(file) || (file != stdout && fclose(file) != 0))
        cli_abort("cannot write %s: %s", path, strerror(errno));
}

/* The length of the multi-byte UTF-8 character at `at`; 0 if it is malformed, or one that XML forbids. */
static size_t character_bytes(const unsigned char *at) {
    static const uint32_t shortest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0xc0 || at[0] >= 0xf8) return 0;
    const size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < shortest[length] || code > 0x10ffff || surrogate || code == 0xfffe || code == 0xffff ? 0 : length;
}

static void write_text(FILE *file, const char *text, void (*write_ascii)(FILE *, char)) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t length = character_bytes(at);
        if (length)
            fwrite(at, 1, length, file);
        else if (*at < 0x80)
            write_ascii(file, (char)*at);
        else
            fputs(replacement_character, file);
        at += length ? length : 1;
    }
}

static void plain_ascii(FILE *file, char c) {
    fputc(c, file);
}

void output_plain_text(FILE *file, const char *text) {
    write_text(file, text, plain_ascii);
}

static void csv_ascii(FILE *file, char c) {
    if (c == '"') fputc('"', file);
    fputc(c, file);
}

void output_csv_text(FILE *file, const char *text) {
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fputs(quote, file);
    if (*text && strchr("=+-@\t\r", *text)) fputc('\'', file);
    write_text(file, text, csv_ascii);
    fputs(quote, file);
}

static void svg_ascii(FILE *file, char c) {
    switch (c) {
    case '&': fputs("&amp;", file); break;
    case '<': fputs("&lt;", file); break;
    case '>': fputs("&gt;", file); break;
    case '"': fputs("&quot;", file); break;
    case '\'': fputs("&apos;", file); break;
    default: fputc(c < ' ' ? ' ' : c, file);
    }
}

void output_svg_text(FILE *file, const char *text) {
    write_text(file, text, svg_ascii);
}
