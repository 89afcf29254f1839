/* Memory, copies, streams and events. */
#include "gpu_driver.h"

enum { STREAM_NON_BLOCKING = 1, CUDA_MEMORY_HOST = 1, CUDA_MEMORY_DEVICE = 2 };

static uint64_t bytes_copied[GPU_DIRECTIONS];

bool gpu_alloc(size_t bytes, void **data) {
    *data = NULL;
    return bytes == 0 || gpu_check(gpu_driver.alloc(data, bytes), "allocate GPU memory");
}

void gpu_free(void *data) {
    if (data) gpu_driver.free(data);
}

bool gpu_alloc_pinned(size_t bytes, void **data) {
    *data = NULL;
    return bytes == 0 || gpu_check(gpu_driver.alloc_pinned(data, bytes, 0), "allocate pinned memory");
}

void gpu_free_pinned(void *data) {
    if (data) gpu_driver.free_pinned(data);
}

bool gpu_copy(gpu_direction direction, void *to, const void *from, size_t bytes, void *stream) {
    bytes_copied[direction] += bytes;
    return bytes == 0 || gpu_check(gpu_driver.copy[direction](to, from, bytes, stream), "copy");
}

bool gpu_zero(void *data, size_t bytes, void *stream) {
    return bytes == 0 || gpu_check(gpu_driver.fill(data, 0, bytes, stream), "clear GPU memory");
}

static struct gpu_cuda_end cuda_end(gpu_pitched end, bool on_host) {
    return (struct gpu_cuda_end){.memory_type = on_host ? CUDA_MEMORY_HOST : CUDA_MEMORY_DEVICE,
                                 .host = on_host ? end.data : NULL,
                                 .device = on_host ? NULL : end.data,
                                 .pitch = end.pitch,
                                 .rows = end.rows};
}

static struct gpu_hip_end hip_end(gpu_pitched end) {
    return (struct gpu_hip_end){.data = end.data, .pitch = end.pitch, .row_bytes = end.pitch, .rows = end.rows};
}

bool gpu_copy_3d(gpu_direction direction, gpu_pitched to, gpu_pitched from, size_t row_bytes, size_t rows,
                 size_t planes, void *stream) {
    static const int hip_kinds[GPU_DIRECTIONS] = {[GPU_UPLOAD] = 1, [GPU_DOWNLOAD] = 2, [GPU_ON_DEVICE] = 3};
    size_t bytes = row_bytes * rows * planes;
    if (bytes == 0) return true;
    bytes_copied[direction] += bytes;
    if (gpu_vendor_in_use() == GPU_HIP) {
        gpu_hip_copy_3d copy = {hip_end(from), hip_end(to), row_bytes, rows, planes, hip_kinds[direction]};
        return gpu_check(gpu_driver.copy_3d(&copy, stream), "copy in 3-D");
    }
    gpu_cuda_copy_3d copy = {cuda_end(from, direction == GPU_UPLOAD), cuda_end(to, direction == GPU_DOWNLOAD),
                             row_bytes, rows, planes};
    return gpu_check(gpu_driver.copy_3d(&copy, stream), "copy in 3-D");
}

uint64_t gpu_bytes_copied(gpu_direction direction) {
    return bytes_copied[direction];
}

bool gpu_stream_create(void **stream) {
    return gpu_check(gpu_driver.stream_create(stream, STREAM_NON_BLOCKING), "create a stream");
}

bool gpu_stream_wait(void *stream) {
    return gpu_check(gpu_driver.stream_wait(stream), "wait for a stream");
}

void gpu_stream_destroy(void *stream) {
    if (stream) gpu_driver.stream_destroy(stream);
}

bool gpu_event_create(void **event) {
    return gpu_check(gpu_driver.event_create(event, 0), "create an event");
}

bool gpu_event_record(void *event, void *stream) {
    return gpu_check(gpu_driver.event_record(event, stream), "record an event");
}

bool gpu_event_seconds(void *start, void *stop, double *seconds) {
    float milliseconds = 0;
    bool ok = gpu_check(gpu_driver.event_wait(stop), "wait for an event") &&
              gpu_check(gpu_driver.event_milliseconds(&milliseconds, start, stop), "time two events");
    *seconds = 1e-3 * milliseconds;
    return ok;
}

void gpu_event_destroy(void *event) {
    if (event) gpu_driver.event_destroy(event);
}
