/* A rank's fields on a GPU, and the workload on them. The host's arrays are their mirror, for verification. */
#ifndef BENCH_GPU_ARRAYS_H
#define BENCH_GPU_ARRAYS_H

#include "grid/problem.h"

enum { DEVICE_THREADS = 256 }; /* in a block */

typedef struct grid_device {
    grid_arrays *mirror;
    char **field;
    char *other; /* the array that a time step reads the ghosts into, and takes the sent cells from */
    void *stream;
    void *side_stream; /* on which hand-written exchanges overlap with the compute on `stream` */
    void *copy_kernel, *compute_kernel;
    void *fused_kernel, *wide_fused_kernel; /* by elements, and by 16 bytes; NULL until they are built */
    bool mpi_is_aware;
} grid_device;

/* Collective. Ends the job with code 77 if some rank has none. */
void device_open_gpu(void);
grid_device *device_create(grid_arrays *mirror);
void device_destroy(grid_device *device);
workload device_workload(grid_device *device);

/* Ends the job unless a call of gpu.h succeeded. */
void device_check(bool succeeded);
char *device_alloc(int64_t bytes, bool pinned);
/* One launch, with a thread for each element. */
void device_launch_copy(const grid_device *device, char *to, const char *from, const copy *c, void *stream);

/* `source` moves values of the type `word`, which is defined to have `word_bytes`. */
void *device_build_kernel(const char *source, const char *name, int word_bytes);

void device_build_fused(grid_device *device);
/* A copier's `run_fields`, on the side stream. */
void device_run_fused(void *data, const copies *list, copy_kind kind, char *buffer);

creator device_limit_create;

#endif
