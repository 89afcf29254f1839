/*
 * Failures of Fortran calls. A fault that the Fortran layer finds is noted, and the call goes on to tell the other
 * ranks, if they depend on it. Every call ends by settling, which turns the note or C's status into its outcome.
 */
#ifndef HALO_FORTRAN_SHIM_ERROR_H
#define HALO_FORTRAN_SHIM_ERROR_H

#include "fortran/shim/parameters.h"

/* Begins a call. Until it is concluded, the C library's error messages and log count from 1. */
void halo_f08_enter(void);

/* Notes a bad argument, unless this call has noted one already. Returns false. */
bool halo_f08_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
void halo_f08_refuse_text(const char *text);

/* As malloc(), but a failure is noted. */
void *halo_f08_allocate(size_t bytes);

/* What this call has noted, or NULL. */
const char *halo_f08_fault(void);

/* Before a collective call of C's: hands the note, if any, to that call, which then fails with it on every rank. */
void halo_f08_share_fault(void);

/* Ends the call named `call`: gives its status and, on failure, sets the error message. */
halo_status halo_f08_conclude(const char *call, halo_status status);

/* The error message of this thread's last Fortran call that failed. */
const char *halo_f08_last_error(void);

/* Concludes, and fills `stat` and `errmsg`, which may be absent. A failure without `stat` stops the program. */
void halo_f08_settle(const char *call, halo_status status, HALO_F08_OUTCOME_PARAMETERS);

#endif
