/*
 * What the programs need of a GPU for their own work, on CUDA's driver API or on HIP. The vendor's libraries are
 * loaded at run time, so a program builds and starts where there are none. A process uses one GPU, from one thread.
 *
 * A call returns false on failure, and gpu_error() then says why. Streams and events are the vendor's own handles,
 * so a stream can be given to halo; NULL is the default stream. Whatever frees or destroys takes NULL.
 */
#ifndef HALO_EXAMPLES_GPU_H
#define HALO_EXAMPLES_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { GPU_ANY, GPU_CUDA, GPU_HIP } gpu_vendor;
typedef enum { GPU_UPLOAD, GPU_DOWNLOAD, GPU_ON_DEVICE, GPU_DIRECTIONS } gpu_direction;

/* Makes GPU number `index` current, modulo those that are visible: pass the rank on the node. */
bool gpu_open(gpu_vendor wanted, int index);
const char *gpu_error(void);

/* Of the open GPU. With none, the vendor is GPU_ANY. */
gpu_vendor gpu_vendor_in_use(void);
const char *gpu_name(void);

/* Zero bytes give NULL. */
bool gpu_alloc(size_t bytes, void **data);
void gpu_free(void *data);
bool gpu_alloc_pinned(size_t bytes, void **data);
void gpu_free_pinned(void *data);

/* In stream order. Host memory may be pageable, and is in use until the stream has been waited for. */
bool gpu_copy(gpu_direction direction, void *to, const void *from, size_t bytes, void *stream);
bool gpu_zero(void *data, size_t bytes, void *stream);

/* One end of a 3-D copy: row y of plane z starts at data + (z * rows + y) * pitch. */
typedef struct {
    void *data;
    size_t pitch; /* in bytes */
    size_t rows;
} gpu_pitched;

/* The vendor's 3-D copy of `planes` times `rows` rows, of `row_bytes` each. */
bool gpu_copy_3d(gpu_direction direction, gpu_pitched to, gpu_pitched from, size_t row_bytes, size_t rows,
                 size_t planes, void *stream);

/* The bytes that the two copies above have moved in a direction. */
uint64_t gpu_bytes_copied(gpu_direction direction);

/* The stream is not tied to the default one. */
bool gpu_stream_create(void **stream);
bool gpu_stream_wait(void *stream);
void gpu_stream_destroy(void *stream);

bool gpu_event_create(void **event);
bool gpu_event_record(void *event, void *stream);
/* Waits for `stop`. */
bool gpu_event_seconds(void *start, void *stop, double *seconds);
void gpu_event_destroy(void *event);

/*
 * Compiles `source` with NVRTC or hiprtc, and loads its extern "C" kernel `name` for the life of the process. The
 * source has no #include, and may use HALO_LOAD(type, pointer) and HALO_STORE(type, pointer, value) for global memory.
 */
bool gpu_kernel_build(const char *source, const char *name, void **kernel);

/* A one-dimensional launch of a kernel whose one parameter is a structure of `bytes` bytes, which is read now. */
bool gpu_kernel_launch(void *kernel, unsigned blocks, unsigned threads, const void *parameter, size_t bytes,
                       void *stream);

#ifdef __cplusplus
}
#endif

#endif
