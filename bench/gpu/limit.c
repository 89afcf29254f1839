/* One contiguous copy on the GPU, of as many bytes as the ghosts hold. */
#include "gpu.h"
#include "gpu/arrays.h"

#include <stdlib.h>

typedef struct {
    void *stream;
    char *from, *to;
    unsigned char *host;
    int64_t bytes;
} plain_copy;

static unsigned char byte_at(int64_t index) {
    return (unsigned char)(elements_value(index) | 1);
}

static void wait_for_stream(void *data) {
    const plain_copy *c = data;
    device_check(gpu_stream_wait(c->stream));
}

static void fill(void *data) {
    plain_copy *c = data;
    for (int64_t i = 0; i < c->bytes; i++) c->host[i] = byte_at(i);
    device_check(gpu_copy(GPU_UPLOAD, c->from, c->host, c->bytes, c->stream) && gpu_zero(c->to, c->bytes, c->stream));
    wait_for_stream(c);
}

static int64_t count_wrong(void *data) {
    plain_copy *c = data;
    device_check(gpu_copy(GPU_DOWNLOAD, c->host, c->to, c->bytes, c->stream));
    wait_for_stream(c);
    int64_t wrong = 0;
    for (int64_t i = 0; i < c->bytes; i++) wrong += c->host[i] != byte_at(i);
    return wrong;
}

static void rewrite(void *data) {
    const plain_copy *c = data;
    device_check(gpu_zero(c->from, c->bytes, c->stream));
}

/* Copying the bytes back reads them. */
static int64_t count_stale(void *data) {
    plain_copy *c = data;
    device_check(gpu_copy(GPU_ON_DEVICE, c->from, c->to, c->bytes, c->stream));
    wait_for_stream(c);
    return 0;
}

static void run(void *state) {
    const plain_copy *c = state;
    device_check(gpu_copy(GPU_ON_DEVICE, c->to, c->from, c->bytes, c->stream));
}

static void destroy(void *state) {
    plain_copy *c = state;
    gpu_free(c->from);
    gpu_free(c->to);
    free(c->host);
    free(c);
}

const char *device_limit_create(void *problem, int variant, const char *options, runner *made) {
    (void)variant, (void)options;
    const grid_problem *p = problem;
    const int64_t bytes = p->received_bytes;
    if (!bytes) return "there is nothing to copy";
    plain_copy *c = job_alloc(1, sizeof *c);
    *c = (plain_copy){p->device->stream, device_alloc(bytes, false), device_alloc(bytes, false), job_alloc(bytes, 1),
                      bytes};
    *made = (runner){{c, fill, count_wrong, rewrite, count_stale, NULL, wait_for_stream}, c, NULL, run, destroy, 0};
    return NULL;
}
