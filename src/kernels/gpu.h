/* Copies as GPU code: one launch for a whole list, from one source text for CUDA and HIP. */
#ifndef HALO_KERNELS_GPU_H
#define HALO_KERNELS_GPU_H

#include "core/copy.h"
#include "core/floats.h"
#include "core/options.h"
#include "kernels/gpu_cache.h"

typedef struct halo_gpu_program halo_gpu_program;

/*
 * Generates, compiles and loads all that launches of a list of simplified copies can need, whatever addresses they
 * are later given. `count` is 1 or more. It keeps no reference to the copies. It reads the options
 * `gpu_specialize` and `gpu_dump`. `stream` is halo's own, for uploads, which have ended when it returns.
 */
halo_status halo_gpu_program_create(halo_device *device, const halo_copy copies[], size_t count,
                                    const halo_options *options, void *stream, halo_gpu_program **program);

/* The same, but compiles and loads nothing. Load each of its kernels before a launch. */
halo_status halo_gpu_program_prepare(halo_device *device, const halo_copy copies[], size_t count,
                                     const halo_options *options, void *stream, halo_gpu_program **program);

/* Its one or two kernels. They live as long as it does. */
halo_gpu_kernel *halo_gpu_program_kernels(halo_gpu_program *program, int *count);

/*
 * Enqueues exactly one kernel. `base` is read now, so it may change for the next launch while this one is queued.
 * It allocates and compiles nothing. Launches of one program must follow one another on the device.
 */
halo_status halo_gpu_program_launch(halo_gpu_program *program, char *const base[], void *stream);

/* A base that is read from a cell in device memory when the kernel runs. Both must be aligned to 16 bytes. */
static inline char *halo_gpu_indirect(const void *cell) {
    return (char *)((uintptr_t)cell | (uintptr_t)1 << 63);
}

/* How the sums of later launches round. */
void halo_gpu_program_set_mode(halo_gpu_program *program, halo_float_mode mode);

/* Whether a launch may be captured in a graph: it then uses nothing that a later launch changes. */
bool halo_gpu_program_can_capture(const halo_gpu_program *program);

/* Which kind of kernel it is and why, in a few words. */
const char *halo_gpu_program_describe(const halo_gpu_program *program);

/* Its launches must have ended. It may wait for the whole device. NULL is allowed. */
void halo_gpu_program_destroy(halo_gpu_program *program);

/*
 * Enqueues a few simplified moves with no index, with no program: for one-off messages. The first call on a device
 * compiles the table-driven kernel; none allocates device memory.
 */
halo_status halo_gpu_copy(halo_device *device, const halo_copy copies[], size_t count, char *const base[],
                          void *stream);

#endif
