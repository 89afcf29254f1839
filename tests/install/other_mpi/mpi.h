/* As much of an mpi.h of neither family as halo's headers use. */
typedef int MPI_Comm, MPI_Datatype, MPI_Op, MPI_Status;
