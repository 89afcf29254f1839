/* Whether MPI takes device buffers. It cannot be tried, because a wrong guess is a crash: so halo asks. */
#ifndef HALO_COMM_AWARENESS_H
#define HALO_COMM_AWARENESS_H

#include "device/device.h"

/*
 * This rank's answer, given the option `gpu_aware`; any doubt is a no. `*reason`, if `reason` is not NULL, says who
 * gave the answer.
 */
bool halo_mpi_is_gpu_aware(halo_vendor vendor, int option, const char **reason);

#endif
