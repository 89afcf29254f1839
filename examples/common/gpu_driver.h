/*
 * The vendors' entry points, for the gpu*.c files and for code that loads one more vendor library. CUDA's driver API
 * and HIP take the same arguments in nearly every call, so one table with two columns of names serves both.
 */
#ifndef HALO_EXAMPLES_GPU_DRIVER_H
#define HALO_EXAMPLES_GPU_DRIVER_H

#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A function pointer to fill, and its names. A vendor that has no such function has NULL. */
typedef struct {
    void *slot;
    const char *cuda, *hip;
} gpu_symbol;

/*
 * Fills `count` slots from the first library of `names`, a list that ends in NULL, that has them all. Libraries are
 * looked for as halo looks for them. After a failure the slots are unchanged.
 */
bool gpu_load(gpu_vendor vendor, const char *const names[], const gpu_symbol symbols[], size_t count);

/* The same for NVRTC or hiprtc. */
bool gpu_load_compiler(gpu_vendor vendor, const gpu_symbol symbols[], size_t count);

/* Sets gpu_error(), and returns false. */
bool gpu_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether a driver's result is success; if not, gpu_error() names `action` and the result. */
bool gpu_check(int result, const char *action);

typedef struct {
    int device;
    int (*init)(unsigned flags);
    int (*device_count)(int *count);
    int (*device_get)(int *device, int ordinal);
    int (*device_name)(char *name, int length, int device);
    int (*alloc)(void **data, size_t bytes);
    int (*free)(void *data);
    int (*alloc_pinned)(void **data, size_t bytes, unsigned flags);
    int (*free_pinned)(void *data);
    int (*copy[GPU_DIRECTIONS])(void *to, const void *from, size_t bytes, void *stream);
    int (*copy_3d)(const void *description, void *stream);
    int (*fill)(void *data, unsigned char value, size_t bytes, void *stream);
    int (*stream_create)(void **stream, unsigned flags);
    int (*stream_wait)(void *stream);
    int (*stream_destroy)(void *stream);
    int (*event_create)(void **event, unsigned flags);
    int (*event_record)(void *event, void *stream);
    int (*event_wait)(void *event);
    int (*event_milliseconds)(float *milliseconds, void *start, void *stop);
    int (*event_destroy)(void *event);
    int (*module_load)(void **module, const void *image);
    int (*module_function)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z, unsigned threads_x,
                  unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream, void **arguments,
                  void **extra);

    int (*cuda_attribute)(int *value, int attribute, int device);
    int (*cuda_context_retain)(void **context, int device);
    int (*cuda_context_set)(void *context);
    int (*cuda_error_name)(int result, const char **name);
    int (*hip_device_set)(int ordinal);
    const char *(*hip_error_name)(int result);
} gpu_driver_table;

/* Filled by gpu_open(). */
extern gpu_driver_table gpu_driver;

/* What gpu_kernel_build() puts before a source. */
extern const char gpu_kernel_prelude[];

/* CUDA_MEMCPY3D. */
typedef struct {
    struct gpu_cuda_end {
        size_t x, y, z, level;
        int memory_type;
        void *host, *device, *array, *reserved;
        size_t pitch, rows;
    } from, to;
    size_t row_bytes, rows, planes;
} gpu_cuda_copy_3d;

/* hipMemcpy3DParms. */
typedef struct {
    struct gpu_hip_end {
        void *array;
        size_t x, y, z;
        void *data;
        size_t pitch, row_bytes, rows;
    } from, to;
    size_t row_bytes, rows, planes;
    int kind;
} gpu_hip_copy_3d;

#ifdef __cplusplus
}
#endif

#endif
