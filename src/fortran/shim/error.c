#include "fortran/shim/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In Fortran, so that the program's units are flushed. */
void halo_f08_stop(void);

static _Thread_local halo_status noted;
static _Thread_local char fault[512], last_error[1200];

/* Within a call, what the thread's error messages counted from before it. Otherwise -1. */
static _Thread_local int first_for_c = -1;

void halo_f08_enter(void) {
    if (first_for_c < 0) first_for_c = halo_error_count_from(1);
}

bool halo_f08_refuse(const char *format, ...) {
    if (noted != HALO_OK) return false;
    noted = HALO_ERR_ARGUMENT;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    return false;
}

void halo_f08_refuse_text(const char *text) {
    halo_f08_refuse("%s", text);
}

void *halo_f08_allocate(size_t bytes) {
    void *data = malloc(bytes > 0 ? bytes : 1);
    if (!data && noted == HALO_OK) {
        halo_f08_refuse("could not allocate %zu bytes", bytes);
        noted = HALO_ERR_MEMORY;
    }
    return data;
}

const char *halo_f08_fault(void) {
    return noted != HALO_OK ? fault : NULL;
}

void halo_f08_share_fault(void) {
    if (noted != HALO_OK) halo_collective_fail(fault);
    noted = HALO_OK;
}

/* The C library's error messages begin with the C function, which need not be the one that the program called. */
static const char *without_function(const char *text) {
    const char *end = text + strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    return strncmp(text, "halo_", 5) == 0 && strncmp(end, ": ", 2) == 0 ? end + 2 : text;
}

halo_status halo_f08_conclude(const char *call, halo_status status) {
    halo_f08_enter();
    if (noted != HALO_OK && (status == HALO_OK || status == HALO_ERR_ARGUMENT)) {
        if (status == HALO_OK) status = noted;
        (void)snprintf(last_error, sizeof last_error, "%s: %s", call, fault);
    } else if (status != HALO_OK) {
        (void)snprintf(last_error, sizeof last_error, "%s: %s", call, without_function(halo_last_error()));
    }
    (void)halo_error_count_from(first_for_c);
    first_for_c = -1;
    noted = HALO_OK;
    return status;
}

const char *halo_f08_last_error(void) {
    return last_error;
}

void halo_f08_settle(const char *call, halo_status status, HALO_F08_OUTCOME_PARAMETERS) {
    const bool stored = halo_f08_present(stat) && stat->rank == 0 && halo_f08_classify(stat) == HALO_F08_INTEGER;
    if (halo_f08_present(stat) && !stored) halo_f08_refuse("`stat` must be one integer");
    status = halo_f08_conclude(call, status);
    if (stored) halo_f08_store_at(stat->base_addr, stat->elem_len, status);
    if (status == HALO_OK) return;
    if (!stored) halo_f08_stop();
    if (!halo_f08_present(errmsg)) return;
    memset(errmsg->base_addr, ' ', errmsg->elem_len);
    memcpy(errmsg->base_addr, last_error, strnlen(last_error, errmsg->elem_len));
}
