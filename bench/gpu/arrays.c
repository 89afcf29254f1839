#include "gpu/arrays.h"

#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_NO_GPU = 77 };

static const char copy_source[] =
    "struct face { char *to; const char *from; long long to_row, to_plane, from_row, from_plane;\n"
    "              unsigned length, rows, total; };\n"
    "extern \"C\" __global__ void bench_copy(face f) {\n"
    "    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i >= f.total) return;\n"
    "    const unsigned x = i % f.length, y = i / f.length % f.rows, z = i / f.length / f.rows;\n"
    "    const word w = HALO_LOAD(word, (const word *)(f.from + z * f.from_plane + y * f.from_row) + x);\n"
    "    HALO_STORE(word, (word *)(f.to + z * f.to_plane + y * f.to_row) + x, w);\n"
    "}\n";

typedef struct {
    char *to;
    const char *from;
    long long to_row, to_plane, from_row, from_plane;
    unsigned length, rows, total;
} face;

/* Stands for the interior: many short blocks that fill the GPU, so that an exchange has to compete with it. */
static const char compute_source[] = "struct sink { unsigned *out; unsigned long long never; };\n"
                                     "extern \"C\" __global__ void bench_compute(sink s) {\n"
                                     "    unsigned x = blockIdx.x + threadIdx.x;\n"
                                     "    for (unsigned i = 0; i < 512; i++) x = x * x + i;\n"
                                     "    if (x == s.never) HALO_STORE(unsigned, s.out, x);\n"
                                     "}\n";

/* The compiler cannot know that no result equals `never`, so it keeps the loop. */
typedef struct {
    void *out;
    unsigned long long never;
} sink;

void device_check(bool succeeded) {
    if (!succeeded) cli_abort("rank %d: %s", job.rank, gpu_error());
}

void device_open_gpu(void) {
    const bool is_open = gpu_open(GPU_ANY, job.node_rank);
    const int speaker = (int)job_max(is_open ? -1 : job.rank);
    if (speaker < 0) return;
    if (job.rank == speaker) (void)fprintf(stderr, "halo-bench: --device needs a GPU: %s\n", gpu_error());
    cli_leave(EXIT_NO_GPU);
}

char *device_alloc(int64_t bytes, bool pinned) {
    void *data;
    device_check(pinned ? gpu_alloc_pinned(bytes, &data) : gpu_alloc(bytes, &data));
    return data;
}

void device_launch_copy(const grid_device *device, char *to, const char *from, const copy *c, void *stream) {
    const unsigned length = (unsigned)(c->to.row_bytes / device->mirror->block->shape.type->bytes);
    const face f = {to + c->to.offset,
                    from + c->from.offset,
                    c->to.stride[0],
                    c->to.stride[1],
                    c->from.stride[0],
                    c->from.stride[1],
                    length,
                    (unsigned)c->to.count[0],
                    length * (unsigned)(c->to.count[0] * c->to.count[1])};
    device_check(gpu_kernel_launch(device->copy_kernel, (f.total + DEVICE_THREADS - 1) / DEVICE_THREADS, DEVICE_THREADS,
                                   &f, sizeof f, stream));
}

void *device_build_kernel(const char *source, const char *name, int word_bytes) {
    static const char *const parts[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long long"};
    const int part = word_bytes < 8 ? word_bytes : 8;
    char *whole;
    if (asprintf(&whole, "struct alignas(%d) word { %s part[%d]; };\n%s", word_bytes, parts[part], word_bytes / part,
                 source) < 0)
        cli_abort("out of memory");
    void *kernel;
    device_check(gpu_kernel_build(whole, name, &kernel));
    free(whole);
    return kernel;
}

grid_device *device_create(grid_arrays *mirror) {
    const layout *block = mirror->block;
    grid_device *device = job_alloc(1, sizeof *device);
    device->mirror = mirror;
    device_check(gpu_stream_create(&device->stream) && gpu_stream_create(&device->side_stream));
    device->field = job_alloc(block->shape.fields, sizeof *device->field);
    for (int i = 0; i < block->shape.fields; i++) device->field[i] = device_alloc(block->bytes, false);
    device->other = device_alloc(block->bytes, false);
    device_check(gpu_zero(device->other, block->bytes, device->stream) && gpu_stream_wait(device->stream));
    device->copy_kernel = device_build_kernel(copy_source, "bench_copy", block->shape.type->bytes);
    device_check(gpu_kernel_build(compute_source, "bench_compute", &device->compute_kernel));
    return device;
}

void device_destroy(grid_device *device) {
    for (int i = 0; i < device->mirror->block->shape.fields; i++) gpu_free(device->field[i]);
    gpu_free(device->other);
    gpu_stream_destroy(device->stream);
    gpu_stream_destroy(device->side_stream);
    free(device->field);
    free(device);
}

static void wait_for_streams(void *data) {
    const grid_device *device = data;
    device_check(gpu_stream_wait(device->side_stream) && gpu_stream_wait(device->stream));
}

static void copy_fields(grid_device *device, gpu_direction direction, char *const to[], char *const from[]) {
    const layout *block = device->mirror->block;
    for (int i = 0; i < block->shape.fields; i++)
        device_check(gpu_copy(direction, to[i], from[i], block->bytes, device->stream));
    wait_for_streams(device);
}

static void fill(void *data) {
    grid_device *device = data;
    const workload host = arrays_workload(device->mirror, EFFECT_FILL);
    host.fill(host.data);
    copy_fields(device, GPU_UPLOAD, device->field, device->mirror->field);
}

static int64_t count_wrong(void *data) {
    grid_device *device = data;
    const workload host = arrays_workload(device->mirror, EFFECT_FILL);
    copy_fields(device, GPU_DOWNLOAD, device->mirror->field, device->field);
    return host.count_wrong(host.data);
}

static void touch(grid_device *device, const strips *list, bool writes) {
    for (int i = 0; i < device->mirror->block->shape.fields; i++)
        for (const strip *s = list->at; s < list->at + list->count; s++)
            device_launch_copy(device, writes ? device->field[i] : device->other,
                               writes ? device->other : device->field[i], &(copy){.from = *s, .to = *s},
                               device->stream);
    wait_for_streams(device);
}

static void rewrite(void *data) {
    grid_device *device = data;
    touch(device, &device->mirror->uses[EFFECT_FILL].sent, true);
}

/* There are no stamps on a GPU: the race verifies again at its end. */
static int64_t count_stale(void *data) {
    grid_device *device = data;
    touch(device, &device->mirror->ghosts, false);
    return 0;
}

static void compute(void *data, int64_t steps) {
    const grid_device *device = data;
    const sink s = {device->other, ULLONG_MAX};
    device_check(
        gpu_kernel_launch(device->compute_kernel, (unsigned)steps, DEVICE_THREADS, &s, sizeof s, device->stream));
}

workload device_workload(grid_device *device) {
    return (workload){device, fill, count_wrong, rewrite, count_stale, compute, wait_for_streams};
}
