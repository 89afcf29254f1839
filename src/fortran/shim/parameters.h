/*
 * How the shim's prototypes describe Fortran's arguments. To C most of these types are one descriptor; their names tell
 * scripts/fortran-interfaces how to declare the argument. A const pointer to anything else is intent(in), and any other
 * pointer is intent(out).
 */
#ifndef HALO_FORTRAN_SHIM_PARAMETERS_H
#define HALO_FORTRAN_SHIM_PARAMETERS_H

#include "fortran/shim/descriptor_type.h"

/* Marks an argument that may be left out, and is then NULL. Only the generator gives it a meaning. */
#ifndef HALO_F08_OPTIONAL
#define HALO_F08_OPTIONAL
#endif

/* Small arguments of any type and rank, on the host. halo_f08_descriptor itself is one that is only read. */
typedef halo_f08_descriptor halo_f08_variable; /* written */

/* The program's arrays, which may lie on a GPU. */
typedef halo_f08_descriptor halo_f08_read_array;    /* only read, and only during the call */
typedef halo_f08_descriptor halo_f08_written_array; /* written during the call */
typedef halo_f08_descriptor halo_f08_kept_array;    /* may be used after the call, so it must be no temporary */

typedef halo_f08_descriptor halo_f08_text;         /* a character variable */
typedef halo_f08_descriptor halo_f08_request_list; /* an array of type(halo_request) */
typedef halo_request *halo_f08_pending_request;    /* a type(halo_request) that the call may complete */
typedef halo_update *halo_f08_pending_update;      /* the same for a type(halo_update) */
typedef halo_f08_descriptor halo_f08_name;         /* a text that is only read */
typedef halo_f08_descriptor halo_f08_field_list;   /* one type(halo_field), or an array of them */

/*
 * A rank, a tag, a constant or one of MPI's handles: an integer of 32 or 64 bits, or a type of mpi_f08. It comes
 * without a descriptor, because gfortran 16 cannot make one for `1 - rank` or for MPI_COMM_WORLD. The first 32 bits are
 * read.
 */
typedef struct halo_f08_int halo_f08_int;

/* What every public call ends with. */
#define HALO_F08_OUTCOME_PARAMETERS                                                                                    \
    HALO_F08_OPTIONAL const halo_f08_variable *stat, HALO_F08_OPTIONAL const halo_f08_text *errmsg

#endif
