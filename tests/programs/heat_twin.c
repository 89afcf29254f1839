/* The twin of the heat example's gpu.cu for the simulator: the same threads, run by a host task on the stream. */
#include "heat.h"
#include "sim/gpu.h"

#include <stdlib.h>

enum { THREADS = 256 };

halo_memory heat_open(int rank_on_node, void **stream) {
    (void)rank_on_node;
    test_gpu_require();
    *stream = test_gpu_stream_create();
    return HALO_MEMORY_DEVICE;
}

void heat_upload(double *to, const double *host, size_t bytes, void *stream) {
    test_gpu_upload(to, host, bytes, stream);
}

void heat_download(double *host, const double *from, size_t bytes, void *stream) {
    test_gpu_download(host, from, bytes, stream);
}

static void kernel(void *argument) {
    heat_box *box = argument;
    const size_t bytes = (size_t)(box->extent[0] * box->extent[1] * box->extent[2]) * sizeof(double);
    box->u = test_gpu_translate(box->u, bytes);
    box->next = test_gpu_translate(box->next, bytes);
    const int64_t blocks = (box->count[0] * box->count[1] * box->count[2] + THREADS - 1) / THREADS;
    for (int64_t thread = 0; thread < blocks * THREADS; thread++) heat_thread(box, thread);
}

void heat_advance(heat_box box, void *stream) {
    test_gpu_task(stream, kernel, &box, sizeof box);
}

void heat_repeat(void (*enqueue)(void *state), void *state, int times, void *stream) {
    test_gpu_capture_begin(stream);
    enqueue(state);
    void *graph = test_gpu_capture_end(stream);
    if (!graph) abort();
    for (int i = 0; i < times; i++) test_gpu_graph_launch(graph, stream);
    test_gpu_stream_sync(stream);
    test_gpu_graph_destroy(graph);
}
