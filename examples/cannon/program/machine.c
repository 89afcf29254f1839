#include "machine.h"

#include "failure.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int ranks_on_node;

/* Null with any other BLAS. */
static struct {
    char *(*config)(void);
    int (*threads)(void);
    void (*set_threads)(int count);
} openblas;

static void look_up(void *slot, const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    memcpy(slot, &address, sizeof address);
}

void machine_start(void) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks_on_node);
    MPI_Comm_free(&node);
    look_up(&openblas.config, "openblas_get_config");
    look_up(&openblas.threads, "openblas_get_num_threads");
    look_up(&openblas.set_threads, "openblas_set_num_threads");
    if (!openblas.threads || !openblas.set_threads || getenv("OPENBLAS_NUM_THREADS") || getenv("OMP_NUM_THREADS"))
        return;
    const int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_node;
    if (share < openblas.threads()) openblas.set_threads(share > 1 ? share : 1);
}

const char *machine_blas(void) {
    static char text[256];
    if (!openblas.config || !openblas.threads) return "CBLAS";
    snprintf(text, sizeof text, "%s, threads per rank: %d", openblas.config(), openblas.threads());
    return text;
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
