/**
 * @file
 * Includes `mpi.h` without the C++ bindings that MPI has removed, which would need a library of their own, and
 * checks that it is of the family that halo was built with.
 */
#ifndef HALO_MPI_H
#define HALO_MPI_H

/** @cond */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
/** @endcond */

#include <halo/version.h>

#include <mpi.h>

/* MPI_Comm is a pointer in one family and an int in another, so a mixture would link and then crash. */
#if HALO_BUILT_WITH_MPI_ABI && !defined(MPI_ABI_VERSION)
#error "This halo was built with MPI's standard ABI, but mpi.h is not. Use mpicc_abi, or build halo with your MPI."
#elif !HALO_BUILT_WITH_MPI_ABI && defined(MPI_ABI_VERSION)
#error "This halo was built with an MPI's own ABI, but mpi.h is the standard one. Build halo with your MPI."
#elif HALO_BUILT_WITH_OPEN_MPI && !defined(OPEN_MPI)
#error "This halo was built with Open MPI, but mpi.h is another MPI's. Use Open MPI, or build halo with your MPI."
#elif HALO_BUILT_WITH_MPICH && !defined(MPICH_VERSION)
#error "This halo was built with MPICH, but mpi.h is another MPI's. Use the MPICH family, or build halo with your MPI."
#endif

#endif
