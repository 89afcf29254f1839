#include "draft.h"

#include "failure.h"
#include "gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* `draft` is empty unless that file exists. */
static char target[PATH_MAX], draft[PATH_MAX + 64];

/* The file itself, if the caller writes to a stream that compresses. */
static FILE *compressed;

void draft_abandon(void) {
    if (*draft) unlink(draft);
    *draft = '\0';
}

/* A launcher ends the other ranks with a signal when one fails. */
static void abandon_and_end(int number) {
    draft_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static bool cannot_write(const char *path) {
    cannon_fail("cannot write %s: %s", path, strerror(errno));
    draft_abandon();
    return false;
}

static bool is_written_directly(const char *path) {
    struct stat old;
    return strcmp(path, "-") == 0 || (stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode));
}

/* Of the part of `target` that names its folder, with the slash. */
static int folder_length(void) {
    const char *slash = strrchr(target, '/');
    return slash ? (int)(slash + 1 - target) : 0;
}

/* Follows links, also to a file that does not exist yet. */
static void find_target(const char *path) {
    char link[PATH_MAX];
    snprintf(target, sizeof target, "%s", path);
    for (int depth = 0; depth < MOST_LINKS; depth++) {
        const ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0) return;
        const int kept = *link == '/' ? 0 : folder_length();
        snprintf(target + kept, sizeof target - kept, "%.*s", (int)length, link);
    }
}

/* A run that was killed leaves its draft, and in a container the next run has the same process id. */
static FILE *create_draft(void) {
    for (int attempt = 0;; attempt++) {
        snprintf(draft, sizeof draft, "%.*shalo-cannon.%ld.%d.part", folder_length(), target, (long)getpid(), attempt);
        FILE *file = fopen(draft, "wbx");
        if (!file) *draft = '\0';
        if (file || errno != EEXIST) return file;
    }
}

/* The draft lies beside the file that `path` leads to, and has that file's permissions. */
static FILE *open_draft(const char *path) {
    find_target(path);
    const int old = open(path, O_WRONLY);
    if (old < 0 && (errno != ENOENT || !*path)) return NULL;
    struct stat status = {0};
    const bool replaces = old >= 0 && fstat(old, &status) == 0;
    if (old >= 0) close(old);
    FILE *file = create_draft();
    if (file && replaces) fchmod(fileno(file), status.st_mode & 0777);
    return file;
}

bool draft_is_possible(const char *path) {
    if (is_written_directly(path)) return true;
    FILE *file = open_draft(path);
    if (!file || fclose(file) != 0) return cannot_write(path);
    draft_abandon();
    return true;
}

static void abandon_on_signals(void) {
    const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (signal(endings[i], abandon_and_end) == SIG_IGN) signal(endings[i], SIG_IGN); /* as under nohup */
    signal(SIGXFSZ, SIG_IGN);
}

FILE *draft_open(const char *path) {
    if (strcmp(path, "-") == 0) return stdout;
    const bool is_direct = is_written_directly(path);
    if (!is_direct) abandon_on_signals();
    FILE *file = is_direct ? fopen(path, "wb") : open_draft(path);
    compressed = gzip_is_named(path) ? file : NULL;
    if (compressed) file = gzip_compress_into(compressed);
    if (!file) cannot_write(path);
    return file;
}

bool draft_close(FILE *file, const char *path) {
    bool written = fflush(file) == 0 && !ferror(file);
    if (compressed) {
        written = fclose(file) == 0 && written;
        file = compressed;
    }
    written = written && (!*draft || fsync(fileno(file)) == 0);
    return ((file == stdout || fclose(file) == 0) && written) || cannot_write(path);
}

bool draft_publish(const char *path) {
    if (*draft && rename(draft, target) != 0) return cannot_write(path);
    *draft = '\0';
    return true;
}
