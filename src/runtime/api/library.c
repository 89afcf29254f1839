#include "build_facts.h"

#include <halo/library.h>
#include <halo/mpi.h>
#include <halo/version.h>

#include <hwloc.h>

#define QUOTED(words) #words
#define TEXT_OF(macro) QUOTED(macro)

#if defined(MPI_ABI_VERSION)
#define BUILD_MPI "standard ABI " TEXT_OF(MPI_ABI_VERSION) "." TEXT_OF(MPI_ABI_SUBVERSION)
#elif defined(OPEN_MPI)
#define BUILD_MPI "Open MPI " TEXT_OF(OMPI_MAJOR_VERSION) "." TEXT_OF(OMPI_MINOR_VERSION)
#elif defined(MPICH_VERSION)
#define BUILD_MPI "MPICH " MPICH_VERSION
#else
#define BUILD_MPI "standard " TEXT_OF(MPI_VERSION) "." TEXT_OF(MPI_SUBVERSION)
#endif

const char *halo_library_version(void) {
    return HALO_VERSION_STRING;
}

const char *halo_library_describe(void) {
    return "halo " HALO_VERSION_STRING "\nMPI: " BUILD_MPI "\nhwloc: " HWLOC_VERSION "\n" HALO_BUILD_FACTS;
}
