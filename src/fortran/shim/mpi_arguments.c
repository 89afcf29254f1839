#include "fortran/shim/mpi_arguments.h"

#include "fortran/shim/error.h"

#include <inttypes.h>
#include <string.h>

/* Where Open MPI and MPICH keep Fortran's MPI_IN_PLACE, which would otherwise pass for an array of one integer. */
extern int mpi_fortran_in_place_ __attribute__((weak)), MPIR_F08_MPI_IN_PLACE __attribute__((weak));
extern void *MPIR_F_MPI_IN_PLACE __attribute__((weak));

/* MPICH's mpi_f08 has statuses to ignore of its own. Some versions of mpi.h declare them, with a type of theirs. */
extern char f08_status_ignore __asm__("MPIR_F08_MPI_STATUS_IGNORE_OBJ") __attribute__((weak));
extern char f08_statuses_ignore __asm__("MPIR_F08_MPI_STATUSES_IGNORE_OBJ") __attribute__((weak));

/* Outside MPI's lifetime its conversions would abort, where halo says what is wrong. */
static bool mpi_has_ended(void) {
    int finalised = 0;
    MPI_Finalized(&finalised);
    return finalised;
}

static bool read_handle(const halo_f08_int *argument, halo_f08_mpi_integer *handle) {
    if (!argument || mpi_has_ended()) return false;
    memcpy(handle, argument, sizeof *handle);
    return true;
}

MPI_Comm halo_f08_read_comm(halo_context *const *ctx, const halo_f08_int *argument) {
    halo_f08_mpi_integer handle = 0;
    int initialised = *ctx != NULL;
    if (!initialised) MPI_Initialized(&initialised);
    return initialised && read_handle(argument, &handle) ? HALO_F08_HANDLE(Comm, handle) : MPI_COMM_NULL;
}

MPI_Datatype halo_f08_read_datatype(MPI_Comm comm, const halo_f08_int *argument) {
    halo_f08_mpi_integer handle = 0;
    return comm != MPI_COMM_NULL && read_handle(argument, &handle) ? HALO_F08_HANDLE(Type, handle) : MPI_DATATYPE_NULL;
}

MPI_Op halo_f08_read_op(MPI_Comm comm, const halo_f08_int *argument) {
    halo_f08_mpi_integer handle = 0;
    return comm != MPI_COMM_NULL && read_handle(argument, &handle) ? HALO_F08_HANDLE(Op, handle) : MPI_OP_NULL;
}

bool halo_f08_is_in_place(const void *address) {
    return address && (address == &mpi_fortran_in_place_ || address == &MPIR_F08_MPI_IN_PLACE ||
                       (&MPIR_F_MPI_IN_PLACE && address == MPIR_F_MPI_IN_PLACE));
}

static bool is_ignored(const void *address) {
#ifndef MPI_ABI_VERSION
    if (address == MPI_F_STATUS_IGNORE || address == MPI_F_STATUSES_IGNORE) return true;
#endif
    return address && (address == &f08_status_ignore || address == &f08_statuses_ignore);
}

enum { STATUS_SIZE = sizeof(MPI_Status) / sizeof(halo_f08_mpi_integer) };

/* A program's default integers may be wider than MPI's. */
static size_t status_integer_bytes(const halo_f08_descriptor *argument) {
    const bool wide = halo_f08_classify(argument) == HALO_F08_INTEGER && argument->elem_len == sizeof(int64_t);
    return wide ? sizeof(int64_t) : sizeof(halo_f08_mpi_integer);
}

const halo_f08_descriptor *halo_f08_read_statuses(const halo_f08_descriptor *argument, int64_t count) {
    if (!halo_f08_present(argument) || is_ignored(argument->base_addr)) return NULL;
    int64_t bytes = (int64_t)argument->elem_len;
    bool dense = true;
    for (int axis = 0; axis < argument->rank; bytes *= halo_f08_extent(argument, axis++))
        if (halo_f08_extent(argument, axis) > 1 && argument->dim[axis].sm != bytes) dense = false;
    if ((dense || halo_f08_lacks_strides(argument)) &&
        bytes >= count * STATUS_SIZE * (int64_t)status_integer_bytes(argument))
        return argument;
    halo_f08_refuse("the status argument must be contiguous, with room for %" PRId64 " of MPI's statuses", count);
    return NULL;
}

void halo_f08_store_status(const MPI_Status *status, const halo_f08_descriptor *statuses, int64_t index) {
    if (!statuses || mpi_has_ended()) return;
    halo_f08_mpi_integer row[STATUS_SIZE] = {0};
#ifdef MPI_ABI_VERSION
    memcpy(row, status, sizeof row);
#else
    MPI_Status_c2f(status, row);
#endif
    const size_t bytes = status_integer_bytes(statuses);
    for (int i = 0; i < STATUS_SIZE; i++)
        halo_f08_store_at((char *)statuses->base_addr + (index * STATUS_SIZE + i) * bytes, bytes, row[i]);
}

bool halo_f08_has_status(halo_status outcome) {
    return outcome != HALO_ERR_ARGUMENT && outcome != HALO_ERR_STATE;
}
