#include "fortran/shim/entries.h"

halo_status halo_f08_context_create(int comm, const char *options, halo_context **ctx) {
    /* Outside MPI's lifetime the conversion would abort, where halo_context_create() says what is wrong. */
    int initialised = 0, finalised = 0;
    MPI_Initialized(&initialised);
    MPI_Finalized(&finalised);
    MPI_Comm converted = initialised && !finalised ? MPI_Comm_f2c((MPI_Fint)comm) : MPI_COMM_NULL;
    return halo_context_create(converted ? converted : MPI_COMM_NULL, options, ctx);
}
