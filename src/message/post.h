/* The MPI call behind each kind of request. */
#ifndef HALO_MESSAGE_POST_H
#define HALO_MESSAGE_POST_H

#include "message/call.h"

/* Makes the MPI call, which for a collective may be `blocking`. A failure is kept in the request. */
void halo_request_post(halo_request *request, bool blocking);

/* The MPI calls that it takes. */
int halo_request_count_parts(const halo_request *request);

/* The failure that MPI's `code` stands for, in a call that receives `count` items. */
halo_status halo_call_failure(int code, int64_t count);

/* Keeps that failure, unless `code` is MPI_SUCCESS. */
void halo_request_note(halo_request *request, int code);

#endif
