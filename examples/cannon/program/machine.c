#include "machine.h"

#include "blas.h"
#include "cli.h"
#include "failure.h"
#include "gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static int ranks_on_node;

bool machine_start(void) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks_on_node);
    MPI_Comm_free(&node);
    const int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_node;
    return cannon_agree(MPI_COMM_WORLD, blas_start(share > 1 ? share : 1));
}

bool machine_open(machine_device device) {
    if (device == DEVICE_HOST) return true;
    const gpu_vendor vendor = device == DEVICE_CUDA ? GPU_CUDA : device == DEVICE_HIP ? GPU_HIP : GPU_ANY;
    return cannon_agree(MPI_COMM_WORLD, gpu_open(vendor, cli_rank_on_node()) || cannon_fail("%s", gpu_error()));
}

/* Infinite if the file is missing, or says "max". */
static double limit_in(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "r");
    const double limit = file && fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
    if (file) fclose(file);
    return limit > 0 ? limit : INFINITY;
}

double machine_memory_per_rank(void) {
    const double container =
        fmin(limit_in("/sys/fs/cgroup/memory.max"), limit_in("/sys/fs/cgroup/memory/memory.limit_in_bytes"));
    const double node = fmin(container, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    struct rlimit process = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &process);
    return fmin(node / ranks_on_node, (double)process.rlim_cur);
}

bool machine_has_memory(double bytes, const char *what) {
    const double available = machine_memory_per_rank();
    return cannon_agree(MPI_COMM_WORLD,
                        bytes <= available ||
                            cannon_fail("%s needs about %.3g GB of memory on each rank, which has %.3g GB", what,
                                        1e-9 * bytes, 1e-9 * available));
}
