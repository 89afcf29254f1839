/**
 * @file
 * Includes `mpi.h` without the C++ bindings that MPI has removed, which would need a library of their own.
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

#include <mpi.h>

#endif
