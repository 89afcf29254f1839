#include "fortran/shim/entries.h"
#include "fortran/shim/mpi_arguments.h"

/* Whether a handle may be converted without MPI_Init, as that of a session's communicator must be. */
static bool may_be_of_session(int comm) {
#if defined(MPI_SESSION_NULL) && defined(OPEN_MPI)
    return comm > 2; /* its MPI_COMM_WORLD, MPI_COMM_SELF and MPI_COMM_NULL come first */
#elif defined(MPI_SESSION_NULL)
    return comm != 0;
#else
    return (void)comm, false;
#endif
}

halo_status halo_f08_context_create(int comm, const char *options, halo_context **ctx) {
    /* Outside MPI's lifetime the conversion would abort, where halo_context_create() says what is wrong. */
    int initialised = 0, finalised = 0;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    const bool runs = initialised ? !finalised : may_be_of_session(comm);
    MPI_Comm converted = runs ? HALO_F08_HANDLE(Comm, comm) : MPI_COMM_NULL;
    return halo_context_create(converted ? converted : MPI_COMM_NULL, options, ctx);
}
