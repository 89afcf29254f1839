/* Calling MPI: its errors as error messages, how the program has started it, and its end. */
#ifndef HALO_COMM_MPI_CALLS_H
#define HALO_COMM_MPI_CALLS_H

#include "core/fork.h"
#include "core/status.h"

#include <halo/mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* HALO_OK for MPI_SUCCESS; otherwise HALO_ERR_TRANSPORT, naming the function that `call` starts with. */
halo_status halo_mpi_status(int code, const char *call);

#define HALO_MPI(call) halo_mpi_status(call, #call)

/* Whether MPI runs, by MPI_Init or in a session, and MPI_Finalize has not been called. */
bool halo_mpi_alive(void);

/* The same as a status, for a call that cannot do without MPI. */
halo_status halo_mpi_require(void);

/*
 * The same for a new context. A program that uses MPI Sessions may never call MPI_Init. It then has no MPI_COMM_WORLD,
 * MPI_COMM_SELF or MPI_Query_thread, and only this communicator shows that MPI runs.
 */
halo_status halo_mpi_require_for(MPI_Comm comm);

/* False without MPI_Init: a communicator does not tell its session's thread level. */
bool halo_mpi_has_threads(void);

/* This process's rank in the whole job, and the job's size. */
halo_status halo_mpi_job(int *rank, int *size);

/* Every MPI takes tags up to this one. */
enum { HALO_LEAST_TAG_LIMIT = 32767 };

/* The highest tag that `comm` takes, or `otherwise` if MPI does not say. */
int halo_mpi_tag_limit(MPI_Comm comm, int otherwise);

/* Makes MPI_Finalize tell halo, before it does anything else. The end of a session tells nobody. */
halo_status halo_mpi_watch_end(void);

/* Whether it has done so. Unlike halo_mpi_alive(), this costs nothing. */
bool halo_mpi_has_ended(void);

/* The same as a status, for a call that must stay cheap. */
halo_status halo_mpi_require_unended(void);

/* Has it also call `last`, while MPI still works. There is one function for each step, and they run in this order. */
typedef enum { HALO_END_THREAD, HALO_END_REPORTS, HALO_END_STEPS } halo_end_step;
void halo_mpi_at_end(halo_end_step step, void (*last)(void));

#endif
