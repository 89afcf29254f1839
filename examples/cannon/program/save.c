#include "save.h"

#include "cli.h"
#include "failure.h"
#include "market.h"
#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE = 8192, TAG = 0, MOST_LINKS = 40 };

/* On rank 0. `draft` is empty unless that file exists. */
static char target[PATH_MAX], draft[PATH_MAX + 64];

void save_abandon(void) {
    if (*draft) unlink(draft);
    *draft = '\0';
}

/* A launcher ends the other ranks with a signal when one fails. */
static void abandon_and_end(int number) {
    save_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static bool cannot_write(const char *path) {
    cannon_fail("cannot write %s: %s", path, strerror(errno));
    save_abandon();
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

bool save_is_possible(const char *path) {
    bool ok = true;
    if (cli_is_root() && !is_written_directly(path)) {
        FILE *file = open_draft(path);
        ok = file ? fclose(file) == 0 || cannot_write(path) : cannot_write(path);
        save_abandon();
    }
    return cannon_agree(MPI_COMM_WORLD, ok);
}

/* With the digits that read back as the same bits. */
static void write_value(FILE *file, halo_datatype type, cannon_scalar x) {
    const int digits = cannon_is_single(type) ? 9 : 17;
    if (cannon_is_complex(type))
        fprintf(file, "%.*g %.*g\n", digits, x.re + 0.0, digits, x.im + 0.0);
    else
        fprintf(file, "%.*g\n", digits, x.re + 0.0);
}

static void write_banner(FILE *file, const cannon_problem *problem) {
    fprintf(file, "%%%%MatrixMarket matrix %s %s general\n%d %d", problem->block ? "coordinate" : "array",
            cannon_is_complex(problem->type) ? "complex" : "real", problem->m, problem->n);
}

/* Writes a run of one column, which `block`'s owner sends to rank 0. A send waits, so that they do not pile up there.
 */
static void write_run(FILE *file, halo_datatype type, cannon_block block, int row, int column, int count) {
    static cannon_element received[PIECE];
    const int size = (int)halo_datatype_size(type);
    const void *values = received;
    if (block.data) values = (char *)block.data + (row - block.row + (column - block.column) * block.stride) * size;
    if (block.data && !file) MPI_Ssend(values, count * size, MPI_BYTE, 0, TAG, MPI_COMM_WORLD);
    if (!block.data && file)
        MPI_Recv(received, count * size, MPI_BYTE, block.owner, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; file && i < count; i++) write_value(file, type, cannon_get(type, values, i));
}

/* `file` is NULL except on rank 0. */
static void write_array(FILE *file, const cannon *c) {
    const cannon_problem *problem = cannon_problem_of(c);
    if (file) fputc('\n', file);
    for (int column = 0; column < problem->n; column++) {
        for (int row = 0, count = 0; row < problem->m; row += count) {
            const cannon_block block = cannon_block_find(c, CANNON_C, row, column);
            count = block.row + block.rows - row < PIECE ? block.row + block.rows - row : PIECE;
            write_run(file, problem->type, block, row, column, count);
        }
        progress_show((double)column / problem->n, NULL);
    }
}

/* A place among this rank's elements of C. */
typedef struct {
    int64_t block, element;
} cursor;

/* Takes this rank's next entries that are not zero. Fewer than PIECE are the last. */
static int take_entries(const cannon *c, cursor *at, market_entry entries[]) {
    int count = 0;
    for (; at->block < cannon_block_count(c, CANNON_C); at->block++, at->element = 0) {
        const cannon_block block = cannon_block_at(c, CANNON_C, at->block);
        for (; at->element < (int64_t)block.rows * block.columns; at->element++) {
            if (count == PIECE) return count;
            const int i = (int)(at->element % block.rows);
            const int j = (int)(at->element / block.rows);
            const cannon_scalar x = cannon_get(cannon_problem_of(c)->type, block.data, i + j * block.stride);
            if (!cannon_is_zero(x)) entries[count++] = (market_entry){block.row + i, block.column + j, x.re, x.im};
        }
    }
    return count;
}

static int receive_entries(int rank, market_entry entries[]) {
    MPI_Status status;
    int bytes = 0;
    MPI_Recv(entries, PIECE * sizeof *entries, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return bytes / (int)sizeof *entries;
}

static void write_coordinates(FILE *file, const cannon *c) {
    static market_entry entries[PIECE];
    const cannon_problem *problem = cannon_problem_of(c);
    long long total = 0;
    cursor at = {0};
    for (int count = PIECE; count == PIECE; total += count) count = take_entries(c, &at, entries);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    at = (cursor){0};
    if (!file) {
        for (int count = PIECE; count == PIECE;) {
            count = take_entries(c, &at, entries);
            MPI_Ssend(entries, count * (int)sizeof *entries, MPI_BYTE, 0, TAG, MPI_COMM_WORLD);
        }
        return;
    }
    fprintf(file, " %lld\n", total);
    double written = 0;
    for (int rank = 0; rank < problem->grid[0] * problem->grid[1];) {
        const int count = rank == 0 ? take_entries(c, &at, entries) : receive_entries(rank, entries);
        for (const market_entry *entry = entries; entry < entries + count; entry++) {
            fprintf(file, "%d %d ", entry->row + 1, entry->column + 1);
            write_value(file, problem->type, (cannon_scalar){entry->re, entry->im});
        }
        written += count;
        if (count > 0) progress_show(written / (double)total, NULL);
        if (count < PIECE) rank++;
    }
}

static FILE *open_on_root(const char *path) {
    if (is_written_directly(path)) return strcmp(path, "-") == 0 ? stdout : fopen(path, "wb");
    const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (signal(endings[i], abandon_and_end) == SIG_IGN) signal(endings[i], SIG_IGN); /* as under nohup */
    signal(SIGXFSZ, SIG_IGN);
    return open_draft(path);
}

static bool close_on_root(FILE *file) {
    const bool written = fflush(file) == 0 && !ferror(file) && (!*draft || fsync(fileno(file)) == 0);
    return (file == stdout || fclose(file) == 0) && written;
}

bool save_draft(const cannon *c, const char *path) {
    FILE *file = cli_is_root() ? open_on_root(path) : NULL;
    if (!cannon_agree(MPI_COMM_WORLD, !cli_is_root() || file || cannot_write(path))) return false;
    progress_stage("writing %s", path);
    if (file) write_banner(file, cannon_problem_of(c));
    (cannon_problem_of(c)->block ? write_coordinates : write_array)(file, c);
    return cannon_agree(MPI_COMM_WORLD, !file || close_on_root(file) || cannot_write(path));
}

bool save_finish(const char *path) {
    const bool ok = !*draft || rename(draft, target) == 0 || cannot_write(path);
    *draft = '\0';
    return cannon_agree(MPI_COMM_WORLD, ok);
}
