/* Failures and the log. A failure is described once, where it is found, and printed once, where it leaves halo. */
#ifndef HALO_CORE_STATUS_H
#define HALO_CORE_STATUS_H

#include <halo/library.h>

#define HALO_PRINTF(string, first) __attribute__((format(printf, string, first)))

enum { HALO_ERROR_BYTES = 1024 };

typedef enum { HALO_LOG_OFF, HALO_LOG_ERROR, HALO_LOG_WARN, HALO_LOG_INFO, HALO_LOG_DEBUG } halo_log_level;

/*
 * Stands before a number that counts from 0, as in "axis " HALO_INDEX "%d". The mark stays in an error message while
 * that is kept, quoted or sent to other ranks. halo_last_error() and the log then count as their reader does.
 */
#define HALO_INDEX "\037"

/* This thread's error message, with its marks. The arguments of the first may include the second. */
void halo_error_set(const char *format, ...) HALO_PRINTF(1, 2);
const char *halo_error_get(void);

/* Sets the error message and gives the status. A macro, so that analysers see which status comes back. */
#define HALO_FAIL(status, ...) (halo_error_set(__VA_ARGS__), (halo_status)(status))
#define HALO_REFUSE(...) HALO_FAIL(HALO_ERR_ARGUMENT, __VA_ARGS__)

#define HALO_TRY(call)                                                                                                 \
    do {                                                                                                               \
        const halo_status tried_ = (call);                                                                             \
        if (tried_ != HALO_OK) return tried_;                                                                          \
    } while (0)

/* Returns from the function if an argument is NULL. */
#define HALO_REQUIRE(argument)                                                                                         \
    do {                                                                                                               \
        if (!(argument)) return HALO_FAIL(HALO_ERR_ARGUMENT, "`%s` is NULL", #argument);                               \
    } while (0)

/* The last step of a public call: on failure, puts `call` before the error message and prints it if `level` allows. */
halo_status halo_report(halo_log_level level, const char *call, halo_status status);

/* As halo_report(), for a call that has no handle to ask for the level. */
#define HALO_REPORT(status) halo_report_default(__func__, status)
halo_status halo_report_default(const char *call, halo_status status);

/* The level of such calls: that of HALO_LOG, else of the latest context. */
halo_log_level halo_log_default(void);
void halo_log_set_default(halo_log_level level);

/* Writes one line to stderr if `level` is at least `needed`. */
void halo_log(halo_log_level level, halo_log_level needed, const char *format, ...) HALO_PRINTF(3, 4);

/* A failure kept for a later call, or for another thread. */
typedef struct {
    halo_status status;
    char text[HALO_ERROR_BYTES];
} halo_failure;

/* Keeps `status` with this thread's error message, unless a failure is kept already. Returns `status`. */
halo_status halo_failure_keep(halo_failure *failure, halo_status status);

/* Makes a kept failure this thread's, and returns its status. */
halo_status halo_failure_raise(const halo_failure *failure);

/* The first step of a collective call, on every path: raises what halo_collective_fail() left for it, if anything. */
halo_status halo_refusal_take(void);

#endif
