/* One source for nvcc and hipcc. */
#include "cli.h"
#include "gpu_runtime.h"
#include "heat.h"

static void check(GPU(Error_t) error) {
    if (error != GPU(Success)) cli_abort("the GPU failed: %s", GPU(GetErrorString)(error));
}

halo_memory heat_open(int rank_on_node, void **stream) {
    int count = 0;
    const GPU(Error_t) error = GPU(GetDeviceCount)(&count);
    if (count < 1) cli_abort("no GPU is usable (%s); halo-heat runs on the CPU", GPU(GetErrorString)(error));
    check(GPU(SetDevice)(rank_on_node % count));
    check(GPU(StreamCreate)((GPU(Stream_t) *)stream));
    return HALO_MEMORY_DEVICE;
}

void heat_upload(double *to, const double *host, size_t bytes, void *stream) {
    check(GPU(MemcpyAsync)(to, host, bytes, GPU(MemcpyDefault), (GPU(Stream_t))stream));
    check(GPU(StreamSynchronize)((GPU(Stream_t))stream));
}

void heat_download(double *host, const double *from, size_t bytes, void *stream) {
    heat_upload(host, from, bytes, stream);
}

__global__ void advance(heat_box box) {
    heat_thread(&box, (int64_t)blockIdx.x * blockDim.x + threadIdx.x);
}

void heat_advance(heat_box box, void *stream) {
    const int64_t cells = box.count[0] * box.count[1] * box.count[2], threads = 256;
    advance<<<(unsigned)((cells + threads - 1) / threads), threads, 0, (GPU(Stream_t))stream>>>(box);
    check(GPU(GetLastError)());
}

void heat_repeat(void (*enqueue)(void *state), void *state, int times, void *stream) {
    GPU(Graph_t) graph;
    GPU(GraphExec_t) instance;
    check(GPU(StreamBeginCapture)((GPU(Stream_t))stream, GPU(StreamCaptureModeGlobal)));
    enqueue(state);
    check(GPU(StreamEndCapture)((GPU(Stream_t))stream, &graph));
    check(GPU(GraphInstantiate)(&instance, graph, NULL, NULL, 0));
    for (int i = 0; i < times; i++) check(GPU(GraphLaunch)(instance, (GPU(Stream_t))stream));
    check(GPU(StreamSynchronize)((GPU(Stream_t))stream));
    check(GPU(GraphExecDestroy)(instance));
    check(GPU(GraphDestroy)(graph));
}
