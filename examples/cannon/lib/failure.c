#include "failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char reason[2048];

const char *cannon_error(void) {
    return reason;
}

bool cannon_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return false;
}

bool cannon_halo_ok(halo_status status) {
    return status == HALO_OK || cannon_fail("%s", halo_last_error());
}

bool cannon_agree(MPI_Comm comm, bool ok) {
    int first = INT_MAX;
    if (!ok) MPI_Comm_rank(comm, &first);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first != INT_MAX) MPI_Bcast(reason, sizeof reason, MPI_CHAR, first, comm);
    return ok && first == INT_MAX;
}
