/* MPI's handles, statuses and special addresses, as Fortran passes them. A reader that fails notes why (error.h). */
#ifndef HALO_FORTRAN_SHIM_MPI_ARGUMENTS_H
#define HALO_FORTRAN_SHIM_MPI_ARGUMENTS_H

#include "fortran/shim/descriptor.h"
#include "fortran/shim/parameters.h"

/* The standard ABI has no MPI_Fint and no f2c: a handle is converted from an int. */
#ifdef MPI_ABI_VERSION
typedef int halo_f08_mpi_integer;
#define HALO_F08_HANDLE(kind, handle) MPI_##kind##_fromint(handle)
#else
typedef MPI_Fint halo_f08_mpi_integer;
#define HALO_F08_HANDLE(kind, handle) MPI_##kind##_f2c(handle)
#endif

/* Each gives MPI's null handle for an argument that is absent, and outside MPI's lifetime. */
MPI_Comm halo_f08_read_comm(halo_context *const *ctx, const halo_f08_int *argument);
MPI_Datatype halo_f08_read_datatype(MPI_Comm comm, const halo_f08_int *argument);
MPI_Op halo_f08_read_op(MPI_Comm comm, const halo_f08_int *argument);

bool halo_f08_is_in_place(const void *address);

/* The argument, if `count` statuses go there, or NULL. Each of Fortran's forms of a status is a row of integers. */
const halo_f08_descriptor *halo_f08_read_statuses(const halo_f08_descriptor *argument, int64_t count);
void halo_f08_store_status(const MPI_Status *status, const halo_f08_descriptor *statuses, int64_t index);

/* Whether a call that ended so has filled its status. */
bool halo_f08_has_status(halo_status outcome);

#endif
