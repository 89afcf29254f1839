/* The timeline, in the JSON trace format that Perfetto opens: a process for each rank. Rank 0 writes the file. */
#include "core/options.h"
#include "core/signals.h"
#include "core/text.h"
#include "runtime/diagnostics/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* HALO_TRACE gives every context of the job the same path, so all but the first add a suffix. */
static int open_trace(const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char latest[HALO_PATH_BYTES];
    static int repeats;
    pthread_mutex_lock(&lock);
    const int repeat = repeats = strcmp(path, latest) == 0 ? repeats + 1 : 0;
    (void)snprintf(latest, sizeof latest, "%s", path);
    pthread_mutex_unlock(&lock);
    int rank = 0, size;
    (void)halo_mpi_job(&rank, &size);
    char own[HALO_PATH_BYTES + 32];
    (void)snprintf(own, sizeof own, "%s.%d.%d", path, rank, repeat);
    /* Appending leaves an older trace as it is until this one is written. */
    struct stat file;
    const bool is_device = stat(path, &file) == 0 && !S_ISREG(file.st_mode);
    return open(is_device || (rank == 0 && repeat == 0) ? path : own, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

halo_status halo_journal_begin_trace(halo_journal *journal, int rank, const char *path) {
    journal->spans = halo_calloc(HALO_MAX_SPANS, sizeof(halo_span));
    if (!journal->spans) return HALO_ERR_MEMORY;
    if (rank != 0) return HALO_OK;
    const int file = open_trace(path);
    if (file < 0)
        return HALO_FAIL(HALO_ERR_ARGUMENT, "the option trace names \"%s\", which cannot be written: %s", path,
                         strerror(errno));
    return halo_descriptor_keep(file, &journal->trace);
}

/* The length of the UTF-8 character at `at`, or 0 if the bytes are none. */
static int character_bytes(const unsigned char *at) {
    const int bytes = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf5 ? 4 : 0;
    for (int i = 1; i < bytes; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    const bool too_low = (*at == 0xe0 && at[1] < 0xa0) || (*at == 0xf0 && at[1] < 0x90);
    const bool too_high = (*at == 0xed && at[1] >= 0xa0) || (*at == 0xf4 && at[1] >= 0x90);
    return too_low || too_high ? 0 : bytes;
}

static void add_escaped(halo_text *text, const char *name) {
    for (const unsigned char *at = (const unsigned char *)name; *at;) {
        const int bytes = character_bytes(at);
        if (bytes == 0 || *at < ' ' || *at == '"' || *at == '\\')
            halo_text_add(text, "\\u%04x", bytes ? *at : 0xfffd);
        else
            halo_text_add(text, "%.*s", bytes, (const char *)at);
        at += bytes ? bytes : 1;
    }
}

/* In microseconds, and with no help from the locale, whose decimal point may be a comma. */
static void add_time(halo_text *text, const char *key, double seconds) {
    const long long nanoseconds = seconds > 0 ? (long long)(seconds * 1e9) : 0;
    halo_text_add(text, ",\"%s\":%lld.%03lld", key, nanoseconds / 1000, nanoseconds % 1000);
}

/*
 * Perfetto reads these as Linux's ids: 0 is the idle task, no two threads share one, and a process has that of its
 * first thread.
 */
static int thread_id(const halo_group *group, int runner) {
    return 1 + group->rank + (runner == HALO_RUNNER_THREAD ? group->size : 0);
}

static void add_event(halo_text *text, const char *kind, const halo_group *group, int runner) {
    halo_text_add(text, "\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%d", kind, thread_id(group, HALO_RUNNER_CALLER),
                  thread_id(group, runner));
}

static void add_span(halo_text *text, const halo_span *span, const halo_group *group, double origin) {
    const char *phase = span->phase == HALO_STAT_PACK_SECONDS     ? "pack"
                        : span->phase == HALO_STAT_UNPACK_SECONDS ? "unpack"
                        : span->phase == HALO_STAT_WAIT_SECONDS   ? "wait"
                                                                  : "commit";
    halo_text_add(text, ",");
    add_event(text, "X", group, span->runner);
    halo_text_add(text, ",\"cat\":\"%s\",\"name\":\"%s ", phase, phase);
    add_escaped(text, span->meter->label);
    halo_text_add(text, "\"");
    add_time(text, "ts", span->begin - origin);
    add_time(text, "dur", span->end - span->begin);
    halo_text_add(text, "}");
}

static void add_names(halo_text *text, const halo_group *group) {
    halo_text_add(text, "%s", group->rank ? "," : "{\"traceEvents\":[");
    add_event(text, "M", group, HALO_RUNNER_CALLER);
    halo_text_add(text, ",\"name\":\"process_name\",\"args\":{\"name\":\"rank %d\"}}", group->rank);
    for (int runner = HALO_RUNNER_CALLER; runner <= HALO_RUNNER_THREAD; runner++) {
        halo_text_add(text, ",");
        add_event(text, "M", group, runner);
        halo_text_add(text, ",\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}}",
                      runner == HALO_RUNNER_CALLER ? "caller" : "progress thread");
    }
}

/* In pieces, of which the last is short. */
static halo_status send_text(const halo_text *text, halo_group *group) {
    for (size_t sent = 0, bytes = HALO_PIECE_BYTES; bytes == HALO_PIECE_BYTES; sent += bytes) {
        if (text->length - sent < bytes) bytes = text->length - sent;
        HALO_TRY(halo_group_send(group, 0, text->chars + sent, bytes));
    }
    return HALO_OK;
}

typedef struct {
    int file;
    int error; /* of the first write that failed. The ranks' pieces must still be received */
} output;

static void put(output *out, const char *bytes, size_t count) {
    const halo_writing writing = halo_writing_begin();
    for (size_t done = 0; out->error == 0 && done < count;) {
        const ssize_t written = write(out->file, bytes + done, count - done);
        if (written >= 0) done += (size_t)written;
        if (written < 0 && errno != EINTR) out->error = errno;
    }
    halo_writing_end(&writing);
}

static halo_status append_from(int rank, halo_group *group, output *out) {
    for (size_t bytes = HALO_PIECE_BYTES; bytes == HALO_PIECE_BYTES;) {
        const void *piece;
        HALO_TRY(halo_group_receive(group, rank, &piece, &bytes));
        put(out, piece, bytes);
    }
    return HALO_OK;
}

static halo_status write_file(const halo_text *own, halo_group *group, int file) {
    /* A pipe cannot be emptied, and need not be. */
    output out = {file, ftruncate(file, 0) == 0 || errno == EINVAL ? 0 : errno};
    put(&out, own->chars, own->length);
    for (int rank = 1; rank < group->size; rank++) HALO_TRY(append_from(rank, group, &out));
    static const char end[] = "\n]}\n";
    put(&out, end, strlen(end));
    if (out.error == 0) return HALO_OK;
    return HALO_FAIL(HALO_ERR_UNSUPPORTED, "the trace could not be written: %s", strerror(out.error));
}

halo_status halo_journal_write_trace(const halo_journal *journal, size_t nspans, halo_group *group) {
    halo_text text = {0};
    add_names(&text, group);
    for (size_t i = 0; i < nspans; i++) add_span(&text, &journal->spans[i], group, journal->origin);
    halo_status status = halo_group_agree(group, text.status);
    if (status == HALO_OK)
        status =
            halo_group_agree(group, group->rank == 0 ? write_file(&text, group, halo_descriptor_number(&journal->trace))
                                                     : send_text(&text, group));
    free(text.chars);
    return status;
}
