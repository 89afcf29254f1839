#include "core/status.h"

#include "core/signals.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_error[HALO_ERROR_BYTES];
static _Thread_local halo_failure refusal;
static _Thread_local int first_index;
static atomic_int default_level = HALO_LOG_WARN;
static const char *const level_words[] = {"off", "error", "warn", "info", "debug"};

/* Copies `marked`, with each marked number as this thread counts. */
static const char *count_indices(const char *marked, char *text, size_t size) {
    size_t length = 0;
    while (*marked && length + 1 < size) {
        if (*marked != HALO_INDEX[0]) {
            text[length++] = *marked++;
            continue;
        }
        char *end;
        const unsigned long long index = (unsigned long long)strtoll(++marked, &end, 10) + (unsigned)first_index;
        if (end != marked) length += (size_t)snprintf(text + length, size - length, "%lld", (long long)index);
        marked = end;
    }
    text[length < size ? length : size - 1] = 0;
    return text;
}

const char *halo_last_error(void) {
    static _Thread_local char counted[HALO_ERROR_BYTES];
    return count_indices(last_error, counted, sizeof counted);
}

int halo_error_count_from(int first) {
    const int before = first_index;
    first_index = first != 0;
    return before;
}

const char *halo_error_get(void) {
    return last_error;
}

const char *halo_status_name(halo_status status) {
    switch (status) {
    case HALO_OK: return "HALO_OK";
    case HALO_ERR_ARGUMENT: return "HALO_ERR_ARGUMENT";
    case HALO_ERR_MISMATCH: return "HALO_ERR_MISMATCH";
    case HALO_ERR_STATE: return "HALO_ERR_STATE";
    case HALO_ERR_UNSUPPORTED: return "HALO_ERR_UNSUPPORTED";
    case HALO_ERR_MEMORY: return "HALO_ERR_MEMORY";
    case HALO_ERR_TIMEOUT: return "HALO_ERR_TIMEOUT";
    case HALO_ERR_TRANSPORT: return "HALO_ERR_TRANSPORT";
    case HALO_ERR_DEVICE: return "HALO_ERR_DEVICE";
    default: return "unknown";
    }
}

void halo_error_set(const char *format, ...) {
    char text[HALO_ERROR_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, text, sizeof text);
}

halo_status halo_report(halo_log_level level, const char *call, halo_status status) {
    if (status != HALO_OK) {
        halo_error_set("%s: %s", call, last_error);
        halo_log(level, HALO_LOG_ERROR, "%s", last_error);
    }
    return status;
}

halo_status halo_report_default(const char *call, halo_status status) {
    return status == HALO_OK ? status : halo_report(halo_log_default(), call, status);
}

/* As for any option, spaces and case do not count, and neither does the locale. */
static bool spells(const char *text, const char *word) {
    for (;; text++, word++) {
        text += strspn(text, " \t\n\v\f\r");
        if (!*word) return !*text;
        if (*text != *word && *text != *word - 'a' + 'A') return false;
    }
}

halo_log_level halo_log_default(void) {
    const char *text = getenv("HALO_LOG");
    for (halo_log_level level = HALO_LOG_OFF; text && level <= HALO_LOG_DEBUG; level++)
        if (spells(text, level_words[level])) return level;
    return (halo_log_level)atomic_load_explicit(&default_level, memory_order_relaxed);
}

void halo_log_set_default(halo_log_level level) {
    atomic_store_explicit(&default_level, (int)level, memory_order_relaxed);
}

void halo_log(halo_log_level level, halo_log_level needed, const char *format, ...) {
    if (level < needed) return;
    va_list arguments;
    va_start(arguments, format);
    char line[4 * HALO_ERROR_BYTES], counted[sizeof line];
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const halo_writing writing = halo_writing_begin();
    /* One call, so that the lines of different ranks do not mix. */
    (void)fprintf(stderr, "halo %s: %s\n", level_words[needed], count_indices(line, counted, sizeof counted));
    halo_writing_end(&writing);
}

halo_status halo_failure_keep(halo_failure *failure, halo_status status) {
    if (status != HALO_OK && failure->status == HALO_OK) {
        failure->status = status;
        memcpy(failure->text, last_error, sizeof last_error);
    }
    return status;
}

halo_status halo_failure_raise(const halo_failure *failure) {
    if (failure->status != HALO_OK) memcpy(last_error, failure->text, sizeof last_error);
    return failure->status;
}

void halo_collective_fail(const char *reason) {
    if (refusal.status != HALO_OK) return;
    refusal.status = HALO_ERR_ARGUMENT;
    (void)snprintf(refusal.text, sizeof refusal.text, "%s", reason ? reason : "`reason` is NULL");
}

halo_status halo_refusal_take(void) {
    const halo_status status = halo_failure_raise(&refusal);
    refusal.status = HALO_OK;
    return status;
}
