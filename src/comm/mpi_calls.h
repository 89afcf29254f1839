/* Calling MPI: its errors as sentences, waits that keep halo moving, and its end. */
#ifndef HALO_COMM_MPI_CALLS_H
#define HALO_COMM_MPI_CALLS_H

#include "core/fork.h"
#include "core/status.h"

#include <halo/mpi.h>
#include <stdbool.h>

/* HALO_OK for MPI_SUCCESS; otherwise HALO_ERR_TRANSPORT, naming the function that `call` starts with. */
halo_status halo_mpi_status(int code, const char *call);

#define HALO_MPI(call) halo_mpi_status(call, #call)

/* For a call that other ranks wait for. Giving up would leave them waiting, so it is tried a second time. */
#define HALO_MPI_INSIST(call) ((call) == MPI_SUCCESS ? HALO_OK : HALO_MPI(call))

/* MPI_Test, which insists for as long as the request lives. */
halo_status halo_mpi_test(MPI_Request *request, int *done);

/* Waits for a request, and moves all work in flight meanwhile. */
halo_status halo_mpi_wait(MPI_Request *request);

/* The same, but gives HALO_ERR_TIMEOUT, with no sentence, after `seconds` unless that is 0. */
halo_status halo_mpi_wait_for(MPI_Request *request, double seconds);

/* Starts a nonblocking collective, given its arguments but the request, and waits for it. */
#define HALO_MPI_COLLECTIVE(request, function, ...)                                                                    \
    (HALO_MPI_INSIST(function(__VA_ARGS__, request)) == HALO_OK ? halo_mpi_wait(request) : HALO_ERR_TRANSPORT)

/* Whether MPI is initialised and not yet finalised. */
bool halo_mpi_alive(void);

/* The same as a status, for a call that cannot do without MPI. */
halo_status halo_mpi_require(void);

bool halo_mpi_has_threads(void);

/* Makes MPI_Finalize tell halo, before it does anything else. */
halo_status halo_mpi_watch_end(void);

/* Whether it has done so. Unlike halo_mpi_alive(), this costs nothing. */
bool halo_mpi_has_ended(void);

/* The same as a status, for a call that must stay cheap. */
halo_status halo_mpi_require_unended(void);

/* Has it also call `last`, while MPI still works. There is one function for each step, and they run in this order. */
typedef enum { HALO_END_THREAD, HALO_END_REPORTS, HALO_END_STEPS } halo_end_step;
void halo_mpi_at_end(halo_end_step step, void (*last)(void));

#endif
